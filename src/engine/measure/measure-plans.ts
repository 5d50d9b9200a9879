import type { Check } from '../../definitions/config.js';
import type { TableRowSet } from '../../metrics/row-set.js';
import type { Plan } from '../../rules/kind.js';
import { describeScan, measure, planScans, type AggregateQuery, type Measured } from '../../sources/scan.js';
import type { Row } from '../../sources/source.js';
import { attempt, attemptNow, unwrap } from '../../support/errors.js';
import { shortcutsFor } from './screen/shortcuts.js';

export interface PlanAnswer {
  measured: Measured[];
  /** All of a row rule's failing rows, by its `evidenceColumns`, if they came with the counts. */
  failingRows?: Row[];
}

/** Answers each plan's query, by a shortcut where there is one, and `size` beside them. Each throws its own fault. */
export async function measurePlans(
  plans: { plan: Plan; check: Check }[],
  size: AggregateQuery,
  whole: TableRowSet,
): Promise<{ sizes(): Measured[]; answerOf(plan: Plan): PlanAnswer }> {
  await holdTables(plans.map(({ plan }) => plan.query));
  const shortcuts = await shortcutsFor(plans, whole);
  const queries = plans.flatMap(({ plan }) => {
    const shortcut = shortcuts.get(plan);
    return !shortcut ? plan.query : shortcut.ok ? shortcut.value.rest : [];
  });
  const answerTo = await measure([size, ...queries]);
  /** Undefined if the plan's shortcut has led nowhere. */
  function earlyAnswerOf(plan: Plan): PlanAnswer | undefined {
    const shortcut = shortcuts.get(plan);
    if (!shortcut) return { measured: answerTo(plan.query) };
    const { rest, answerFrom, failingRows } = unwrap(shortcut);
    const measured = answerFrom(answerTo(rest));
    return measured && { measured, failingRows };
  }
  const unanswered = plans.filter(({ plan }) => {
    const answer = attemptNow(() => earlyAnswerOf(plan));
    return answer.ok && !answer.value;
  });
  const lateAnswerTo = await measure(unanswered.map(({ plan }) => plan.query));
  return {
    sizes: () => answerTo(size),
    answerOf: (plan) => earlyAnswerOf(plan) ?? { measured: lateAnswerTo(plan.query) },
  };
}

/** A later scan's table must not be swapped while an earlier scan runs. What is wrong with one shows when it is measured. */
async function holdTables(queries: AggregateQuery[]): Promise<void> {
  const scans = planScans(queries.filter(({ source }) => source.holdsTables));
  if (scans.length > 1) for (const scan of scans) await attempt(() => describeScan(scan));
}
