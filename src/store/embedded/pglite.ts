import fs from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { SCHEMA } from '../schema.js';
import { isBlank } from './folder.js';

interface FileSystemInternals {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

const startParams = (...settings: string[]): string[] => [
  // The defaults turn fsync off with -F, and would let the log grow to a gigabyte.
  ...PGlite.defaultStartParams
    .filter((parameter) => parameter !== '-F')
    .map((parameter) => parameter.replace('search_path=public', `search_path=${SCHEMA}`)),
  ...['max_wal_size=64MB', 'min_wal_size=32MB', 'work_mem=32MB', ...settings].flatMap((setting) => ['-c', setting]),
];

/** Opens a database that need not survive a crash. */
export function openThrowaway(path: string): Promise<PGlite> {
  return PGlite.create(path, { startParams: startParams('fsync=off', 'synchronous_commit=off') });
}

/** Opens the embedded database so that a commit is on disk when it returns. The caller holds the folder's lock. */
export async function openPglite(path: string): Promise<PGlite> {
  if (isBlank(path)) await create(path);
  const database = await PGlite.create(path, { startParams: startParams('fsync=on', 'wal_sync_method=fsync') });
  // PGlite's file system has no fsync. This reaches into its internals, so the version is pinned and a test watches it.
  (database.Module as unknown as FileSystemInternals).NODEFS.stream_ops.fsync = ({ nfd }) => {
    if (nfd !== undefined) fs.fsyncSync(nfd);
    return 0;
  };
  return database;
}

/** Built under another name, so that a crash leaves no half-made database behind. */
async function create(path: string): Promise<void> {
  const draft = `${path}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  const files = fs.readdirSync(draft, { recursive: true, encoding: 'utf8' }).map((name) => join(draft, name));
  for (const file of files.filter((name) => fs.statSync(name).isFile())) {
    const descriptor = fs.openSync(file, 'r+');
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
  }
  fs.renameSync(draft, path);
}
