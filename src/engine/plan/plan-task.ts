import { DateTime } from 'luxon';
import { usesWindow, type Check, type Task } from '../../definitions/config.js';
import { dueWindows, type Window } from '../../definitions/windows.js';
import { ALL_ROWS, NO_ROWS } from '../../metrics/row-access.js';
import type { SelectedColumn, TableRowSet } from '../../metrics/row-set.js';
import type { Plan, PrepareContext } from '../../rules/kind.js';
import type { OpenSources } from '../../sources/open-sources.js';
import { NEVER } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import { listed } from '../../support/wording.js';
import { openOther, openTask, rowSetOfCheck } from '../prepare/open-table.js';
import { withinWindows } from '../prepare/within-windows.js';

export interface PlanOptions {
  sources: OpenSources;
  now: Date;
  /** The time that the run is for, if it starts late. */
  slot?: Date;
  /** Consecutive windows. The default is the one that is due. */
  windows?: Window[];
  wholeRows?: boolean;
  /** Plans without copying or measuring anything. */
  isDryRun?: boolean;
}

export interface PlannedCheck {
  check: Check;
  /** An error here spoils this check alone. */
  plan: Plan | Error;
  /** The rule's own groups. */
  groups: SelectedColumn[];
  isWindowed: boolean;
  /** Whether the window's number comes before those groups. */
  isBucketed: boolean;
  /** The same rule on no rows at all, for windows and groups that a grouped scan finds nothing in. */
  planEmpty(): Promise<Plan>;
}

export interface PlannedTask {
  rows: TableRowSet;
  /** The same rows, in any window or none. */
  whole: TableRowSet;
  checks: PlannedCheck[];
  /** The other sources that rules got to read. */
  reached: string[];
}

export interface OpenedTask {
  /** Within the windows. */
  rows: TableRowSet;
  whole: TableRowSet;
  reached: string[];
  contextFor(isWindowed: boolean): PrepareContext;
}

/** What `{date}` stands for. */
export const runDateOf = ({ timezone }: Task, { windows, now, slot = now }: PlanOptions): DateTime =>
  windows?.at(-1)?.start ?? DateTime.fromJSDate(slot, { zone: timezone });

/** Throws if the task's table cannot be opened. */
export async function openForPlanning(task: Task, options: PlanOptions): Promise<OpenedTask> {
  const {
    sources,
    slot = options.now,
    wholeRows = false,
    isDryRun = false,
    windows = dueWindows(task, slot),
  } = options;
  const date = runDateOf(task, { ...options, windows });
  const narrowed = async (rows: TableRowSet): Promise<TableRowSet> =>
    task.options.window && windows ? withinWindows(rows, task.options.window, windows) : rows;
  const whole = await openTask(task, sources, date);
  const reached: string[] = [];

  const contextFor = (isWindowed: boolean): PrepareContext => ({
    now: DateTime.fromJSDate(options.now, { zone: task.timezone }),
    task: { name: task.name, key: task.options.key },
    wholeRows,
    ...(isDryRun ? NO_ROWS : ALL_ROWS),
    metrics: task.metrics,
    scratch: (among) => sources.scratchFor(among.map(({ source }) => source)),
    async open(other, inSameWindow) {
      const opened = await openOther(other, task, sources, date);
      const { malformed } = opened.table.table;
      if (malformed?.count)
        throw new UserError(
          `${other.table ?? 'Its query reads a file that'} is not well formed: ${listed(malformed.places, 3, malformed.count)}.`,
        );
      reached.push(opened.source.settings.name);
      return inSameWindow && isWindowed ? narrowed(opened) : opened;
    },
  });
  return { rows: await narrowed(whole), whole, reached, contextFor };
}

/** Asks each rule what it needs. */
export async function planTask(task: Task, runOptions: PlanOptions): Promise<PlannedTask> {
  const { rows: rowSet, whole, reached, contextFor } = await openForPlanning(task, runOptions);

  async function planCheck(check: Check): Promise<PlannedCheck> {
    const isWindowed = usesWindow(check);
    const base = isWindowed ? rowSet : whole;
    const planOn = async (rows: TableRowSet, options = check.options): Promise<Plan> => {
      const own = await rowSetOfCheck(rows, { ...check, options });
      return check.kind.plan(options, await check.kind.prepare(options, own, contextFor(isWindowed)), own);
    };
    const planned = {
      check,
      isWindowed,
      isBucketed: base.groups.length > 0,
      planEmpty: () => planOn({ ...whole, where: NEVER }, { ...check.options, groupBy: undefined }),
    };
    try {
      const [plan, groups] = await Promise.all([
        planOn(base),
        base.table.rebound(check.bind).values(check.options.groupBy ?? []),
      ]);
      return { ...planned, plan, groups };
    } catch (error) {
      return { ...planned, plan: error as Error, groups: [] };
    }
  }
  return { rows: rowSet, whole, reached, checks: await Promise.all(task.checks.map(planCheck)) };
}

/** The plan of a task, to be looked at and not run. */
export const previewPlan = (task: Task, options: PlanOptions): Promise<PlannedTask> =>
  planTask(task, { ...options, isDryRun: true });
