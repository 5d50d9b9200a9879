import { percent } from '../../support/wording.js';
import { spaced } from '../profile/meaning.js';
import { dissent, type Agreement } from '../profile/relations.js';
import { isWorseInNewer } from './hold-out.js';
import { looksMistyped, type Column, type Draft } from './suggestion.js';

/** With fewer groups, or fewer rows that agree with another, one column may decide the other by chance. */
const EVIDENCE = { groups: 15, agreeing: 150 };
const MOST_DISSENT = 0.2;

/** The column that decides this one best, if any does. */
export function bestDeterminant({ coded, profile }: Column, all: Agreement[]): Agreement | undefined {
  const present = coded.codes.filter((code) => code >= 0).length;
  const candidates = all.filter(({ to, rows }) => to === coded && rows >= present / 2);
  // A determinant that misses some rows also misses their errors, so it must not win by that.
  const cost = (one: Agreement): number => dissent(one) + 0.1 * (1 - one.rows / present);
  const byCost = candidates
    .filter(({ dissenting, dissentingAnyway }) => dissenting <= 0.7 * dissentingAnyway && dissentingAnyway >= 5)
    .sort((a, b) => cost(a) - cost(b));
  const isMeasure = profile.type === 'number';
  return byCost.find((one) => nearlyHolds(one, isMeasure)) ?? byCost.find((one) => isVotedOn(one, all));
}

function nearlyHolds(agreement: Agreement, isMeasure: boolean): boolean {
  const { dissenting, rows, groups } = agreement;
  if (isMeasure || groups < EVIDENCE.groups || rows - groups < EVIDENCE.agreeing) return false;
  // Rows that differ in earnest, as after a move, show that it is only a tendency.
  return !dissenting || (dissent(agreement) <= MOST_DISSENT && errorLikeShare(agreement) >= 0.6);
}

/** The share of dissenters that are a mistyping of their group's value, and not the usual value of another group. */
function errorLikeShare({ from, to, usual, dissenting }: Agreement): number {
  const established = new Set(usual);
  let errorLike = 0;
  to.codes.forEach((code, row) => {
    const [value, expected] = [to.values[code], to.values[usual[from.codes[row] ?? -1] ?? -1]];
    if (value === undefined || expected === undefined || established.has(code)) return;
    if (looksMistyped(value, expected, 0.5)) errorLike++;
  });
  return errorLike / (dissenting || 1);
}

/**
 * Several feeds describe each thing: every thing has a row from each of a few sources, and its commonest value is its
 * own and not a default that many share. Then even a bare majority is the best guess at the truth.
 */
function isVotedOn({ from, to, rows, groups, dissenting, usual }: Agreement, all: Agreement[]): boolean {
  const isFeed = (other: Agreement): boolean =>
    other.from === from &&
    other.to !== to &&
    other.pairs >= 0.95 * other.rows &&
    other.to.values.length <= (3 * rows) / groups;
  // With few groups, any id would pass for a feed.
  return (
    groups >= EVIDENCE.groups &&
    rows / groups >= 3 &&
    dissenting / rows < 0.6 &&
    new Set(usual).size >= 0.6 * groups &&
    all.some(isFeed)
  );
}

/** Undefined if it would only guard a copy that may rightly change, or the newer rows do not bear it out. */
export function dependencyDraft(agreement: Agreement, older: Agreement): Draft | undefined {
  const { from, to, rows, dissenting } = agreement;
  const isMere = !dissenting && !/(code|zip|sku|ean|plz)$/.test(spaced(from.name));
  const isWorse = isWorseInNewer(
    [older.dissenting, older.rows],
    [Math.max(0, dissenting - older.dissenting), rows - older.rows],
  );
  if (isMere || (isWorse && dissent(agreement) > 2 * dissent(older))) return undefined;
  const holds = dissenting ? `in ${percent(100 * (1 - dissenting / rows))}% of rows` : 'in every row';
  return {
    label: `follows_${from.name}`,
    rule: { kind: 'dependency', from: [from.name], field: to.name },
    reason: `${from.name} decides ${to.name} ${holds}.`,
    mostFailing: (2 * dissenting) / rows + 0.002,
  };
}

/** Whether most gaps in a column are in groups whose other rows have the value. */
export function gapsAreFillable({ from, to, usual }: Agreement): boolean {
  const gaps = [...to.codes.keys()].filter((row) => to.codes[row] === -1);
  return gaps.filter((row) => (usual[from.codes[row] ?? -1] ?? -1) >= 0).length >= 0.8 * gaps.length;
}
