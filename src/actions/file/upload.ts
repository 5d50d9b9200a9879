import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { createScratchFolder } from '../../sources/duckdb/scratch-folder.js';
import { Denied } from '../../sources/faults.js';
import { addressInWords, type Address } from '../../sources/files/storage/remote/address.js';
import { serverAt } from '../../sources/files/storage/remote/connect.js';
import type { StorageOptions } from '../../sources/files/storage/remote/options.js';
import { withRetries } from '../../sources/files/storage/remote/retries.js';
import { Unusable, type FileServer } from '../../sources/files/storage/remote/server.js';
import { UserError } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';

/** A file on a server, for one attempt to write it. */
export class RemoteFile {
  private constructor(
    private readonly server: FileServer,
    private readonly path: string,
    private readonly signal: AbortSignal,
  ) {}

  static async use<T>(
    address: Address,
    options: StorageOptions,
    { baseDir, signal }: { baseDir: string; signal: AbortSignal },
    work: (file: RemoteFile) => Promise<T>,
  ): Promise<T> {
    // Many pieces are under way at once, and each listens for the abort.
    setMaxListeners(0, signal);
    const server = await serverAt(address, options, baseDir);
    try {
      return await work(new RemoteFile(server, address.path, signal));
    } catch (error) {
      throw error instanceof Unusable
        ? new UserError(`Cannot reach ${addressInWords(address)}: ${error.message}`)
        : error;
    } finally {
      server.close();
    }
  }

  /** Undefined for an account that may write, and not look. */
  exists(): Promise<boolean | undefined> {
    const { server, path, signal } = this;
    return withRetries(() => server.stat(path, signal), signal).then(
      (found) => !!found,
      (error: unknown) => (error instanceof Denied ? undefined : Promise.reject(error)),
    );
  }

  /** All the lines are at hand before any is sent, so a fault in them leaves nothing on the server. */
  async write(lines: AsyncIterable<string>): Promise<void> {
    const { server, path, signal } = this;
    const scratch = createScratchFolder();
    try {
      const draft = join(scratch.path, 'lines');
      await writeAtomically(draft, lines, 0o600);
      await withRetries(() => server.upload(draft, path, signal), signal);
    } finally {
      scratch.remove();
    }
  }
}

/** Nothing can be added to a file on a server so that readers see all or none, so each append is a file of its own. */
export const partOf = (path: string, receipt: string = randomUUID().replaceAll('-', '')): string =>
  path.replace(/\.\w+$/, (extension) => `.${receipt.slice(0, 20)}${extension}`);
