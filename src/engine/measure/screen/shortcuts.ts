import type { Check } from '../../../definitions/config.js';
import { countIn, sharedQuery, type TableRowSet } from '../../../metrics/row-set.js';
import type { FailingRows, Plan } from '../../../rules/kind.js';
import { isFaultOfStatement } from '../../../sources/faults.js';
import type { AggregateQuery, Measured } from '../../../sources/scan.js';
import type { Row } from '../../../sources/source.js';
import { NEVER } from '../../../sql/predicate.js';
import { cached, collect, sum } from '../../../support/collections.js';
import { attempt, type Attempt } from '../../../support/errors.js';
import { runScreens, type Caught } from './run-screens.js';
import { totalOf, type Screened } from './screen.js';

/** A quicker way to the answer of a row rule's query, which gives its failing rows too. */
export interface Shortcut {
  /** What is left to count. It shares its scan with the task's metrics. */
  rest: AggregateQuery;
  /** Undefined if the two do not fit together. The rule's own query then decides. */
  answerFrom(rest: Measured[]): Measured[] | undefined;
  /** By the rule's `evidenceColumns`. */
  failingRows: Row[];
}

interface Candidate extends Screened {
  plan: Plan;
  /** How many rows are known to fail, apart from those that do not convert. */
  expected?: number;
}

const MOST_REPEATS = 10_000;

/** For those of the plans that allow one. An error means that the source gave no answer. */
export async function shortcutsFor(
  plans: { plan: Plan; check: Check }[],
  whole: TableRowSet,
): Promise<Map<Plan, Attempt<Shortcut>>> {
  const shortcuts = new Map<Plan, Attempt<Shortcut>>();
  const screens = new Map<string, Candidate[]>();
  const isOnTable = ({ rows }: FailingRows): boolean => rows.source === whole.source && rows.from === whole.from;
  for (const { plan, check } of whole.table.table.isStored ? plans : []) {
    if (!plan.failing?.screening || !isOnTable(plan.failing)) continue;
    const found = await attempt(() => candidateOf(plan, plan.failing as FailingRows));
    if (!found.ok) shortcuts.set(plan, found);
    if (!found.ok || !found.value) continue;
    const rule = found.value;
    const { condition, joins, rows } = rule.failing;
    // A join of the table with itself could cost the others their parallel plan.
    const scan = JSON.stringify([rows.where, check.kind.comparesRows ? joins : []]);
    if (condition === NEVER)
      shortcuts.set(plan, { ok: true, value: shortcutOf({ rule, rows: [], tallies: new Map() }) });
    else cached(screens, scan, () => []).push(rule);
  }
  for (const rules of screens.values()) {
    const caught = await attempt(() => runScreens(rules));
    if (caught.ok) for (const one of caught.value) shortcuts.set(one.rule.plan, { ok: true, value: shortcutOf(one) });
    else for (const { plan } of rules) shortcuts.set(plan, caught);
  }
  return shortcuts;
}

async function candidateOf(plan: Plan, failing: FailingRows): Promise<Candidate | undefined> {
  const { repeats } = plan;
  const { invalid, proof } = failing.screening as Required<FailingRows>['screening'];
  if (!repeats) return { plan, failing, invalid, proof: failing.condition === NEVER ? undefined : proof };
  const found = await attempt(() => collect(failing.rows.source.query(repeats.select(MOST_REPEATS))));
  if (!found.ok && !isFaultOfStatement(found.error)) throw found.error;
  if (!found.ok || found.value.length > MOST_REPEATS) return undefined;
  const among = repeats.failingAmong(found.value.map((row) => row.slice(1)));
  return among && { plan, failing: among, invalid, expected: sum(found.value.map(([count]) => Number(count))) };
}

function shortcutOf(caught: Caught<Candidate>): Shortcut {
  const { rule, tallies } = caught;
  const { rows, checked } = rule.failing;
  const repeated = totalOf(caught, 'failed') - totalOf(caught, 'invalid');
  // The text of a value does not always make a literal that equals it.
  const isAsExpected = repeated === (rule.expected ?? repeated);
  return {
    rest: sharedQuery(rows, { checked: rule.proof ? countIn(rows) : countIn(rows, checked) }),
    failingRows: caught.rows,
    answerFrom(rest) {
      const groups = rest.map(({ labels, values }) => ({ labels, values, tally: tallies.get(JSON.stringify(labels)) }));
      // A source may print equal labels in two ways, as 1.0 and 1.00.
      if (!isAsExpected || groups.filter(({ tally }) => tally).length < tallies.size) return undefined;
      return groups.map(
        ({ labels, values, tally: { failed, invalid, unchecked } = { failed: 0, invalid: 0, unchecked: 0 } }) => ({
          labels,
          values: {
            ...values,
            checked: String(Number(values.checked) - unchecked),
            failed: String(failed),
            invalid: String(invalid),
          },
        }),
      );
    },
  };
}
