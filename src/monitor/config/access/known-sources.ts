import type { Lister } from '../../../definitions/bind/tables.js';
import type { Config } from '../../../definitions/config.js';
import type { KnownSource } from '../../../definitions/fence/claim.js';
import { ListedTables, type RememberedTable } from '../../../definitions/fence/listed-tables.js';
import { rootOf } from '../../../sources/files/storage/remote/same-place.js';
import type { ListedTable } from '../../../sources/source.js';
import { attempt } from '../../../support/errors.js';
import type { SourceAddresses } from './source-addresses.js';

/** By source. One that has not answered is left out. */
export type ListedBySource = ReadonlyMap<string, ListedTable[]>;

/** Which table a name means depends on the account, so each database source is asked. */
export async function listDatabases({ sources }: Config, list: Lister): Promise<ListedBySource> {
  const databases = [...sources.values()].filter(({ type }) => type.schemes);
  const answers = await Promise.all(
    databases.map(async ({ name }) => ({ name, ...(await attempt(() => list(name))) })),
  );
  return new Map(answers.flatMap((answer) => (answer.ok ? [[answer.name, answer.value]] : [])));
}

export function knownSources(
  { sources }: Config,
  addresses: SourceAddresses,
  listed: ListedBySource,
  before: ReadonlyMap<string, RememberedTable[]>,
): Map<string, KnownSource> {
  return new Map(
    [...sources].map(([name, { type, options, baseDir }]) => {
      const [isFiles, last, now] = [!type.schemes, new ListedTables(before.get(name)), listed.get(name)];
      const address = isFiles ? rootOf(options, baseDir) : addresses.digestOf(name);
      return [name, { name, isFiles, address, tables: now ? last.updated(now) : last }];
    }),
  );
}
