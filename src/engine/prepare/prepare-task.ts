import { DateTime } from 'luxon';
import { usesWindow, type Check, type Task } from '../../definitions/config.js';
import { dropOf, WHOLE_TABLE, type Partition } from '../../definitions/partition.js';
import { dueWindows, lookbackOf, timeWindowOf, type DueWindow } from '../../definitions/windows.js';
import { ALL_ROWS, type RowAccess } from '../../metrics/row-access.js';
import type { CheckRowSet, TableRowSet } from '../../metrics/row-set.js';
import type { Baselines } from '../../rules/baselines.js';
import type { PrepareContext } from '../../rules/kind.js';
import type { OpenSources } from '../../sources/open-sources.js';
import { requireWellFormed } from '../../sources/source.js';
import { distinctBy } from '../../support/collections.js';
import { attempt, type Attempt } from '../../support/errors.js';
import type { Mask } from '../../support/mask.js';
import { distinctionsOf, type DistinctionStore } from './distinctions.js';
import { type Increment, withinIncrement } from './increment.js';
import { openOther, openTask, rowSetOfCheck } from './open-table.js';
import { withinWindows } from './within-windows.js';

export interface PrepareOptions {
  sources: OpenSources;
  now: Date;
  /** The time that the run is for, if it starts late. */
  slot?: Date;
  /** Oldest first. The default is the one that is due. */
  windows?: DueWindow[];
  /** For a window of the size run. The default is all rows. */
  increment?: Increment;
  /** The task's table, if it has been opened already. */
  whole?: TableRowSet;
  /** Whether each run reads other data. */
  isDated?: boolean;
  wholeRows?: boolean;
  baselinesOf?(check: Check): Baselines | undefined;
  /** With the mask, it lets rules honour what stewards have said of rows. */
  history?: DistinctionStore;
  mask?: Mask;
}

export interface OpenedTask {
  task: Task;
  /** Within the windows. */
  rows: TableRowSet;
  /** The same rows, in any window or none. */
  whole: TableRowSet;
  /** The other sources that rules got to read. */
  reached: string[];
  /** Narrows rows of its table to this run's windows and all others within the lookback. */
  watched(rows: TableRowSet): Promise<TableRowSet>;
  rowsOf(check: Check): Promise<CheckRowSet>;
  contextOf(check: Check): PrepareContext;
}

export interface PreparedCheck {
  check: Check;
  /** What it is judged on, oldest first. If there are several, their number from 1 comes before its own groups. */
  partitions: Partition[];
  /** An error here spoils this check alone. */
  prepared: Attempt<{ rows: CheckRowSet; inputs: unknown }>;
}

export type PreparedTask = OpenedTask & { checks: PreparedCheck[] };

/** What `{date}` stands for. */
export const runDateOf = ({ timezone }: Task, { windows, now, slot = now }: PrepareOptions): DateTime =>
  windows?.at(-1)?.start ?? DateTime.fromJSDate(slot, { zone: timezone });

/** Throws if the task's table cannot be opened. */
export async function openForChecks(task: Task, options: PrepareOptions, access = ALL_ROWS): Promise<OpenedTask> {
  const { sources, slot = options.now, wholeRows = false, windows = dueWindows(task, slot) } = options;
  const date = runDateOf(task, { ...options, windows });
  const narrowed = async (all: TableRowSet): Promise<TableRowSet> => {
    const { window } = task.options;
    if (window && options.increment) return withinIncrement(all, window, options.increment);
    return window && windows ? withinWindows(all, window, windows) : all;
  };
  const watched = (all: TableRowSet): Promise<TableRowSet> => {
    const window = timeWindowOf(task);
    if (!window) return narrowed(all);
    const some = [...(windows ?? []), ...(dueWindows(task, slot, lookbackOf(window)) ?? [])];
    return withinWindows(
      all,
      window,
      distinctBy(some, ({ label }) => label).sort((a, b) => +a.start - +b.start),
    );
  };
  const whole = options.whole ?? (await openTask(task, sources, date, wholeRows));
  const rows = await narrowed(whole);
  const reached: string[] = [];

  const contextOf = (check: Check): PrepareContext => ({
    ...access,
    now: DateTime.fromJSDate(options.now, { zone: task.timezone }),
    task: { name: task.name, key: task.options.key },
    wholeRows,
    baselines: check.kind.keepsRows ? options.baselinesOf?.(check) : undefined,
    metrics: task.metrics,
    scratch: (among) => sources.scratchFor(among.map(({ source }) => source)),
    distinctions: distinctionsOf(check, options, whole.source.settings.timezone),
    async open(other, inSameWindow) {
      const opened = await openOther(other, task, sources, date);
      requireWellFormed(opened.table.table, `${other.table ?? 'Its query reads a file that'} is not well formed`);
      reached.push(opened.source.settings.name);
      return inSameWindow && usesWindow(check) ? narrowed(opened) : opened;
    },
  });
  const rowsOf = (check: Check): Promise<CheckRowSet> => rowSetOfCheck(usesWindow(check) ? rows : whole, check);
  return { task, rows, whole, reached, watched, rowsOf, contextOf };
}

/** Has each rule do what needs the source. */
export async function prepareTask(task: Task, options: PrepareOptions, access?: RowAccess): Promise<PreparedTask> {
  const opened = await openForChecks(task, options, access);
  const unwindowed = options.isDated ? dropOf(opened.whole.table.date) : WHOLE_TABLE;
  const parts = options.increment ? [options.increment.partition] : options.windows;
  const checks = task.checks.map(async (check) => ({
    check,
    partitions: (usesWindow(check) && parts) || [unwindowed],
    prepared: await attempt(async () => {
      const rows = await opened.rowsOf(check);
      return { rows, inputs: await check.kind.prepare(check.options, rows, opened.contextOf(check)) };
    }),
  }));
  return { ...opened, checks: await Promise.all(checks) };
}
