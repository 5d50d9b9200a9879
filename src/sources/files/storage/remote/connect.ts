import type { Address } from './address.js';
import type { StorageOptions } from './options.js';
import type { FileServer } from './server.js';

/** Nothing is sent until it is first used. The caller closes it. */
export async function serverAt(address: Address, options: StorageOptions, baseDir: string): Promise<FileServer> {
  if (address.scheme === 's3') return new (await import('./s3/bucket.js')).Bucket(address, options);
  return new (await import('./sftp/account.js')).SftpAccount(address, options, baseDir);
}
