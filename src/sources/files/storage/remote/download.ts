import { open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { codeOf, UserError } from '../../../../support/errors.js';
import type { Version } from '../storage.js';
import { withRetries } from './retries.js';
import type { Copy, FileServer } from './server.js';

class CopyOnDisk implements Copy {
  size = 0;
  tag?: string;

  constructor(private readonly file: FileHandle) {}

  async append(bytes: Uint8Array): Promise<void> {
    await this.file.appendFile(bytes).catch((error: unknown) => {
      throw /^(ENOSPC|EDQUOT)$/.test(codeOf(error))
        ? new UserError(`There is no room for a download in ${tmpdir()}. Make some, or set TMPDIR.`)
        : error;
    });
    this.size += bytes.length;
  }

  async clear(): Promise<void> {
    await this.file.truncate(0);
    [this.size, this.tag] = [0, undefined];
  }
}

/** Leaves all of one version of the file at `to`, or nothing. */
export async function download(
  server: FileServer,
  { path, version }: { path: string; version: Version },
  to: string,
  signal: AbortSignal,
): Promise<void> {
  const file = await open(to, 'ax', 0o600);
  const copy = new CopyOnDisk(file);
  try {
    await withRetries(
      () => server.download(path, version, copy, signal),
      signal,
      () => copy.size,
    ).finally(() => file.close());
  } catch (error) {
    await rm(to, { force: true });
    throw error;
  }
}
