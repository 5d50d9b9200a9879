import type { Account, KnownSource } from '../../../definitions/fence/claim.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { digestOf } from '../../../support/digest.js';
import { withoutCredentials } from '../../../support/secrets.js';

/** What decides which tables a source lists on a server, and how it names them. That of ODBC is part of its address. */
export function accountOf({ options }: SourceDefinition): string {
  const { url = '' }: Partial<Record<string, string>> = { ...(options as object) };
  if (!URL.canParse(url)) return '';
  const { username, pathname, search } = new URL(url);
  return digestOf([username, pathname, withoutCredentials(search)]);
}

export const endedAt = (moment: number, accounts: Account[]): Account[] =>
  accounts.map(({ lastAt = moment, ...account }) => ({ ...account, lastAt }));

const isInUse = (digest: string, accounts: Account[]): boolean =>
  accounts.some((account) => account.digest === digest && account.lastAt === undefined);

export const withAccount = (accounts: Account[], digest: string, now: number): Account[] =>
  isInUse(digest, accounts) ? accounts : [...endedAt(now - 1, accounts), { digest, since: now }];

/**
 * The accounts that a new name takes over from the sources that go as it comes: those of the one that had its own
 * account, or of all if neither they nor its `peers` at that address had it.
 */
export function inheritedBy(digest: string, going: Account[][], peers: Account[][], now: number): Account[] {
  const has = (accounts: Account[]): boolean => isInUse(digest, accounts);
  return endedAt(now, ([...going, ...peers].some(has) ? going.filter(has) : going).flat());
}

/**
 * Which of some sources has gone on with the account of `former`, which left at that moment or has gone: the one that
 * got it just then, or else the first to have had it since. So it stays the same when accounts change later.
 */
export function successorOf(former: KnownSource, sources: KnownSource[], leftAt = Infinity): KnownSource | undefined {
  const { digest, lastAt = Infinity } = former.accounts?.findLast(({ since }) => since < leftAt) ?? {};
  const end = Math.min(leftAt, lastAt + 1);
  const holders = sources.flatMap((source) =>
    (source.accounts ?? [])
      .filter((account) => !source.isGone && account.digest === digest && (account.lastAt ?? Infinity) >= end)
      .map(({ since }) => ({ source, rank: since === end ? 0 : Math.max(since, end) })),
  );
  return holders.sort((a, b) => a.rank - b.rank)[0]?.source;
}
