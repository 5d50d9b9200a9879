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

export const withAccount = (accounts: Account[], digest: string, since: number): Account[] =>
  accounts.at(-1)?.digest === digest ? accounts : [...accounts, { digest, since }];

/**
 * The accounts that a new name takes over from the sources that have just gone: those of the one that it is a new name
 * for, or of all if its own is one that nobody had.
 */
export function inheritedBy(digest: string, gone: Account[][], all: Account[][]): Account[] {
  const has = (accounts: Account[]): boolean => accounts.at(-1)?.digest === digest;
  return (all.some(has) ? gone.filter(has) : gone).flat();
}

/** Which of some sources goes on with the account that `former` had before that moment, and so sees what it would. */
export function successorOf(former: KnownSource, sources: KnownSource[], until = Infinity): KnownSource | undefined {
  const last = former.accounts?.findLast(({ since }) => since < until);
  return sources.find(({ isGone, accounts }) => !isGone && accounts?.some(({ digest }) => digest === last?.digest));
}
