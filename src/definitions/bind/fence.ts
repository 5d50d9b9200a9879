import { posix } from 'node:path';
import { familyOf } from '../../sources/files/formats/formats.js';
import { fileMatcher } from '../../sources/files/storage/matches.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
import { RUN_DATE, tokensOf } from '../../sql/lexer.js';
import { distinct, groupBy, memoized } from '../../support/collections.js';
import type { Claim, Fence } from '../config.js';
import { excluderOf, matcherOf } from './table-patterns.js';

export interface TablePlace {
  source: string;
  table?: string;
  query?: string;
}

/** It names neither the table nor the team, which may be private. */
export const FENCED =
  'This would read a table that is kept to another team. A task can read it only if that team is its "owner".';

/** The rank of an open task of the files. It holds against all but a team's task there. */
export const OPEN_IN_FILES = 1;

const onAnyDay = (table: string, wildcard: string): string => table.replace(new RegExp(RUN_DATE, 'g'), wildcard);

const matcherFor = memoized(({ table: claimed = '', among, isFiles }: Claim): ((table: string) => boolean) => {
  if (isFiles) {
    const matches = fileMatcher(posix.normalize(onAnyDay(claimed, '[0-9]{*}')));
    return (table) => table === claimed || matches(posix.normalize(table));
  }
  const partsOf = (table: string): string[] => nameParts(table.toLowerCase());
  const own = partsOf(onAnyDay(claimed, '?*')).map(matcherOf).reverse();
  // A bare name may be in any schema. `hr.*` would then stand for them all, and so its tables are claimed one by one too.
  return (table) => {
    const parts = partsOf(table).reverse();
    return (!among || parts.length === own.length) && parts.every((part, index) => own[index]?.(part) ?? true);
  };
});

/** Whether its `tables` leave this one out. */
export const excludes = ({ among, isFiles }: Claim, table: string): boolean =>
  !!among && excluderOf(among, [], !isFiles)(table);

/** Whether the name may stand for the claimed table. */
export const mayMean = (claim: Claim, { source, table }: TablePlace): boolean =>
  claim.source === source && !!claim.table && !!table && matcherFor(claim)(table) && !excludes(claim, table);

const stepsOf = (path: string): string[] => posix.normalize(path).split('/').filter(Boolean);

/** The closed claims by the last part of their name. Those that are patterns are under `undefined`. */
const indexOf = memoized(({ closed }: Fence) =>
  groupBy(closed, ({ table = '*', isFiles }) =>
    /[*?{[\\]/.test(table) ? undefined : isFiles ? stepsOf(table).at(-1) : lastPartOf(table),
  ),
);

/** The closed claims that a name may stand for. A source may list thousands of tables, and as many may be claimed. */
export function closedAt(fence: Fence, place: TablePlace): Claim[] {
  const { table = '' } = place;
  const keys = distinct([undefined, lastPartOf(table), ...stepsOf(table)]);
  return keys.flatMap((key) => indexOf(fence).get(key) ?? []).filter((claim) => mayMean(claim, place));
}

/** Whether it is beyond doubt that it does. */
export function surelyMeans(claim: Claim, place: TablePlace): boolean {
  if (claim.source !== place.source) return false;
  if (place.query) return claim.query === place.query;
  return claim.table === place.table || (!!claim.among && mayMean(claim, place));
}

/** Of the claims that are open to the reader, those that hold against all of these. */
export const holdingAgainst = ({ open }: Fence, touched: Pick<Claim, 'rank'>[]): Claim[] =>
  open.filter(({ rank }) => touched.every((other) => rank <= other.rank));

/** As far as its name can tell. A run also finds the views on a table, and other paths to a file. */
export function isFencedByName(fence: Fence | undefined, place: TablePlace): boolean {
  const touched = fence ? closedAt(fence, place) : [];
  return !!fence && touched.length > 0 && !holdingAgainst(fence, touched).some((claim) => surelyMeans(claim, place));
}

/** The texts in some SQL that may name files. */
export const filesNamedIn = (sql: string): string[] =>
  tokensOf(sql)
    .filter(({ kind }) => kind === 'string' || kind === 'quoted')
    .map(({ text }) => text.slice(1, -1))
    .filter((text) => familyOf(text) || text.includes('/'));
