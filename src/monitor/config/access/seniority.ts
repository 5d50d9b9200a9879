import { rankAt } from '../../../definitions/fence/fence.js';
import type { Claim, PastClaims } from '../../../definitions/config.js';
import { familyOf } from '../../../sources/files/formats/formats.js';
import { isGlob } from '../../../sources/files/storage/matches.js';

/**
 * The claims of a task whose team has edited its tables. A table keeps the rank of the first of the `earlier` claims
 * since which some task of the team has always read it, so that a later task of another team does not get ahead. A name
 * gets its rank here, and a pattern for each table that it is asked about.
 */
export function withSeniority(now: Claim[], earlier: PastClaims[]): Claim[] {
  const ranked = now.map((claim) => {
    const senior = { ...claim, earlier };
    return isOneTable(claim) ? { ...senior, rank: rankAt(senior, claim, 'open') } : senior;
  });
  const drawnOn = ranked.filter(({ isIndirect }) => isIndirect).map(({ rank }) => rank);
  // A query is as old as the last table that it has come to draw on.
  return ranked.map((claim) =>
    claim.query && drawnOn.length ? { ...claim, rank: Math.min(claim.rank, Math.max(...drawnOn)) } : claim,
  );
}

/** A name that is not that of a data file may be a folder's. */
export const isOneTable = ({ table, isFiles }: Claim): boolean =>
  !table || (!isGlob(table) && (!isFiles || !!familyOf(table)));
