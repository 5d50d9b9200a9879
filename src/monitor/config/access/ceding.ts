import { hasSchema, holds, mayMean, OPEN_IN_FILES } from '../../../definitions/fence/fence.js';
import { isPattern } from '../../../definitions/bind/table-patterns.js';
import type { Claim } from '../../../definitions/config.js';
import { distinct } from '../../../support/collections.js';
import { claimsOf, mayTakeIn, type Claimant } from './claims.js';
import type { Teams } from './policy.js';
import type { SourceAddresses } from './source-addresses.js';

/** One pattern cannot be taken out of another, but the tables that it has matched can. */
export function withMatchesNamed(claimant: Claimant): Claimant {
  const { place, listing } = claimant;
  // As names, those without a schema would count in every schema.
  const plain = new Set(listing?.spellings?.map((one) => one.plain));
  const matches = listing?.tables.filter((table) => !plain.has(table)) ?? [];
  return place.tables ? { ...claimant, place: { ...place, tables: [...place.tables, ...matches] } } : claimant;
}

/** The tables that a deleted task has lost for good, so that it does not get them back when their new task goes too. */
export function cededBy(deleted: Claimant, ofFiles: Claim[], teams: Teams, sources: SourceAddresses): string[] {
  const own = claimsOf([deleted], teams, sources);
  const given = ofFiles.filter(({ owner, isIndirect }) => owner !== deleted.owner && !isIndirect);
  // A team's name without a schema keeps that name in every schema.
  const isUnderPlainName = (claim: Claim): boolean =>
    !claim.isFiles && given.some((heir) => !!heir.owner && !heir.among && !hasSchema(heir) && mayMean(heir, claim));
  const lost = own.flatMap((claim) =>
    claim.among && isPattern(claim.table ?? '')
      ? given.filter((heir) => !heir.among && mayMean(claim, heir))
      : holds({ open: given, closed: [] }, claim, OPEN_IN_FILES) || isUnderPlainName(claim)
        ? claim
        : [],
  );
  const parts = given.filter(
    ({ source, among, table }) =>
      !among && !!table && own.some((claim) => claim.source === source && mayTakeIn(claim, table)),
  );
  return distinct([...(deleted.ceded ?? []), ...[...lost, ...parts].flatMap(({ table }) => table ?? [])]);
}
