import { posix } from 'node:path';
import { Mutex } from 'async-mutex';
import type { Stats } from 'ssh2';
import { codeOf, messageOf, UserError } from '../../../../../support/errors.js';
import { HOUR } from '../../../../../support/time.js';
import { Denied } from '../../../../faults.js';
import { FileChanged, type Version } from '../../storage.js';
import { addressInWords, startOf, type SftpAddress } from '../address.js';
import type { StorageOptions } from '../options.js';
import { Unusable, type Copy, type FileServer, type RemoteEntry } from '../server.js';
import type { Connection } from './connection.js';
import { signIn } from './sign-in.js';
import { downloadWhole, listFolder, STATUS, uploadWhole, versionOf } from './transfer.js';

/** A path that leads nowhere, such as a link to nothing. */
class NoSuchFile extends UserError {}

/** SFTP has one status for most faults, such as a full disk. */
class Refused extends UserError {}

const orElse =
  <T>(value: T) =>
  (error: unknown): Promise<T> =>
    error instanceof NoSuchFile ? Promise.resolve(value) : Promise.reject(error);

/** Pipes and devices are neither files nor folders. */
const entryOf = (path: string, stats: Stats): RemoteEntry | undefined =>
  stats.isDirectory() ? { path } : stats.isFile() || !stats.mode ? { path, version: versionOf(stats) } : undefined;

/** An account on an SFTP server. It keeps one connection, and makes another when that has broken. */
export class SftpAccount implements FileServer {
  readonly origin = 'sftp:';
  readonly isAtomic = false;
  /** SFTP does not tell the time. */
  readonly lag = HOUR;
  private readonly connecting = new Mutex();
  private connection?: Connection;

  constructor(
    private readonly address: SftpAddress,
    private readonly options: StorageOptions,
    private readonly baseDir: string,
  ) {}

  async enter(folder: string, signal: AbortSignal): Promise<string> {
    const found = await this.stat(folder || '.', signal).catch((error: unknown) =>
      Promise.reject(error instanceof Denied ? new Unusable(error.message) : error),
    );
    if (found && !found.version) return this.realPath(folder || '.', signal);
    const mend = found
      ? `Set "path" to ${this.inWords(posix.dirname(folder))}, and name the file in "table".`
      : 'Check "path". A folder under the account\'s home starts with /~/.';
    throw new Unusable(`${this.inWords(folder)} is not a folder. ${mend}`);
  }

  stat(path: string, signal: AbortSignal): Promise<RemoteEntry | undefined> {
    // The server would end the session over it.
    if (path.includes('\0')) return Promise.resolve(undefined);
    return this.doing('read', path, signal, async (connection) =>
      entryOf(path, await connection.call<Stats>((sftp, done) => sftp.stat(path, done), signal)),
    ).catch((error: unknown) =>
      // A pattern need not be a name that a file could have, and each server has its own way to say so.
      /[*?]/.test(path) && error instanceof Refused ? undefined : orElse(undefined)(error),
    );
  }

  realPath(path: string, signal: AbortSignal): Promise<string> {
    return this.doing('read', path, signal, (connection) =>
      connection.call<string>((sftp, done) => sftp.realpath(path, done), signal),
    ).catch(orElse(path));
  }

  async children(folder: string, prefix: string, enough: number, signal: AbortSignal): Promise<RemoteEntry[]> {
    const all = await this.doing('list', folder, signal, (connection) =>
      listFolder(connection, folder, enough, signal),
    ).catch(orElse([]));
    const wanted = all.filter(({ filename }) => filename.startsWith(prefix) && !filename.includes('/'));
    const entries = wanted.map(async ({ filename, attrs }) => {
      const path = startOf(folder) + filename;
      if (!attrs.isSymbolicLink()) return entryOf(path, attrs);
      const target = await this.stat(path, signal);
      return target && { ...target, isLink: true };
    });
    return (await Promise.all(entries)).flatMap((entry) => entry ?? []);
  }

  download(path: string, version: Version, copy: Copy, signal: AbortSignal): Promise<void> {
    return this.doing('read', path, signal, (connection) =>
      downloadWhole(connection, { path, version }, copy, signal),
    ).catch((error: unknown) => Promise.reject(error instanceof NoSuchFile ? new FileChanged(path) : error));
  }

  upload(from: string, path: string, signal: AbortSignal): Promise<void> {
    return this.doing('write', path, signal, (connection) => uploadWhole(connection, from, path, signal));
  }

  close(): void {
    this.connection?.end();
  }

  /** Puts the server's refusals into words. */
  private async doing<T>(
    verb: string,
    path: string,
    signal: AbortSignal,
    work: (connection: Connection) => Promise<T>,
  ): Promise<T> {
    const connection = await this.connecting.runExclusive(async () => {
      signal.throwIfAborted();
      if (!this.connection?.isOpen) this.connection = await signIn(this.address, this.options, this.baseDir, signal);
      return this.connection;
    });
    return work(connection).catch((error: unknown) => {
      const [status, what] = [codeOf(error), `${verb} ${this.inWords(path)}`];
      if (signal.aborted || !/^\d+$/.test(status)) throw error;
      if (status === STATUS.denied) throw new Denied(`Assay may not ${what}. Check its permissions.`);
      const Fault = status === STATUS.noSuchFile ? NoSuchFile : Refused;
      throw new Fault(`Assay could not ${what}. The server said: ${messageOf(error)}.`);
    });
  }

  private inWords(path: string): string {
    return addressInWords({ ...this.address, path });
  }
}
