import type { Config, Task } from '../../../definitions/config.js';
import type { Claim, Fence } from '../../../definitions/fence/claim.js';
import { fenceOf, fitsByName, isFencedByName } from '../../../definitions/fence/fence.js';
import type { TablePlace } from '../../../definitions/fence/fit.js';
import { keepersAmong } from '../../../definitions/fence/keepers.js';
import { cached, memoized } from '../../../support/collections.js';
import { isWithin, type Teams } from './policy.js';

export interface Claimed {
  claims: Claim[];
  teams: Teams;
}

const fencesByOwner = memoized<Claimed, Map<string | undefined, Fence | undefined>>(() => new Map());

/** For what is stored with a task, and so shown to all who see its owner's rows. */
export function fenceOfTask(claimed: Claimed, { options }: Task): Fence | undefined {
  return cached(fencesByOwner(claimed), options.owner, () =>
    fenceOf(claimed.claims, (owner) => isWithin(claimed.teams, options.owner, owner)),
  );
}

/** A pattern leaves out the tables that are closed to it. */
export const isLeftOut = ({ match, origin, options, qualified }: Task, fence?: Fence): boolean =>
  !!match && origin === 'dashboard' && isFencedByName(fence, { ...options, qualified });

/** The dashboard's tasks, each behind its fence. */
export function withFences(config: Config, claimed: Claimed): Config {
  const tasks = [...config.tasks.values()].flatMap((task) => {
    if (task.origin === 'file') return task;
    const fence = fenceOfTask(claimed, task);
    return isLeftOut(task, fence) ? [] : { ...task, fence };
  });
  return { ...config, tasks: new Map(tasks.map((task) => [task.name, task])) };
}

/** The owners that the files keep a table to. A steward's claim must not hide a task of the files from those who watch it. */
export function keepersInFiles(claims: Claim[], place: TablePlace): Claim['owner'][] {
  const all = fitsByName(claims, place).map(({ claim }) => claim);
  return keepersAmong(all.filter(({ origin, isIndirect }) => origin === 'file' && !isIndirect)).map(
    ({ owner }) => owner,
  );
}
