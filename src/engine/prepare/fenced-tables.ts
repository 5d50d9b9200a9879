import { matcherOf, patternsAmong } from '../../definitions/bind/table-patterns.js';
import {
  isGiven,
  isInForce,
  type Claim,
  type Fence,
  type Fit,
  type KnownSource,
} from '../../definitions/fence/claim.js';
import { isForeign, mayRead } from '../../definitions/fence/fence.js';
import { ListedTables } from '../../definitions/fence/listed-tables.js';
import { claimsNear, fitsAtTable, isNamesake } from '../../definitions/fence/table-fits.js';
import type { ListedTable, TableRequest } from '../../sources/source.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
import { wordsIn } from '../../sql/placeholders.js';
import { distinct, inTurn } from '../../support/collections.js';
import { lineageOf } from './lineage.js';
import type { Opened } from './same-table.js';

const READS_TABLES = /\b(from|table)\b/i;

/** Whether the reader may read a table of a database, all that lies below it, and what the subqueries in `sql` name. */
export async function mayReadTables(
  { source, request, query }: Omit<Opened, 'table'>,
  known: KnownSource,
  sql: string[],
  fence: Fence,
  ofQuery: Fit[],
): Promise<boolean> {
  if (!fence.claims.some((claim) => claim.source.address === known.address && isForeign(fence, claim))) return true;
  const subqueries = sql.filter((text) => text !== query && READS_TABLES.test(text));
  const reads = await inTurn([request, ...subqueries.map((text) => ({ query: text }))], async (asked: TableRequest) => {
    const { definitions } = await lineageOf({ source, request: asked });
    const words = [asked.query, ...definitions].flatMap((text) => [...wordsIn(text ?? '', source.dialect.syntax)]);
    return { asked, words: distinct(words), isHidden: definitions.some((text) => !text) };
  });

  // A name may have come to mean another table since the last listing.
  const names = reads.flatMap(({ asked: { table }, words }) => (table ? [table, ...words] : words));
  const isAtStake = names.some((name) => foreignNear(fence, known, name).some((claim) => mayName(claim, name)));
  const listed = isAtStake ? new ListedTables(await source.listTables?.()) : known.tables;
  const fitsAt = (table: ListedTable): Fit[] => fitsAtTable(fence.claims, { source: known, ...table });

  return reads.every(({ asked, words, isHidden }) => {
    const own = (asked.table ? listed.meantBy(asked.table) : []).map(fitsAt);
    const through = asked === request ? [...own.flat(), ...ofQuery] : [];
    // A view whose definition is hidden may read anything, unless the config files vouch for it.
    const vouches = ({ claim, certainty }: Fit): boolean =>
      certainty === 'sure' && isInForce(claim) && isGiven(claim) && fence.isOpen(claim.owner);
    const below = words.flatMap((word) => tablesCalled(word, listed, known, fence));
    return (
      (!isHidden || through.some(vouches)) &&
      own.every((fits) => mayRead(fence, fits)) &&
      below.every((table) => mayRead(fence, fitsAt(table), through))
    );
  });
}

const foreignNear = (fence: Fence, source: KnownSource, name: string): Claim[] =>
  claimsNear(fence.claims, source, name).filter((claim) => isForeign(fence, claim));

/** In whichever schema and case. */
function mayName(claim: Claim, name: string): boolean {
  if (!claim.tables) return isNamesake(claim, lastPartOf(name));
  const parts = nameParts(name.toLowerCase());
  return patternsAmong(claim.tables).some((pattern) => parts.some(matcherOf(lastPartOf(pattern))));
}

/** In any schema: those that the account lists, and those that only a view of its lets it read. */
function tablesCalled(word: string, listed: ListedTables, source: KnownSource, fence: Fence): ListedTable[] {
  const unlisted = foreignNear(fence, source, word).flatMap((claim) => {
    const { tables } = claim.source;
    if (claim.tables) return tables.inAnySchema(word);
    if (!isNamesake(claim, word)) return [];
    return tables.meantBy([...nameParts(claim.table ?? '').slice(0, -1), word].join('.'));
  });
  const others = unlisted.filter(({ qualified }) => !listed.find(qualified));
  return [...listed.inAnySchema(word), ...others.flatMap(({ qualified }) => listed.meantBy(qualified))];
}
