import { excluderOf, namesAmong, patternsAmong } from '../../../definitions/bind/table-patterns.js';
import type { Claim, Claimed } from '../../../definitions/fence/claim.js';
import { ListedTables } from '../../../definitions/fence/listed-tables.js';
import { nameOfParts } from '../../../sql/dialect.js';
import type { Syntax } from '../../../sql/lexer.js';
import { filesReadBy, tablesReadBy } from '../../../sql/tables-read.js';
import { distinct, groupBy } from '../../../support/collections.js';
import { successorOf } from './accounts.js';
import { afterJoins } from './after-joins.js';
import { endOf, isFolder, joinsOn } from './routes.js';
import type { SourceAddresses, Standing } from './source-addresses.js';
import type { Place, PlacedTenure } from './tenures.js';

type Claimable = Pick<Claim, 'table' | 'isIndirect' | 'tables' | 'query'>;

export function claimsOf(record: PlacedTenure[], addresses: SourceAddresses, sources: Claimed['sources']): Claim[] {
  const began = new Map<string, number>();
  const keyOf = ({ task, place }: PlacedTenure): string =>
    JSON.stringify([task, place.table, place.tables, place.query]);
  for (const tenure of record) began.set(keyOf(tenure), Math.min(tenure.from, began.get(keyOf(tenure)) ?? Infinity));

  const placed = [...groupBy(record, ({ place }) => place.source)].flatMap(([name, tenures]) =>
    [...addresses.standingFor(name), ...addresses.pastOf(name)].flatMap((standing) => {
      const { route, until, isUndone } = standing;
      const seat = seatOf(name, standing, sources);
      if (!seat) return [];
      return cutAt(until, tenures).map((tenure) => {
        const joins = joinsOn(route, Number(began.get(keyOf(tenure))));
        return { ...tenure, ...seat, joins, isUndone, syntax: standing.source?.type.syntax };
      });
    }),
  );
  return afterJoins(placed).flatMap(({ place, isUndone: _, syntax, ...claim }) =>
    claimablesOf(place, claim.team, claim.source.isFiles, syntax).map((one) => ({ ...claim, ...one })),
  );
}

const cutAt = (end: number | undefined, tenures: PlacedTenure[]): PlacedTenure[] =>
  end === undefined
    ? tenures
    : tenures.flatMap((tenure) => (tenure.from < end ? { ...tenure, until: Math.min(tenure.until ?? end, end) } : []));

/** A folder that no source leads to may lie inside one that some source does. */
function seatOf(
  name: string,
  { source: carrier, route, until }: Standing,
  sources: Claimed['sources'],
): Pick<Claim, 'source' | 'former'> | undefined {
  const [own, source, address] = [sources.get(name), carrier && sources.get(carrier.name), endOf(route)];
  if (!carrier)
    return isFolder(address) ? { source: { name, isFiles: true, address, tables: new ListedTables() } } : undefined;
  if (!source) return undefined;
  if (!own || own.isFiles || source.isFiles || (own === source && !until)) return { source };
  const former = own.tables.before(until);
  const here = [source, ...sources.values()].filter((one) => one.address === source.address);
  const successor = successorOf(own, here, until);
  // Another account may list other tables, or find another by the same name.
  return successor ? { source: successor, former } : { source: { ...source, tables: former, isGone: true } };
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
