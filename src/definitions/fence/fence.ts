import { posix } from 'node:path';
import { familyOf } from '../../sources/files/formats/formats.js';
import { fileMatcher, isGlob } from '../../sources/files/storage/matches.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
import { RUN_DATE, tokensOf } from '../../sql/lexer.js';
import { distinct, groupBy, memoized } from '../../support/collections.js';
import type { Claim, Fence, KnownTable, Task } from '../config.js';
import { excluderOf, isPattern, matcherOf } from '../bind/table-patterns.js';

export interface TablePlace {
  source: string;
  table?: string;
  /** What the source takes the table for, if that has no schema. */
  qualified?: string;
  query?: string;
}

export const placeOf = ({ options: { source, table, query }, qualified }: Task): TablePlace => ({
  source,
  table,
  qualified,
  query,
});

/** It names neither the table nor the team, which may be private. */
export const FENCED =
  'This would read a table that is kept to another team. A task can read it only if that team is its "owner".';

/** The rank of an open task of the files. It holds against all but a team's task there. */
export const OPEN_IN_FILES = 1;

const onAnyDay = (table: string, wildcard: string): string => table.replace(new RegExp(RUN_DATE, 'g'), wildcard);

const matcherFor = memoized(({ table: claimed = '', among, isFiles }: KnownTable): ((table: string) => boolean) => {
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

const cededMatchersFor = memoized((known: KnownTable) =>
  (known.ceded ?? []).map((table) => matcherFor({ ...known, table, among: [table] })),
);

export const hasCeded = (known: KnownTable, table: string): boolean =>
  !!known.ceded && cededMatchersFor(known).some((matches) => matches(table));

/** Whether its `tables` leave this one out, or it has lost it. */
export const excludes = (claim: Claim, table: string): boolean =>
  (!!claim.among && excluderOf(claim.among, [], !claim.isFiles)(table)) || hasCeded(claim, table);

/** Whether the name may stand for the claimed table. */
export const mayMean = (claim: Claim, { source, table }: TablePlace): boolean =>
  claim.source === source && !!claim.table && !!table && matcherFor(claim)(table) && !excludes(claim, table);

const stepsOf = (path: string): string[] => posix.normalize(path).split('/').filter(Boolean);

/** Claims by the last part of their name. Those that are patterns are under `undefined`. */
const indexOf = memoized((claims: Claim[]) =>
  groupBy(claims, ({ table = '*', isFiles }) =>
    /[*?{[\\]/.test(table) ? undefined : isFiles ? stepsOf(table).at(-1) : lastPartOf(table),
  ),
);

/** The claims that are worth holding a name against. A source may list thousands of tables, and as many may be claimed. */
function nearTo(claims: Claim[], table = ''): Claim[] {
  return distinct([undefined, lastPartOf(table), ...stepsOf(table)]).flatMap((key) => indexOf(claims).get(key) ?? []);
}

/** The closed claims that a name may stand for. */
export function closedAt({ closed }: Fence, place: TablePlace): Claim[] {
  const { source, table, qualified } = place;
  const isElsewhere = (claim: Claim): boolean =>
    !!qualified && (hasSchema(claim) ? !mayMean(claim, { source, table: qualified }) : hasCeded(claim, qualified));
  return nearTo(closed, table).filter((claim) => mayMean(claim, place) && !isElsewhere(claim));
}

export const hasSchema = ({ table = '' }: Pick<TablePlace, 'table'>): boolean => nameParts(table).length > 1;

/** Whether a pattern of `tables` may take in a table with one of these names, in whichever schema. */
export const mayMatchAny = ({ table = '', among }: Claim, names: string[]): boolean =>
  !!among && isPattern(table) && names.some(matcherOf(lastPartOf(table)));

/** Whether it is beyond doubt that it does. */
function surelyMeans(claim: Claim, place: TablePlace): boolean {
  if (claim.source !== place.source) return false;
  if (place.query) return claim.query === place.query;
  // The name may stand for the very table that it has lost.
  if (claim.ceded && !claim.isFiles && (!place.qualified || hasCeded(claim, place.qualified))) return false;
  const isComparable = !!claim.among || (claim.isFiles && !isGlob(place.table ?? ''));
  return claim.table === place.table || (isComparable && mayMean(claim, place));
}

/** To have drawn on a table in a query gives no right to the rest of it. */
export const givesRightTo = (claim: Claim, earlier: Claim): boolean =>
  !earlier.isIndirect || !!claim.isIndirect || !!claim.query;

/** A claim's rank for one name. Any doubt counts against the reader, to whom the claim is `open` or `closed`. */
export function rankAt(claim: Claim, { table, query }: TablePlace, side: keyof Fence): number {
  function hasGiven(earlier: Claim): boolean {
    if (query) return earlier.query === query;
    // A database may have several names, and a file's real path is for the run to find.
    if (!mayMean(earlier, { table, source: claim.isFiles ? claim.source : earlier.source })) return false;
    const isAsExact = claim.isFiles || nameParts(table ?? '').length >= nameParts(earlier.table ?? '').length;
    return side === 'closed' || (isAsExact && givesRightTo(claim, earlier));
  }
  let { rank } = claim;
  for (const past of claim.earlier ?? []) {
    if (past.until < rank) break;
    if (past.rank < rank && nearTo(past.claims, table).some(hasGiven)) rank = past.rank;
  }
  return rank;
}

/** The rank that a reader needs, where it meets these claims under this name. */
export const rankAgainst = (closed: Claim[], place: TablePlace): number =>
  Math.min(...closed.map((claim) => rankAt(claim, place, 'closed')));

/** Whether nothing keeps the reader from the place, or it has a claim on it of that rank at least. */
export function holds({ open }: Fence, place: TablePlace, needed: number): boolean {
  if (needed === Infinity) return true;
  const own = open.filter((claim) => surelyMeans(claim, place));
  // The name has come to find a table of another schema than the pattern matched.
  const strayed = own.filter(({ qualified }) => qualified && place.qualified && qualified !== place.qualified);
  return own.some(
    (claim) =>
      !strayed.some(({ definition }) => definition === claim.definition) && rankAt(claim, place, 'open') <= needed,
  );
}

/** As far as its name can tell. A run also finds the views on a table, and other paths to a file. */
export const isFencedByName = (fence: Fence | undefined, place: TablePlace): boolean =>
  !!fence && !holds(fence, place, rankAgainst(closedAt(fence, place), place));

/** The texts in some SQL that may name files. */
export const filesNamedIn = (sql: string): string[] =>
  tokensOf(sql)
    .filter(({ kind }) => kind === 'string' || kind === 'quoted')
    .map(({ text }) => text.slice(1, -1))
    .filter((text) => familyOf(text) || text.includes('/'));
