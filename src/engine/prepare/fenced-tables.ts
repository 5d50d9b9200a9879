import { matcherOf, patternsAmong } from '../../definitions/bind/table-patterns.js';
import {
  isGiven,
  isInForce,
  type Claim,
  type Fence,
  type Fit,
  type KnownSource,
} from '../../definitions/fence/claim.js';
import { fitsOfText, isForeign, mayRead } from '../../definitions/fence/fence.js';
import type { ListedTables } from '../../definitions/fence/listed-tables.js';
import { claimsNear, fitsAtTable, isNamesake } from '../../definitions/fence/table-fits.js';
import { bareNameOf, foldedName, foldedParts, foldedSchema } from '../../definitions/fence/table-names.js';
import type { ListedTable, TableRequest } from '../../sources/source.js';
import { lastPartOf, nameOfParts, nameParts } from '../../sql/dialect.js';
import { distinct, inTurn } from '../../support/collections.js';
import { lineageOf } from './lineage.js';
import type { Opened } from './same-table.js';

const READS_TABLES = /\b(from|table)\b/i;
const AFTER_ALL_LOADS = Number.MAX_SAFE_INTEGER;

/** A table or a query, with the words of all the SQL behind it. */
interface Traced {
  table?: string;
  words: string[];
  /** Whether the definition of some view is. */
  isHidden: boolean;
}

/** Whether the reader may read a table of a database, all that lies below it, and what the subqueries in `sql` name. */
export async function mayReadTables(
  { source, request, query }: Omit<Opened, 'table'>,
  known: KnownSource,
  sql: string[],
  fence: Fence,
): Promise<boolean> {
  if (!fence.claims.some((claim) => claim.source.address === known.address && isForeign(fence, claim))) return true;
  async function traced(asked: TableRequest): Promise<Traced> {
    const { definitions, below } = await lineageOf({ source, request: asked });
    const isHidden = definitions.some((text) => !text);
    return { table: asked.table, words: below.map((word) => nameOfParts([word])), isHidden };
  }
  const subqueries = sql.filter((text) => text !== query && READS_TABLES.test(text));
  const reads = await inTurn([request, ...subqueries.map((text) => ({ query: text }))], traced);

  // A name may have come to mean another table since the last listing.
  const isAtStake = ({ table, words, isHidden }: Traced): boolean =>
    isHidden ||
    [table ?? [], words].flat().some((name) => foreignNear(fence, known, name).some((claim) => mayName(claim, name)));
  const listed = reads.some(isAtStake) ? await source.listTables?.() : undefined;
  const here = listed ? { ...known, tables: known.tables.updated(listed, AFTER_ALL_LOADS) } : known;
  return reads.every((read, index) =>
    isAllowed(read, here, fence, index ? [] : fitsOfText(fence, known, query), listed),
  );
}

/** `listed` is what the source has at this very moment, if it was asked. */
function isAllowed(
  { table, words, isHidden }: Traced,
  source: KnownSource,
  fence: Fence,
  ofQuery: Fit[],
  listed: ListedTable[] = [],
): boolean {
  const fitsAt = (qualified: string): Fit[] => fitsAtTable(fence.claims, source, qualified);
  const meant = table ? source.tables.meantBy(table) : [];
  const own = meant.map(fitsAt);
  if (!own.every((fits) => mayRead(fence, fits))) return false;
  // The words are then those of views with the same name in other schemas.
  if (table && meant.every((one) => listed.some(({ qualified, isBaseTable }) => qualified === one && isBaseTable)))
    return true;

  const through = [...own.flat(), ...ofQuery];
  // A view whose definition is hidden may read anything, unless the config files vouch for it.
  const vouches = ({ claim, certainty }: Fit): boolean =>
    certainty === 'sure' && isInForce(claim) && isGiven(claim) && fence.isOpen(claim.owner);
  if (isHidden && !through.some(vouches)) return false;

  const listedNames = new Set(listed.map(({ qualified }) => qualified));
  const schemas = new Set([...words.map(foldedName), ...meant.map(foldedSchema)]);
  function isInReach(one: string): boolean {
    const found = source.tables.meantBy(bareNameOf(one));
    const spelledAlike = found.filter((name) => bareNameOf(name) === bareNameOf(one));
    // A bare word that finds nothing which the account lists may mean any table that it does not list.
    return (
      schemas.has(foldedSchema(one)) ||
      found.includes(one) ||
      ![one, ...spelledAlike].some((name) => listedNames.has(name))
    );
  }
  const below = words.flatMap((word) => tablesCalled(word, source, fence)).filter(isInReach);
  return below.every((one) => mayRead(fence, fitsAt(one), through));
}

const foreignNear = (fence: Fence, source: KnownSource, name: string): Claim[] =>
  claimsNear(fence.claims, source, name).filter((claim) => isForeign(fence, claim));

/** In whichever schema and case. */
function mayName(claim: Claim, name: string): boolean {
  if (!claim.tables) return isNamesake(claim, bareNameOf(name));
  const parts = foldedParts(name);
  return patternsAmong(claim.tables).some((pattern) => parts.some(matcherOf(lastPartOf(pattern))));
}

/** In any schema: those that the account lists, and those that only a view of its lets it read. */
function tablesCalled(word: string, source: KnownSource, fence: Fence): string[] {
  const listedIn = (tables: ListedTables): string[] => tables.inAnySchema(word).map(({ qualified }) => qualified);
  const claimed = foreignNear(fence, source, word).flatMap((claim) => {
    const listings = [claim.source.tables, claim.former ?? []].flat();
    if (claim.tables) return listings.flatMap(listedIn);
    const name = nameOfParts([...nameParts(claim.table ?? '').slice(0, -1), ...nameParts(word)]);
    return isNamesake(claim, word) ? listings.flatMap((tables) => tables.meantBy(name)) : [];
  });
  return distinct([...listedIn(source.tables), ...claimed]);
}
