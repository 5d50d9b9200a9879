import type { CheckRowSet, SelectedColumn } from '../../metrics/row-set.js';
import type { Plan } from '../../rules/kind.js';
import { attemptNow, type Attempt } from '../../support/errors.js';
import type { OpenedTask, PreparedCheck, PreparedTask } from '../prepare/prepare-task.js';

export interface PlannedCheck extends Omit<PreparedCheck, 'prepared'> {
  /** The rule's own groups. */
  groups: SelectedColumn[];
  /** Undefined if it could not be prepared. */
  rows?: CheckRowSet;
  plan: Attempt<Plan>;
}

export type PlannedTask = OpenedTask & { checks: PlannedCheck[] };

function planCheck({ check, partitions, prepared }: PreparedCheck): PlannedCheck {
  if (!prepared.ok) return { check, partitions, groups: [], plan: prepared };
  const { rows, inputs } = prepared.value;
  const groups = rows.groups.slice(partitions.length > 1 ? 1 : 0);
  return { check, partitions, groups, rows, plan: attemptNow(() => check.kind.plan(check.options, inputs, rows)) };
}

/** Pure. Asks each rule what to measure. */
export const planTask = (prepared: PreparedTask): PlannedTask => ({
  ...prepared,
  checks: prepared.checks.map(planCheck),
});
