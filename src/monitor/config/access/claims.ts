import { excluderOf, namesAmong, patternsAmong } from '../../../definitions/bind/table-patterns.js';
import type { Claim, Claimed } from '../../../definitions/fence/claim.js';
import { nameOfParts } from '../../../sql/dialect.js';
import type { Syntax } from '../../../sql/lexer.js';
import { filesReadBy, tablesReadBy } from '../../../sql/tables-read.js';
import { distinct } from '../../../support/collections.js';
import { afterJoins } from './after-joins.js';
import { joinsOn } from './routes.js';
import type { SourceAddresses } from './source-addresses.js';
import type { Place, PlacedTenure } from './tenures.js';

type Claimable = Pick<Claim, 'table' | 'isIndirect' | 'tables' | 'query'>;

export function claimsOf(record: PlacedTenure[], addresses: SourceAddresses, sources: Claimed['sources']): Claim[] {
  const began = new Map<string, number>();
  const keyOf = ({ task, place }: PlacedTenure): string =>
    JSON.stringify([task, place.table, place.tables, place.query]);
  for (const tenure of record) began.set(keyOf(tenure), Math.min(tenure.from, began.get(keyOf(tenure)) ?? Infinity));
  const placed = record.flatMap((tenure) => {
    const standing = addresses.standingFor(tenure.place.source);
    const [first] = standing;
    // A folder that has gone may lie inside one that is still there.
    const routes = new Map([[tenure.place.source, addresses.routeOf(tenure.place.source)]]);
    for (const { source, route } of standing) routes.set(source.name, route);
    return [...routes].flatMap(([name, route]) => {
      const [source, joins] = [sources.get(name), joinsOn(route, Number(began.get(keyOf(tenure))))];
      return source ? { ...tenure, source, joins, syntax: first?.source.type.syntax } : [];
    });
  });
  return afterJoins(placed).flatMap(({ place, joins: _, syntax, ...claim }) =>
    claimablesOf(place, claim.team, claim.source.isFiles, syntax).map((one) => ({ ...claim, ...one })),
  );
}

/** An open task opens only the tables that it names in so many words. */
function claimablesOf(
  { table, tables = [], query }: Place,
  team: Claim['team'],
  isFiles: boolean,
  syntax?: Syntax,
): Claimable[] {
  const isExcluded = excluderOf(tables, [], !isFiles);
  const named = [table ?? [], namesAmong(tables).filter((one) => !isExcluded(one))].flat();
  const reads = named.map((one) => ({ table: one }));
  if (!team) return reads;
  if (!query) return patternsAmong(tables).length ? [...reads, { tables }] : reads;
  const drawnOn = isFiles ? filesReadBy(query) : tablesReadBy(query, syntax).map(nameOfParts);
  return [{ query }, ...distinct(drawnOn.filter(Boolean)).map((one) => ({ table: one, isIndirect: true }))];
}
