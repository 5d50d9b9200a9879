import type { Check } from '../../../definitions/config.js';
import { countIn, expressionsOf, sharedQuery, type TableRowSet } from '../../../metrics/row-set.js';
import type { FailingRows, Plan } from '../../../rules/kind.js';
import { isFaultOfStatement, TimedOut } from '../../../sources/faults.js';
import { planScans, type AggregateQuery, type Measured } from '../../../sources/scan.js';
import type { Row } from '../../../sources/source.js';
import { NEVER } from '../../../sql/predicate.js';
import { isSteady } from '../../../sql/steady.js';
import { cached, collect, sum } from '../../../support/collections.js';
import { attempt, type Attempt } from '../../../support/errors.js';
import { inOneStatement } from '../../evidence/failing-rows.js';
import { runScreens, type Caught } from './run-screens.js';
import { emptyTally, totalOf, type Screened, type Tally } from './screen.js';
import { withoutSparseProofs } from './sparse.js';

/** A quicker way to the answer of a row rule's query, which gives its failing rows too. */
interface Shortcut {
  /** What is left to count. It shares its scan with the task's metrics. */
  rest: AggregateQuery;
  /** Undefined if the two do not fit together. The rule's own query then decides. */
  answerFrom(rest: Measured[]): Measured[] | undefined;
  /** By the rule's `evidenceColumns`, if all of them could be kept. */
  failingRows?: Row[];
}

interface Candidate extends Screened {
  plan: Plan;
  /** How many rows are known to fail, apart from those that do not convert. */
  expected?: number;
}

type Screenable = FailingRows & Required<Pick<FailingRows, 'screening'>>;

const MOST_REPEATS = 10_000;

/** For those of the plans that allow one. An error means that the source gave no answer. */
export async function shortcutsFor(
  plans: { plan: Plan; check: Check }[],
  whole: TableRowSet,
): Promise<Map<Plan, Attempt<Shortcut>>> {
  const shortcuts = new Map<Plan, Attempt<Shortcut>>();
  const screens = new Map<string, Candidate[]>();
  for (const { plan, check } of plans) {
    if (!mayBeScreened(plan.failing, whole)) continue;
    const { failing } = plan;
    if (failing.screening.isEnforced) {
      const rule = { plan, failing, invalid: NEVER };
      shortcuts.set(plan, { ok: true, value: shortcutOf({ rule, rows: [], tallies: new Map() }) });
      continue;
    }
    const candidate = await attempt(() => candidateOf(plan, failing));
    if (!candidate.ok) shortcuts.set(plan, candidate);
    else if (candidate.value) {
      const { joins, rows } = candidate.value.failing;
      // A join of the table with itself could cost the others their parallel plan.
      const scan = JSON.stringify([rows.where, check.kind.comparesRows ? joins : []]);
      cached(screens, scan, () => []).push(candidate.value);
    }
  }
  for (const rules of [...screens.values()].flatMap(inOneStatement)) {
    // A file that has been loaded is often small, and is quick to screen again.
    const { isSnapshot } = whole.table.table;
    const caught = await attempt(async () => runScreens(isSnapshot ? rules : await withoutSparseProofs(rules)));
    if (caught.ok) for (const one of caught.value) shortcuts.set(one.rule.plan, { ok: true, value: shortcutOf(one) });
    else if (!mayFareBetterApart(rules, caught.error)) for (const { plan } of rules) shortcuts.set(plan, caught);
  }
  return shortcuts;
}

/** A screen tests a row twice, and leaves the number of rows to a later scan. All of those must agree. */
function mayBeScreened(failing: FailingRows | undefined, whole: TableRowSet): failing is Screenable {
  if (!failing?.screening || !whole.table.table.stored) return false;
  const { rows, joins, condition } = failing;
  const parts = [rows.where, rows.filter, condition, ...joins, ...expressionsOf(rows.groups)];
  const isOnTable = rows.source === whole.source && rows.from === whole.from;
  return isOnTable && parts.every((part) => isSteady(part, rows.source.dialect));
}

/** One slow join may have used up the time of all, where their own queries would each get theirs. */
const mayFareBetterApart = (rules: Candidate[], error: unknown): boolean =>
  error instanceof TimedOut && planScans(rules.map(({ plan }) => plan.query)).length > 1;

/** Undefined if the rule's rows fail by repeating, and the values that do so make no quick condition. */
async function candidateOf(plan: Plan, failing: Screenable): Promise<Candidate | undefined> {
  const { repeats } = plan;
  const { invalid, proof } = failing.screening;
  if (!repeats) return { plan, failing, invalid, proof };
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
  const isAsExpected = rule.expected === undefined || rule.expected === repeated;
  const tallyOf = ({ labels }: Measured): Tally | undefined => tallies.get(JSON.stringify(labels));
  return {
    // With a proof, the screen has counted the unchecked rows, and no field need be read again.
    rest: sharedQuery(rows, { checked: rule.proof ? countIn(rows) : countIn(rows, checked) }),
    failingRows: caught.rows,
    answerFrom(groups) {
      // A source may print equal labels in two ways, as 1.0 and 1.00.
      if (!isAsExpected || groups.filter(tallyOf).length !== tallies.size) return undefined;
      return groups.map((group) => withTally(group, tallyOf(group) ?? emptyTally()));
    },
  };
}

function withTally({ labels, values }: Measured, { failed, invalid, unchecked }: Tally): Measured {
  const checked = Number(values.checked) - unchecked;
  return { labels, values: { ...values, checked: String(checked), failed: String(failed), invalid: String(invalid) } };
}
