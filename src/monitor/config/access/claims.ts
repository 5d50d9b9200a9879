import { excluderOf, inclusionsOf, isPattern } from '../../../definitions/bind/table-patterns.js';
import type { Claim, Claimed } from '../../../definitions/fence/claim.js';
import { filesReadBy, tablesReadBy } from '../../../sql/tables-read.js';
import { distinct } from '../../../support/collections.js';
import type { SourceAddresses } from './source-addresses.js';
import type { PlacedTenure } from './tenures.js';

type Read = Pick<Claim, 'table' | 'isIndirect' | 'tables' | 'query'>;

export function claimsOf(record: PlacedTenure[], addresses: SourceAddresses, sources: Claimed['sources']): Claim[] {
  return record.flatMap(({ place, ...tenure }) =>
    addresses
      .standingFor(place.source)
      .flatMap(({ name }) => sources.get(name) ?? [])
      .flatMap((source) =>
        readsOf({ place, ...tenure }, source.isFiles).map((read) => ({ ...tenure, source, ...read })),
      ),
  );
}

/** An open task opens only the tables that it names in so many words. */
function readsOf({ place: { table, tables = [], query }, team }: PlacedTenure, isFiles: boolean): Read[] {
  const isExcluded = excluderOf(tables, [], !isFiles);
  const entries = inclusionsOf(tables);
  const named = [table ?? [], entries.filter((one) => !isPattern(one) && !isExcluded(one))].flat();
  const reads = named.map((one) => ({ table: one }));
  if (!team) return reads;
  if (!query) return entries.some(isPattern) ? [...reads, { tables }] : reads;
  const drawnOn = isFiles ? filesReadBy(query) : tablesReadBy(query).map((parts) => parts.join('.'));
  return [{ query }, ...distinct(drawnOn.filter(Boolean)).map((one) => ({ table: one, isIndirect: true }))];
}
