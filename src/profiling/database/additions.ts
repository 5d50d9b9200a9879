import { DateTime } from 'luxon';
import { listTables } from '../../definitions/bind/tables.js';
import type { Config, Task } from '../../definitions/config.js';
import { openTask } from '../../engine/prepare/open-table.js';
import { namesOf } from '../../fields/columns.js';
import { distinct } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { concerns } from '../suggest/keys.js';
import type { Draft } from '../suggest/suggestion.js';
import { withinBudget } from './budget.js';
import { chooseTables, tablesAmong } from './choose-tables.js';
import type { Seen } from './seen.js';
import { bareTasks, propose, type Proposal, type Watching } from './watch-tables.js';

interface Additions {
  tasks: Proposal[];
  /** For tasks that are there already, with only what concerns their new columns. */
  columns: Proposal[];
  leftOut: Map<string, string>;
  seen: Seen;
}

/** What has come to the sources since they were last `seen`. Without that record, every table that has no task is new. */
export async function additionsTo(config: Config, before: Seen | undefined, watching: Watching): Promise<Additions> {
  const additions: Additions = { tasks: [], columns: [], leftOut: new Map(), seen: { ...before } };
  for (const [source, { type }] of config.sources) {
    const { patterns = [], tables = {} } = before?.[source] ?? {};
    const seen = new Map(Object.entries(tables));
    watching.onProgress(`listing the tables of ${source}`);
    const listed = await listTables(source, config, watching.signal);
    const own = [...config.tasks.values()].filter(({ options }) => options.source === source && options.table);
    const mentioned = config.knownTables.flatMap((known) => (known.source === source && known.table) || []);
    const watched = new Set(tablesAmong(mentioned, listed, !!type.schemes));
    const unwatched = chooseTables(patterns, listed, !!type.schemes).filter(
      (table) => !watched.has(table) && !seen.has(table),
    );

    const grown = new Map<Task, string[]>();
    for (const task of own) {
      const [table, columns] = [String(task.options.table), await columnsOf(task, config, watching)];
      // The task may have come to name its table with the schema.
      const spellings = [table, ...(type.schemes ? tablesAmong([table], listed, true) : [])];
      const known = spellings.filter((one) => Object.hasOwn(tables, one)).map((one) => tables[one])[0];
      const added = columns?.filter((name) => known && !known.includes(name) && !task.naming.expected?.includes(name));
      if (added?.length && task.origin === 'file' && task.name === task.definition) grown.set(task, added);
      else if (columns) seen.set(table, distinct([...(known ?? []), ...columns]));
    }

    const found = await propose(
      [
        ...bareTasks(
          source,
          unwatched,
          config,
          additions.tasks.map(({ task }) => task.name),
        ),
        ...grown.keys(),
      ],
      config,
      watching,
    );
    for (const proposal of found.proposals) {
      const added = grown.get(proposal.task);
      if (added) additions.columns.push(narrowedTo(proposal, added));
      else additions.tasks.push(proposal);
      seen.set(proposal.table, distinct([...(seen.get(proposal.table) ?? []), ...proposal.columns]));
    }
    for (const [table, reason] of found.leftOut) additions.leftOut.set(table, reason);
    additions.seen[source] = { patterns, tables: Object.fromEntries(seen) };
  }
  return additions;
}

/** Undefined if it cannot be opened, which its own runs report. */
function columnsOf(task: Task, config: Config, watching: Watching): Promise<string[] | undefined> {
  watching.onProgress(`looking at ${task.name}`);
  const date = DateTime.fromJSDate(watching.now, { zone: task.timezone });
  return withinBudget(config, watching, async (sources) =>
    namesOf((await openTask(task, sources, date)).table.table.columns),
  ).catch((error: unknown) =>
    error instanceof UserError && !watching.signal.aborted ? undefined : Promise.reject(error),
  );
}

function narrowedTo(proposal: Proposal, columns: string[]): Proposal {
  const isOfThem = ({ rule }: Draft): boolean => columns.some((name) => concerns(rule, name));
  const personal = proposal.personal.filter((name) => columns.includes(name));
  return { ...proposal, load: undefined, personal, rules: proposal.rules.filter(isOfThem) };
}
