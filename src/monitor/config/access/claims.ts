import { excluderOf, inclusionsOf, isPattern, matcherOf } from '../../../definitions/bind/table-patterns.js';
import type { Claim } from '../../../definitions/fence/claim.js';
import { filesNamedIn } from '../../../definitions/fence/files-named.js';
import type { ListedTable } from '../../../sources/source.js';
import { tablesReadBy } from '../../../sql/tables-read.js';
import { distinct } from '../../../support/collections.js';
import type { SourceAddresses } from './source-addresses.js';
import type { PlacedTenure } from './tenures.js';

type Read = Pick<Claim, 'table' | 'isIndirect' | 'tables' | 'matches' | 'query'>;

export function claimsOf(record: PlacedTenure[], addresses: SourceAddresses): Claim[] {
  return record.flatMap((placed) => {
    const { place, listing: _, ...tenure } = placed;
    return addresses.standingFor(place.source).flatMap(({ name: source, type }) => {
      const [sources, isFiles] = [addresses.namesOf(source), !type.schemes];
      return readsOf(placed, isFiles).map((read) => ({ ...tenure, source, sources, isFiles, ...read }));
    });
  });
}

/** An open task opens only the tables that it names in so many words. */
function readsOf(tenure: PlacedTenure, isFiles: boolean): Read[] {
  const { table, tables = [], query } = tenure.place;
  const isExcluded = excluderOf(tables, [], !isFiles);
  const entries = inclusionsOf(tables);
  const named = [table ?? [], entries.filter((one) => !isPattern(one) && !isExcluded(one))].flat();
  const reads: Read[] = named.map((one) => ({ table: one }));
  if (!tenure.team) return reads;
  if (entries.some(isPattern)) reads.push({ tables, matches: matchesOf(tenure, isFiles) });
  if (!query) return reads;
  const drawnOn = isFiles ? filesNamedIn(query) : tablesReadBy(query).map((parts) => parts.join('.'));
  return [{ query }, ...distinct(drawnOn.filter(Boolean)).map((one) => ({ table: one, isIndirect: true }))];
}

/** A task that does not run has the listing of what it read when it last did. */
function matchesOf({ place: { source, tables = [] }, listing }: PlacedTenure, isFiles: boolean): ListedTable[] {
  if (listing?.source !== source) return [];
  const { spellings = [] } = listing;
  const spelled = new Map(spellings.flatMap((one) => [one.plain, one.qualified].map((name) => [name, one])));
  const patterns = inclusionsOf(tables).filter(isPattern).map(matcherOf);
  const isExcluded = excluderOf(tables, spellings, !isFiles);
  return listing.tables
    .filter((name) => patterns.some((fits) => fits(name)) && !isExcluded(name))
    .map((name) => spelled.get(name) ?? { qualified: name });
}
