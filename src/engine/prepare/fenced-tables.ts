import { isInFiles, isInForce, type Claim, type Fence, type Fit } from '../../definitions/fence/claim.js';
import { fitsOfQuery, isForeign, mayRead } from '../../definitions/fence/fence.js';
import { fitsAt, keyOf, namesakeTest, type TablePlace } from '../../definitions/fence/fit.js';
import type { ListedTable, TableRequest } from '../../sources/source.js';
import { lastPartOf } from '../../sql/dialect.js';
import { wordsIn } from '../../sql/placeholders.js';
import { distinct, groupBy, inTurn } from '../../support/collections.js';
import { lineageOf } from './lineage.js';
import type { Opened } from './same-table.js';

/** Whether the reader may read a table of a database, all that lies below it, and what the subqueries name. */
export async function mayReadTables(opened: Opened, subqueries: string[], fence: Fence): Promise<boolean> {
  const { source, request, query } = opened;
  const { name } = source.settings;
  const foreign = fence.claims.filter((claim) => claim.sources.includes(name) && isForeign(fence, claim));
  if (!foreign.length) return true;

  const asked = [{ request, query }, ...subqueries.map((sql) => ({ request: { query: sql }, query: sql }))];
  const reads = await inTurn(asked, async (read: { request: TableRequest; query?: string }) => {
    const { definitions } = await lineageOf({ source, request: read.request });
    const texts = [read.request.query, ...definitions];
    const words = distinct(texts.flatMap((sql) => [...wordsIn(sql ?? '', source.dialect.syntax)]));
    return { table: read.request.table, query: read.query, words, isHidden: definitions.some((sql) => !sql) };
  });
  const names = reads.flatMap(({ table, words }) => (table ? [table, ...words] : words));
  const mayBeClaimed = foreign.some(({ table, tables }) => tables || (table && names.some(namesakeTest(table))));
  const catalogue = new Catalogue(name, (mayBeClaimed && (await source.listTables?.())) || [], foreign);

  return reads.every(({ table, query: sql, words, isHidden }) => {
    const own = (table ? catalogue.meantBy(table) : []).map((place) => fitsAt(fence.claims, place));
    const through = [...own.flat(), ...fitsOfQuery(fence, name, sql)];
    // A view whose definition is hidden may read anything, unless the config files vouch for it.
    const vouches = ({ claim, isSure }: Fit): boolean =>
      isSure && isInForce(claim) && isInFiles(claim) && fence.isOpen(claim.owner);
    const below = words.flatMap((word) => catalogue.inAnySchema(word));
    return (
      (!isHidden || through.some(vouches)) &&
      own.every((fits) => mayRead(fence, fits)) &&
      below.every((place) => mayRead(fence, fitsAt(fence.claims, place), through))
    );
  });
}

/** The tables that a name may stand for: those that the account sees, and those that only a team's own account does. */
class Catalogue {
  private readonly listed: Map<string, ListedTable[]>;
  private readonly claimed: string[];

  constructor(
    private readonly source: string,
    listed: ListedTable[],
    claims: Claim[],
  ) {
    this.listed = groupBy(listed, ({ qualified }) => lastPartOf(qualified));
    this.claimed = claims.flatMap(({ table, matches = [] }) => table ?? matches.map(({ qualified }) => qualified));
  }

  meantBy(table: string): TablePlace[] {
    const { source } = this;
    const exact = (this.listed.get(lastPartOf(table)) ?? []).filter(({ qualified, plain = qualified }) =>
      [qualified, plain].some((one) => keyOf(one) === keyOf(table)),
    );
    if (exact.length) return exact.map((listed) => ({ source, table, ...listed }));
    const alike = this.inAnySchema(lastPartOf(table)).filter((place) => namesakeTest(table)(place.table));
    return [{ source, table }, ...alike.map((place) => ({ qualified: place.table, ...place, table }))];
  }

  inAnySchema(name: string): TablePlace[] {
    const { source } = this;
    const listed = this.listed.get(name) ?? [];
    const unlisted = this.claimed
      .filter((table) => namesakeTest(table)(name) && !listed.some(({ qualified }) => namesakeTest(table)(qualified)))
      .map((table) => ({ source, table }));
    return [...listed.map((one) => ({ source, table: one.qualified, ...one })), ...unlisted];
  }
}
