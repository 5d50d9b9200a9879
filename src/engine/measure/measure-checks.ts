import { sharedQuery } from '../../metrics/row-set.js';
import type { Plan } from '../../rules/kind.js';
import {
  measure,
  measureOne,
  MOST_GROUPS,
  planScans,
  scanSql,
  tooManyGroups,
  type Measured,
} from '../../sources/scan.js';
import { groupBy } from '../../support/collections.js';
import type { PlannedCheck, PlannedTask } from '../plan/plan-task.js';

export interface MeasuredCheck {
  planned: PlannedCheck;
  plan: Plan;
  /** The groups of each window, without the window's own label. Undefined where the rule does not run in that window. */
  windows: (Measured[] | undefined)[];
}

export interface MeasuredTask {
  /** The number of rows in each window. */
  sizes: number[] | Error;
  checks: (MeasuredCheck | Error)[];
}

/** Measures all rules and windows in as few scans as they allow. */
export async function measureChecks({ rows, checks }: PlannedTask, windowCount: number): Promise<MeasuredTask> {
  const queries = checks.flatMap(({ plan }) => (plan instanceof Error ? [] : plan.query));
  const scans = planScans(queries.filter(({ source }) => source.holdsTables));
  // A later scan's table must not be swapped while an earlier scan runs. What is wrong with one shows when it is measured.
  for (const scan of scans.length > 1 ? scans : []) await scan[0]?.source.columns(scanSql(scan)).catch(() => undefined);
  const [size = [], ...outcomes] = await measure([sharedQuery(rows, {}), ...queries]);
  const measured = new Map(queries.map((query, index) => [query, outcomes[index] ?? []]));

  async function split(planned: PlannedCheck): Promise<MeasuredCheck> {
    const { plan, groups, isBucketed } = planned;
    if (plan instanceof Error) throw plan;
    const outcome = measured.get(plan.query) ?? [];
    if (outcome instanceof Error) throw outcome;
    // A shared scan also returns the groups that the rule's own filter has emptied.
    const judged = (one: Plan, all: Measured[]): Measured[] =>
      one.groupsOf?.(all) ?? all.filter(({ values }) => !groups.length || Number(values.rows));
    const all = judged(plan, outcome);
    if (!isBucketed)
      return {
        planned,
        plan,
        windows: Array.from({ length: windowCount }, (_, index) => (index === windowCount - 1 ? all : undefined)),
      };

    const windows = byWindow(all, windowCount);
    if (windows.some(({ length }) => length > MOST_GROUPS)) throw tooManyGroups();
    if (groups.length || windows.every(({ length }) => length)) return { planned, plan, windows };
    const empty = await planned.planEmpty();
    const [nothing] = await measureOne(empty.query);
    const blank = plan.groupsOf ? [{ labels: [], values: {} }] : nothing ? [nothing] : [];
    return { planned, plan, windows: windows.map((window) => (window.length ? window : blank)) };
  }

  const sizes =
    size instanceof Error
      ? size
      : (rows.groups.length ? byWindow(size, windowCount) : [size]).map(([one]) => Number(one?.values.rows ?? 0));
  return { sizes, checks: await Promise.all(checks.map((planned) => split(planned).catch((error: Error) => error))) };
}

function byWindow(measured: Measured[], count: number): Measured[][] {
  const windows = groupBy(measured, ({ labels }) => Number(labels[0]));
  return Array.from({ length: count }, (_, index) =>
    (windows.get(index + 1) ?? []).map(({ labels, values }) => ({ labels: labels.slice(1), values })),
  );
}
