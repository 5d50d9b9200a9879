import { posix } from 'node:path';
import { familyOf } from '../../sources/files/formats/formats.js';
import { fileMatcher, isGlob, onAnyDate } from '../../sources/files/storage/matches.js';
import type { ListedTable } from '../../sources/source.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
import { distinct, groupBy, memoized } from '../../support/collections.js';
import { globMatcher } from '../../support/glob.js';
import { excluderOf, inclusionsOf, isPattern, matcherOf } from '../bind/table-patterns.js';
import type { Claim, Fit } from './claim.js';

/** A table as it was asked for and, where that is known, as its source lists it. */
export interface TablePlace extends Partial<ListedTable> {
  source: string;
  table: string;
}

/** Undefined if the claim is not on the table, and else whether it surely is. */
type Matcher = (place: TablePlace) => boolean | undefined;

/** Names that differ only in case or quotes count as one table, since servers differ on that. */
export const keyOf = (table: string): string => nameParts(table.toLowerCase()).join('.');
export const hasSchema = (table: string): boolean => nameParts(table).length > 1;
export const patternsOf = ({ tables = [] }: Claim): string[] => inclusionsOf(tables).filter(isPattern);

/** Tells the names that may stand for the same table as this one. A part that either leaves out may be any. */
export function namesakeTest(table: string): (name: string) => boolean {
  const dated = onAnyDate(table);
  const parts = nameParts(dated.toLowerCase())
    .map((part) => (dated === table ? (other: string) => other === part : globMatcher(part)))
    .reverse();
  return (name) =>
    name === table ||
    nameParts(name.toLowerCase())
      .reverse()
      .every((part, index) => parts[index]?.(part) ?? true);
}

function tableMatcher(claimed: string): Matcher {
  const [mayBe, { length }] = [namesakeTest(claimed), nameParts(onAnyDate(claimed))];
  return ({ table, plain = table, qualified = table }) => {
    const names = [table, plain, qualified];
    return names.every(mayBe) ? names.some((name) => nameParts(onAnyDate(name)).length === length) : undefined;
  };
}

function tablesMatcher(claim: Claim): Matcher {
  const { tables = [], matches = [] } = claim;
  const patterns = patternsOf(claim).map((one) => ({ isQualified: one.includes('.'), fits: matcherOf(keyOf(one)) }));
  const schemas = new Map(matches.map(({ plain, qualified }) => [plain, qualified]));
  const matched = new Set(matches.map(({ qualified }) => keyOf(qualified)));
  return ({ table, qualified = table, plain = hasSchema(table) ? undefined : table }) => {
    if (matched.has(keyOf(qualified))) return true;
    const isMatch = patterns.some(({ isQualified, fits }) => {
      const name = isQualified ? qualified : plain;
      return name !== undefined && fits(keyOf(name));
    });
    if (!isMatch || excluderOf(tables, [{ plain, qualified }], true)(plain ?? qualified)) return undefined;
    // The plain name may have come to find a table of another schema than the one that was matched.
    return plain === undefined || !schemas.has(plain);
  };
}

/** Tells the files that a claim reads, by their names in its source. */
export const fileTest = memoized((claim: Claim): ((name: string) => boolean) => {
  if (claim.tables) {
    const [patterns, isExcluded] = [patternsOf(claim).map(matcherOf), excluderOf(claim.tables, [], false)];
    return (name) => patterns.some((fits) => fits(name)) && !!familyOf(name) && !isExcluded(name);
  }
  const own = normalPath(claim.table ?? '');
  // A last `*` stands for files alone.
  const fits = (own.endsWith('*') ? globMatcher : fileMatcher)(onAnyDate(own));
  return (name) => own === '.' || `${name}/`.startsWith(`${own}/`) || fits(name);
});

const normalPath = (path: string): string => posix.normalize(path).replace(/\/$/, '');

const matcherFor = memoized((claim: Claim): Matcher => {
  if (!claim.isFiles) return claim.tables ? tablesMatcher(claim) : tableMatcher(claim.table ?? '');
  // Which files a glob stands for is for a run to find.
  return ({ table }) => table === claim.table || (!isGlob(table) && fileTest(claim)(normalPath(table))) || undefined;
});

/** A query in the files keeps all of a table that it draws on, of which it may show only a part. */
export const fitOf = (claim: Claim, isSure: boolean): Fit => ({
  claim,
  isSure: isSure && !(claim.isIndirect && claim.origin === 'file'),
});

/** By the last part of their names. Those that stand for many are under `undefined`. */
const indexOf = memoized((claims: Claim[]) =>
  groupBy(
    claims.filter(({ query }) => !query),
    ({ table = '*', isFiles }) => {
      const last = isFiles ? posix.basename(normalPath(table)) : lastPartOf(table);
      return isGlob(table) || last === '.' ? undefined : last;
    },
  ),
);

/** The claims that are worth holding a name against. A source may list thousands of tables, and as many may be claimed. */
export function claimsNear(claims: Claim[], { source, table }: TablePlace): Claim[] {
  return distinct([undefined, lastPartOf(table), ...normalPath(table).split('/')])
    .flatMap((key) => indexOf(claims).get(key) ?? [])
    .filter(({ sources }) => sources.includes(source));
}

/** The claims on a table, as far as its names can tell. */
export function fitsAt(claims: Claim[], place: TablePlace): Fit[] {
  return claimsNear(claims, place).flatMap((claim) => {
    const isSure = matcherFor(claim)(place);
    return isSure === undefined ? [] : fitOf(claim, isSure);
  });
}
