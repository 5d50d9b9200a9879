import { patternsAmong } from '../../../definitions/bind/table-patterns.js';
import type { Lister } from '../../../definitions/bind/tables.js';
import type { Config } from '../../../definitions/config.js';
import type { Account, KnownSource } from '../../../definitions/fence/claim.js';
import { ListedTables, type RememberedTable } from '../../../definitions/fence/listed-tables.js';
import { rootOf } from '../../../sources/files/storage/remote/same-place.js';
import type { ListedTable } from '../../../sources/source.js';
import { attempt } from '../../../support/errors.js';
import { accountOf, endedAt, inheritedBy, successorOf, withAccount } from './accounts.js';
import type { SourceAddresses } from './source-addresses.js';

/** What a source has told a load. */
interface Survey {
  root?: string;
  account?: string;
  listed?: ListedTable[];
}

export type Surveys = ReadonlyMap<string, Survey>;

export interface RememberedSource {
  tables: RememberedTable[];
  listedAt: number;
  accounts?: Account[];
}

/** Which table a name means depends on the account, so each database is asked. A folder is, if a pattern may keep its files. */
export async function surveySources({ sources, entries }: Config, list: Lister): Promise<Surveys> {
  const swept = entries.flatMap(({ options }) =>
    options.owner && patternsAmong(options.tables ?? []).length ? options.source : [],
  );
  const surveys = [...sources].map(async ([name, source]): Promise<[string, Survey]> => {
    const { type, options, baseDir } = source;
    const answer = type.schemes || swept.includes(name) ? await attempt(() => list(name)) : undefined;
    const root = type.schemes ? undefined : await rootOf(options, baseDir);
    return [name, { root, account: accountOf(source), listed: answer?.ok ? answer.value : undefined }];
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
  const gone = [...before].flatMap(([name, { accounts }]) => (accounts && !surveys.has(name) ? name : []));
  const accountsOf = (name: string): Account[] => before.get(name)?.accounts ?? [];
  const accountsAt = (address: string): Account[][] =>
    [...surveys.keys()].filter((name) => addresses.of(name) === address).map(accountsOf);
  const going = gone.map(accountsOf).filter((accounts) => accounts.some(({ lastAt }) => lastAt === undefined));
  function databaseOf(name: string): KnownSource {
    const { tables, listedAt, accounts } = before.get(name) ?? {};
    return { name, isFiles: false, address: addresses.of(name), tables: new ListedTables(tables, listedAt), accounts };
  }
  const present = [...surveys].map(([name, { root, account = '', listed }]): KnownSource => {
    if (root) return { name, isFiles: true, address: root, tables: new ListedTables() };
    const last = databaseOf(name);
    const accounts = last.accounts ?? inheritedBy(account, going, accountsAt(last.address), now);
    const tables = listed ? last.tables.updated(listed, now) : last.tables;
    return { ...last, tables, accounts: withAccount(accounts, account, now) };
  });
  const former = gone.map((name) => ({
    ...databaseOf(name),
    accounts: endedAt(now - 1, accountsOf(name)),
    isGone: true,
  }));
  return new Map([...former, ...present].map((source) => [source.name, source]));
}

/** What a name lists at this load. For one that has gone, that is what its account lists under another. */
export function listedBy(
  name: string,
  surveys: Surveys,
  addresses: SourceAddresses,
  sources: ReadonlyMap<string, KnownSource>,
): ListedTable[] | undefined {
  const own = sources.get(name);
  const heirs = addresses.standingFor(name).flatMap(({ source }) => (source && sources.get(source.name)) ?? []);
  return surveys.get((own?.isGone && successorOf(own, heirs)?.name) || name)?.listed;
}

export const toRemember = ({ tables, accounts }: KnownSource): RememberedSource => ({
  tables: tables.all,
  listedAt: tables.listedAt,
  accounts,
});
