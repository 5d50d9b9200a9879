import { nameParts } from '../../sql/dialect.js';
import { globOfDates, hasRunDate } from '../../sql/run-date.js';
import { groupBy, memoized } from '../../support/collections.js';
import { globMatcher } from '../../support/glob.js';
import { excluderOf, namesMatching, patternsAmong } from '../bind/table-patterns.js';
import type { Certainty, Claim, Fit, KnownSource } from './claim.js';
import { bareNameOf, foldedName, foldedParts, hasSchema, withoutCatalog } from './table-names.js';

/** One name that a claim's source has for a table, as a pattern without a schema would see it. */
interface Sighting {
  plain?: string;
  certainty: Certainty;
  /** If it has not always had this name. */
  since?: number;
}

/** Tests for the parts of a claimed name, the last first. */
const partsOf = memoized(({ table = '' }: Claim) =>
  hasRunDate(table)
    ? nameParts(globOfDates(table).toLowerCase()).map(globMatcher).reverse()
    : foldedParts(table)
        .map((part) => (other: string) => other === part)
        .reverse(),
);

/** A part that either leaves out may be any. */
export const isNamesake = (claim: Claim, name: string): boolean =>
  foldedParts(name)
    .reverse()
    .every((part, index) => partsOf(claim)[index]?.(part) ?? true);

/** What the claim's source calls a table that `asked` is to read. That depends on its account's grants and search path. */
function sightingsOf(claim: Claim, asked: KnownSource, qualified: string): Sighting[] {
  const { name, tables, isGone } = claim.source;
  const isAsked = name === asked.name && !isGone;
  const own = isAsked ? asked.tables : tables;
  const known = claim.former?.find(qualified) ?? own.find(qualified);
  const certainty = nameParts(qualified).length > 2 ? 'doubtful' : 'sure';
  if (known) {
    const { plain, renamed, byBareName } = known;
    const sightings: Sighting[] = [{ plain, certainty, since: renamed?.at }];
    if (renamed && claim.from < renamed.at) sightings.unshift({ plain: renamed.from, certainty });
    if (byBareName)
      sightings.push({
        plain: bareNameOf(qualified),
        certainty: byBareName === 'surely' ? certainty : 'doubtful',
        since: renamed?.at,
      });
    return sightings;
  }
  // What the other account had listed when this one last answered is not new, but out of its reach.
  const isNew = !isGone && (asked.tables.find(qualified)?.seenAt ?? Infinity) > own.listedAt;
  if (claim.tables && !isNew) return [];
  const looksThere = own.looksIn(qualified);
  if (isAsked) return [{ plain: looksThere === false ? undefined : bareNameOf(qualified), certainty }];
  const mayFind = isGone ? looksThere !== false : looksThere || (isNew && (!claim.tables || looksThere === undefined));
  return [{ plain: mayFind ? bareNameOf(qualified) : undefined, certainty: 'doubtful' }];
}

function isMatchOf({ tables = [] }: Claim, qualified: string, plain?: string): boolean {
  const listed = [{ qualified: withoutCatalog(qualified), plain }];
  const isExcluded = excluderOf(tables, listed, true);
  return patternsAmong(tables).some((pattern) => namesMatching(pattern, listed).some((name) => !isExcluded(name)));
}

function fitOf(claim: Claim, asked: KnownSource, qualified: string): Fit | [] {
  if (!claim.tables && !isNamesake(claim, qualified)) return [];
  const { length } = partsOf(claim);
  if (length > 1) return { claim, certainty: length === nameParts(qualified).length ? 'sure' : 'doubtful' };
  const { certainty, since = 0 } =
    sightingsOf(claim, asked, qualified).find(({ plain }) =>
      claim.tables ? isMatchOf(claim, qualified, plain) : plain && !hasSchema(plain),
    ) ?? {};
  if (!certainty) return [];
  // A name that has come to find another table brings no age to that one.
  const isLate = since > claim.from && !(claim.tables && isMatchOf(claim, qualified));
  if (!isLate) return { claim, certainty };
  return (claim.until ?? Infinity) > since ? { claim: { ...claim, from: since }, certainty } : [];
}

/** By the last part of their names. Those that stand for many are under `undefined`. */
const indexOf = memoized((claims: Claim[]) =>
  groupBy(
    claims.filter(({ source, query }) => !source.isFiles && !query),
    ({ table }) => (table && !hasRunDate(table) ? foldedName(table) : undefined),
  ),
);

/** The claims that are worth holding a name against. A source may list thousands of tables, and as many may be claimed. */
export function claimsNear(claims: Claim[], { address }: KnownSource, table: string): Claim[] {
  return [undefined, foldedName(table)]
    .flatMap((key) => indexOf(claims).get(key) ?? [])
    .filter(({ source }) => source.address === address);
}

/** The claims on a table that a source is asked for, by its name with the schema. */
export const fitsAtTable = (claims: Claim[], asked: KnownSource, qualified: string): Fit[] =>
  claimsNear(claims, asked, qualified).flatMap((claim) => fitOf(claim, asked, qualified));
