import { patternsAmong } from '../../../definitions/bind/table-patterns.js';
import type { Lister } from '../../../definitions/bind/tables.js';
import type { Config } from '../../../definitions/config.js';
import type { KnownSource } from '../../../definitions/fence/claim.js';
import { ListedTables, type RememberedTable } from '../../../definitions/fence/listed-tables.js';
import { rootOf } from '../../../sources/files/storage/remote/same-place.js';
import type { ListedTable } from '../../../sources/source.js';
import { attempt } from '../../../support/errors.js';
import type { SourceAddresses } from './source-addresses.js';

/** What a source has told a load. */
interface Survey {
  root?: string;
  listed?: ListedTable[];
}

export type Surveys = ReadonlyMap<string, Survey>;

export interface RememberedSource {
  tables: RememberedTable[];
  listedAt: number;
}

/** Which table a name means depends on the account, so each database is asked. A folder is, if a pattern may keep its files. */
export async function surveySources({ sources, entries }: Config, list: Lister): Promise<Surveys> {
  const swept = entries.flatMap(({ options }) =>
    options.owner && patternsAmong(options.tables ?? []).length ? options.source : [],
  );
  const surveys = [...sources].map(async ([name, { type, options, baseDir }]): Promise<[string, Survey]> => {
    const answer = type.schemes || swept.includes(name) ? await attempt(() => list(name)) : undefined;
    const root = type.schemes ? undefined : await rootOf(options, baseDir);
    return [name, { root, listed: answer?.ok ? answer.value : undefined }];
  });
  return new Map(await Promise.all(surveys));
}

/** A database that the config no longer has still tells which tables the names in its claims have meant. */
export function knownSources(
  surveys: Surveys,
  addresses: SourceAddresses,
  remembered: Record<string, RememberedSource>,
  now: number,
): Map<string, KnownSource> {
  const before = new Map(Object.entries(remembered));
  const gone = [...before].flatMap(([name, { tables, listedAt }]): KnownSource | [] =>
    tables.length && !surveys.has(name)
      ? { name, isFiles: false, address: addresses.of(name), tables: new ListedTables(tables, listedAt) }
      : [],
  );
  const present = [...surveys].map(([name, { root, listed }]): KnownSource => {
    const last = new ListedTables(before.get(name)?.tables, before.get(name)?.listedAt);
    if (root) return { name, isFiles: true, address: root, tables: new ListedTables() };
    return {
      name,
      isFiles: false,
      address: addresses.of(name),
      tables: listed ? last.updated(listed, now) : last,
    };
  });
  return new Map([...gone, ...present].map((source) => [source.name, source]));
}

export const toRemember = ({ tables }: KnownSource): RememberedSource => ({
  tables: tables.all,
  listedAt: tables.listedAt,
});
