import type { Check } from '../../definitions/config.js';
import type { TableRowSet } from '../../metrics/row-set.js';
import type { Plan } from '../../rules/kind.js';
import { describeScan, measure, planScans, type AggregateQuery, type Measured } from '../../sources/scan.js';
import type { Row } from '../../sources/source.js';
import { attempt, attemptNow, unwrap, type Attempt } from '../../support/errors.js';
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
  const answers = new Map(
    plans.map(({ plan }) => {
      const answer = attemptNow((): PlanAnswer | undefined => {
        const found = shortcuts.get(plan);
        if (!found) return { measured: answerTo(plan.query) };
        const { rest, answerFrom, failingRows } = unwrap(found);
        const measured = answerFrom(answerTo(rest));
        return measured && { measured, failingRows };
      });
      return [plan, answer];
    }),
  );
  const left = [...answers].flatMap(([{ query }, answer]) => (answer.ok && !answer.value ? query : []));
  const lateAnswerTo = await measure(left);
  return {
    sizes: () => answerTo(size),
    answerOf: (plan) =>
      unwrap(answers.get(plan) as Attempt<PlanAnswer | undefined>) ?? { measured: lateAnswerTo(plan.query) },
  };
}

/** A later scan's table must not be swapped while an earlier scan runs. What is wrong with one shows when it is measured. */
async function holdTables(queries: AggregateQuery[]): Promise<void> {
  const scans = planScans(queries.filter(({ source }) => source.holdsTables));
  if (scans.length > 1) for (const scan of scans) await attempt(() => describeScan(scan));
}
