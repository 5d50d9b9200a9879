import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { SourceOptions } from '../../../source.js';
import { addressInWords, addressOf, startOf } from './address.js';
import type { StorageOptions } from './options.js';
import { fingerprintIn } from './sftp/host-key.js';

const storageOf = (options: SourceOptions): StorageOptions => ({ path: '', ...options });

/**
 * Whether two sources of files may reach the same one, by their options alone. A server has many names, so buckets of
 * one name are taken for the same, and so are SFTP servers with the same host or key.
 */
export function mayShareFiles(one: SourceOptions, other: SourceOptions): boolean {
  const marksOf = (options: SourceOptions): (string | undefined)[] => {
    const { path, hostKey = [] } = storageOf(options);
    const address = addressOf(path);
    if (!address) return ['local'];
    return address.scheme === 's3' ? [`s3 ${address.bucket}`] : [`sftp ${address.host}`, ...hostKey.map(fingerprintIn)];
  };
  return marksOf(one).some((mark) => marksOf(other).includes(mark));
}

export const isOnServer = (options: SourceOptions): boolean => !!addressOf(storageOf(options).path);

/** For a source in a bucket, which has no links: what the real paths of its files start with. */
export function rootInBucket(options: SourceOptions): string | undefined {
  const address = addressOf(storageOf(options).path);
  return address?.scheme === 's3' ? `s3://${address.bucket}/${startOf(address.path)}` : undefined;
}

/** What the paths of a source's files start with, as far as that is known without asking a server. */
export async function rootOf(options: SourceOptions, baseDir: string): Promise<string> {
  const { path } = storageOf(options);
  const address = addressOf(path);
  if (!address) return startOf(await realpath(resolve(baseDir, path)).catch(() => resolve(baseDir, path)));
  // Only a path from where an account starts depends on the account.
  return startOf(
    addressInWords(address.scheme === 'sftp' && address.path.startsWith('/') ? { ...address, user: '' } : address),
  );
}
