import type { Check } from '../../definitions/config.js';
import type { Partition } from '../../definitions/partition.js';
import { sharedQuery, type CheckRowSet } from '../../metrics/row-set.js';
import type { Plan } from '../../rules/kind.js';
import { measureNoRows, MOST_GROUPS, tooManyGroups, valuesOf, type Measured } from '../../sources/scan.js';
import { groupBy } from '../../support/collections.js';
import { attempt, attemptNow, unwrap, type Attempt } from '../../support/errors.js';
import type { PlannedCheck, PlannedTask } from '../plan/plan-task.js';
import type { OpenedTask } from '../prepare/prepare-task.js';
import { rowsInNoWindow } from '../prepare/within-windows.js';
import { measurePlans, type PlanAnswer } from './measure-plans.js';
import { rowsNotTakenApart } from './not-taken-apart.js';

/** The groups of one check in one partition. */
export interface MeasuredPartition {
  partition: Partition;
  found: Measured[];
}

export interface MeasuredCheck
  extends Required<Pick<PlannedCheck, 'check' | 'groups' | 'rows'>>, Pick<PlanAnswer, 'failingRows'> {
  plan: Plan;
  partitions: MeasuredPartition[];
}

export interface MeasuredTask extends OpenedTask {
  /** The number of rows in each window. */
  sizes: Attempt<number[]>;
  /** What to say of rows that no window holds, or that were passed over for a value which cannot be taken apart. */
  unplaced: Attempt<string | undefined>;
  checks: Map<Check, Attempt<MeasuredCheck>>;
}

/** Measures all rules and windows in as few scans as they allow. */
export async function measureTask(planned: PlannedTask, windowCount: number): Promise<MeasuredTask> {
  const plans = planned.checks.flatMap(({ check, plan }) => (plan.ok ? { check, plan: plan.value } : []));
  const answers = await measurePlans(plans, sharedQuery(planned.rows, {}), planned.whole);
  const sizes = attemptNow(() => sizesIn(answers.sizes(), windowCount));
  const splitting = planned.checks.map(
    async (one) => [one.check, await attempt(() => split(one, answers.answerOf))] as const,
  );
  const checks = new Map(await Promise.all(splitting));
  const { window } = planned.task.options;
  const unplaced = await attempt(async () => {
    const inNoWindow = window && (await rowsInNoWindow(planned.whole, window));
    return [inNoWindow ?? [], await rowsNotTakenApart(planned)].flat().join('; ') || undefined;
  });
  return { ...planned, sizes, checks, unplaced };
}

async function split(planned: PlannedCheck, answerOf: (plan: Plan) => PlanAnswer): Promise<MeasuredCheck> {
  const { check, groups, partitions } = planned;
  const plan = unwrap(planned.plan);
  const { measured: answer, failingRows } = answerOf(plan);
  // A shared scan also returns the groups that the rule's own filter has emptied.
  const all = plan.groupsOf?.(answer) ?? answer.filter(({ values }) => !groups.length || Number(values.rows));
  const windows = byWindow(all, partitions.length);
  const isBucketed = partitions.length > 1;
  if (isBucketed && windows.some(({ length }) => length > MOST_GROUPS)) throw tooManyGroups();
  const hasGaps = isBucketed && !groups.length && windows.some(({ length }) => !length);
  const blank = hasGaps ? await inEmptyWindow(plan) : [];
  const measured = partitions.map((partition, index) => ({
    partition,
    found: windows[index]?.length ? windows[index] : blank,
  }));
  return { check, groups, rows: planned.rows as CheckRowSet, plan, partitions: measured, failingRows };
}

const inEmptyWindow = async ({ groupsOf, query }: Plan): Promise<Measured[]> =>
  groupsOf ? [{ labels: [], values: {} }] : measureNoRows(query);

/** Several windows are told apart by their number, which is the first label. */
function byWindow(measured: Measured[], count: number): Measured[][] {
  if (count === 1) return [measured];
  const windows = groupBy(measured, ({ labels }) => Number(labels[0]));
  return Array.from({ length: count }, (_, index) =>
    (windows.get(index + 1) ?? []).map(({ labels, values }) => ({ labels: labels.slice(1), values })),
  );
}

export const sizesIn = (measured: Measured[], windowCount: number): number[] =>
  byWindow(measured, windowCount).map((found) => Number(valuesOf(found).rows ?? 0));
