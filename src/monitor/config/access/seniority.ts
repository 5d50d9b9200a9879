import { excludes, mayMean } from '../../../definitions/bind/fence.js';
import { exclusionsOf } from '../../../definitions/bind/table-patterns.js';
import type { Claim } from '../../../definitions/config.js';
import { familyOf } from '../../../sources/files/formats/formats.js';
import { isGlob } from '../../../sources/files/storage/matches.js';
import { globMatcher } from '../../../support/glob.js';

/**
 * The claims of a task after an edit of its tables. What it had `before` and still reads keeps its rank, so that a later
 * task of another team does not get ahead. What it has gained does not.
 */
export function withSeniority(before: Claim[], now: Claim[]): Claim[] {
  const ranked = now.map((claim) => ({
    ...claim,
    rank: Math.min(claim.rank, ...before.filter((old) => includes(old, claim)).map(({ rank }) => rank)),
  }));
  const drawnOn = ranked.filter(({ isIndirect }) => isIndirect).map(({ rank }) => rank);
  // A name or a pattern that has been widened holds for its old part.
  const parts = before.flatMap((old) => {
    const wider = now.find((claim) => mayMean(claim, old));
    if (!wider || ranked.some((claim) => claim.rank <= old.rank && includes(claim, old))) return [];
    const [{ table = '', among = [table] }, leftOut] = [old, exclusionsOf(wider.among ?? [])];
    return leftOut.length && isGlob(table) ? { ...old, among: [...among, ...leftOut] } : old;
  });
  const ofQuery = (claim: Claim): Claim => ({ ...claim, rank: Math.min(claim.rank, Math.max(...drawnOn)) });
  return [...ranked.map((claim) => (claim.query && drawnOn.length ? ofQuery(claim) : claim)), ...parts];
}

/** Whether it is beyond doubt that one claim gives all that the other does. */
function includes(outer: Claim, inner: Claim): boolean {
  if (outer.source !== inner.source || (outer.isIndirect && !inner.isIndirect)) return false;
  const [{ table: wide }, { table: narrow }] = [outer, inner];
  if (!wide || !narrow) return !!outer.query && outer.query === inner.query;
  const isLeftOut = isGlob(narrow)
    ? exclusionsOf(outer.among ?? []).some((entry) => !inner.among?.includes(entry))
    : excludes(outer, narrow);
  if (isLeftOut) return false;
  if (wide === narrow) return true;
  // A name that is not that of a data file may be a folder's.
  if (outer.isFiles ? !familyOf(narrow) : !outer.among) return false;
  // To match one pattern against the text of another proves something only for the plain `*`.
  const isComparable = !isGlob(narrow) || !(/[?[{\\]/.test(wide) || /\*\*|[[{\\]/.test(narrow));
  return isComparable && (outer.isFiles ? globMatcher(wide)(narrow) : mayMean(outer, inner));
}
