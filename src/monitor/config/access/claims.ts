import { excluderOf, namesAmong, patternsAmong } from '../../../definitions/bind/table-patterns.js';
import type { Claim, Claimed } from '../../../definitions/fence/claim.js';
import { nameOfParts } from '../../../sql/dialect.js';
import type { Syntax } from '../../../sql/lexer.js';
import { filesReadBy, tablesReadBy } from '../../../sql/tables-read.js';
import { distinct } from '../../../support/collections.js';
import { afterJoins } from './after-joins.js';
import type { SourceAddresses } from './source-addresses.js';
import type { PlacedTenure } from './tenures.js';

type Claimable = Pick<Claim, 'table' | 'isIndirect' | 'tables' | 'query'>;

export function claimsOf(record: PlacedTenure[], addresses: SourceAddresses, sources: Claimed['sources']): Claim[] {
  return afterJoins(record).flatMap((placed) => {
    const { place, ...tenure } = placed;
    const standing = addresses.standingFor(place.source);
    return distinct([place.source, ...standing.map(({ name }) => name)])
      .flatMap((name) => sources.get(name) ?? [])
      .flatMap((source) =>
        claimablesOf(placed, source.isFiles, standing[0]?.type.syntax).map((one) => ({ ...tenure, source, ...one })),
      );
  });
}

/** An open task opens only the tables that it names in so many words. */
function claimablesOf(
  { place: { table, tables = [], query }, team }: PlacedTenure,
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
