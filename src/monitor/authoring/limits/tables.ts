import { otherTablesOf } from '../../../definitions/bind/dated.js';
import { namesAmong } from '../../../definitions/bind/table-patterns.js';
import type { Config, Task } from '../../../definitions/config.js';
import { FENCED, fitsOfText, isFencedByName, mayRead } from '../../../definitions/fence/fence.js';
import { isInForce, type Fence } from '../../../definitions/fence/claim.js';
import { familyOf } from '../../../sources/files/formats/formats.js';
import { isGlob } from '../../../sources/files/storage/matches.js';
import { Forbidden } from '../../../support/errors.js';
import { claimsOf } from '../../config/access/claims.js';
import { fenceOfTask, type ClaimedByTeams } from '../../config/access/fences.js';
import type { Guards } from '../../config/access/guards.js';
import { placeIn, withPresent, type TaskState } from '../../config/access/tenures.js';
import type { ConfigSnapshot } from '../../config/snapshot.js';
import type { Change } from '../change.js';

interface Read {
  key: string;
  task: Task;
  /** As against one that a rule refers to. */
  isOwnTable: boolean;
  /** A dated name, a glob or a folder. Only a run finds who has its tables, but tasks with the same one share them. */
  isVague: boolean;
  isClosed: boolean;
}

/** A task that is kept from its table already can still be edited, as to disable it. */
export function refuseClosedTables(saved: Change[], after: Config, { guards, config }: ConfigSnapshot): void {
  if (!guards.claims.length) return;
  const tasks = saved.filter(({ section }) => section === 'tasks');
  const wasClosed = new Map(readsOf(config, guards).map(({ key, isClosed }) => [key, isClosed]));
  // A team may take a table that open tasks read, but a task that changes hands must not take one from its team's others.
  const isAtFault = ({ key, task, isOwnTable, isVague }: Read): boolean =>
    !wasClosed.has(key) || tasks.some(({ name }) => name === task.name)
      ? !isVague
      : isOwnTable && guards.teams.has(String(task.options.owner));
  const reads = readsOf(after, claimedWith(tasks, after, guards));
  if (reads.some((read) => read.isClosed && !wasClosed.get(read.key) && isAtFault(read))) throw new Forbidden(FENCED);
}

/** The claims as they would be once these tasks are saved. */
function claimedWith(
  changes: Change[],
  { entries }: Config,
  { definitions, tenures, moment, teams, addresses, sources }: Guards,
): ClaimedByTeams {
  const states = new Map<number, TaskState>(tenures.filter(isInForce).map((tenure) => [tenure.task, tenure]));
  for (const [index, { name, was = name, identity }] of changes.entries()) {
    const { options } = entries.find((entry) => entry.name === name) ?? {};
    const former = definitions.findLast((one) => one.section === 'tasks' && one.name === was);
    // A new one has no identity yet.
    const task = identity ?? former?.identity ?? -1 - index;
    if (!options) continue;
    const [{ owner }, place] = [options, placeIn(options)];
    states.set(task, { task, owner, place, origin: 'dashboard', isDeleted: false, edit: index });
  }
  return {
    teams,
    sources,
    claims: claimsOf(withPresent(tenures, [...states.values()], teams, moment + 1), addresses, sources),
  };
}

function readsOf({ entries }: Config, claimed: ClaimedByTeams): Read[] {
  return entries
    .filter(({ origin }) => origin === 'dashboard')
    .flatMap((task) => {
      const [fence, { source, table, tables = [] }] = [fenceOfTask(claimed, task), task.options];
      const readOf = (place: { source: string; table: string }, isOwnTable: boolean): Read => ({
        key: JSON.stringify([task.name, place, isOwnTable]),
        task,
        isOwnTable,
        ...standingOf(place, fence),
      });
      const own = [table ?? [], namesAmong(tables)].flat();
      const others = task.checks.flatMap(otherTablesOf);
      return [
        ...own.map((one) => readOf({ source, table: one }, true)),
        ...others.flatMap((other) =>
          other.table ? readOf({ source: other.source ?? source, table: other.table }, false) : [],
        ),
      ];
    });
}

function standingOf(place: { source: string; table: string }, fence?: Fence): Pick<Read, 'isVague' | 'isClosed'> {
  const source = fence?.sources.get(place.source);
  return fence && source && (isGlob(place.table) || (source.isFiles && !familyOf(place.table)))
    ? { isVague: true, isClosed: !mayRead(fence, fitsOfText(fence, source, place.table)) }
    : { isVague: false, isClosed: isFencedByName(fence, place) };
}
