import type { ListedTable } from '../../sources/source.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
import { globOfDates, hasRunDate } from '../../sql/run-date.js';
import { groupBy, memoized } from '../../support/collections.js';
import { globMatcher } from '../../support/glob.js';
import { excluderOf, namesMatching, patternsAmong } from '../bind/table-patterns.js';
import type { Certainty, Claim, Fit, KnownSource } from './claim.js';
import { hasSchema } from './listed-tables.js';

/** A table of a database, as the source that is asked for it names it. */
interface TablePlace extends ListedTable {
  source: KnownSource;
}

/** Tests for the parts of a claimed name, the last first. They ignore case, since servers differ on that. */
const partsOf = memoized(({ table = '' }: Claim) =>
  nameParts(globOfDates(table).toLowerCase())
    .map((part) => (hasRunDate(table) ? globMatcher(part) : (other: string) => other === part))
    .reverse(),
);

/** A part that either leaves out may be any. */
export const isNamesake = (claim: Claim, name: string): boolean =>
  nameParts(name.toLowerCase())
    .reverse()
    .every((part, index) => partsOf(claim)[index]?.(part) ?? true);

/** What a source calls the table, which depends on its account's search path. */
function sightOf(source: KnownSource, place: TablePlace): { plain?: string; isListed: boolean; isSure: boolean } {
  const listed = source.tables.find(place.qualified);
  const isSteady = !listed?.hasStrayed && nameParts(place.qualified).length < 3;
  if (source === place.source)
    return { plain: place.plain, isListed: true, isSure: isSteady && (!listed || listed.plain === place.plain) };
  return listed
    ? { plain: listed.plain, isListed: true, isSure: isSteady }
    : { plain: source.tables.likelyPlainOf(place.qualified), isListed: false, isSure: false };
}

const sureIf = (isSure: boolean): Certainty => (isSure ? 'sure' : 'doubtful');

function fitOfName(claim: Claim, place: TablePlace): Certainty | undefined {
  if (!isNamesake(claim, place.qualified)) return undefined;
  const { length } = partsOf(claim);
  if (length > 1) return sureIf(length === nameParts(place.qualified).length);
  const { plain, isSure } = sightOf(claim.source, place);
  return plain && !hasSchema(plain) ? sureIf(isSure) : undefined;
}

function fitOfPatterns({ source, tables = [] }: Claim, place: TablePlace): Certainty | undefined {
  const { plain, isListed, isSure } = sightOf(source, place);
  // What only the other account lists is not new, but out of this one's reach.
  if (!isListed && source.tables.all.length && place.source.tables.find(place.qualified)) return undefined;
  const qualified =
    nameParts(place.qualified).length > 2 ? nameParts(place.qualified).slice(-2).join('.') : place.qualified;
  const listed = [{ qualified, plain }];
  const isExcluded = excluderOf(tables, listed, true);
  const matching = patternsAmong(tables).filter((one) => namesMatching(one, listed).some((name) => !isExcluded(name)));
  if (!matching.length) return undefined;
  return sureIf(isSure || (isListed && matching.some((pattern) => pattern.includes('.'))));
}

/** By the last part of their names. Those that stand for many are under `undefined`. */
const indexOf = memoized((claims: Claim[]) =>
  groupBy(
    claims.filter(({ source, query }) => !source.isFiles && !query),
    ({ table }) => (table && !hasRunDate(table) ? lastPartOf(table) : undefined),
  ),
);

/** The claims that are worth holding a name against. A source may list thousands of tables, and as many may be claimed. */
export function claimsNear(claims: Claim[], { address }: KnownSource, table: string): Claim[] {
  return [undefined, lastPartOf(table)]
    .flatMap((key) => indexOf(claims).get(key) ?? [])
    .filter(({ source }) => source.address === address);
}

export function fitsAtTable(claims: Claim[], place: TablePlace): Fit[] {
  return claimsNear(claims, place.source, place.qualified).flatMap((claim) => {
    const certainty = claim.tables ? fitOfPatterns(claim, place) : fitOfName(claim, place);
    return certainty ? { claim, certainty } : [];
  });
}
