import { setMaxListeners } from 'node:events';
import { copyFile, link, mkdir } from 'node:fs/promises';
import { dirname, join, posix, sep } from 'node:path';
import { Semaphore } from 'async-mutex';
import { cached } from '../../../../support/collections.js';
import { UserError } from '../../../../support/errors.js';
import { spanInWords } from '../../../../support/time.js';
import { NoAnswer, Unreachable } from '../../../faults.js';
import type { SourceSettings } from '../../../source.js';
import type { DataFile } from '../../formats/format.js';
import { FileChanged, type Entry, type Search, type Storage, type StoredFile } from '../storage.js';
import { addressInWords, addressOf, startOf, type Address } from './address.js';
import { serverAt } from './connect.js';
import { download } from './download.js';
import type { StorageOptions } from './options.js';
import { withRetries } from './retries.js';
import { Unusable, type FileServer, type RemoteEntry } from './server.js';
import { Walk, type Ask } from './walk.js';

const CALLS_AT_ONCE = 16;
const DOWNLOADS_AT_ONCE = 4;

/** A folder on a server. Its files are downloaded to a run's private folder, under names of Assay's own. */
export class RemoteStorage implements Storage {
  readonly isLocal = false;
  /** What the server's paths in the folder start with. */
  private start = '';
  private copyCount = 0;
  private readonly downloads = new Map<string, Promise<string>>();
  private readonly callSlots = new Semaphore(CALLS_AT_ONCE);
  private readonly downloadSlots = new Semaphore(DOWNLOADS_AT_ONCE);
  private readonly closing = new AbortController();

  private constructor(
    readonly place: string,
    private readonly server: FileServer,
    private readonly settings: SourceSettings,
    private readonly pathFor: (name: string) => string,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  static async open(
    options: StorageOptions,
    settings: SourceSettings,
    pathFor: (name: string) => string,
  ): Promise<RemoteStorage> {
    const address = addressOf(options.path) as Address;
    const server = await serverAt(address, options, settings.baseDir);
    const storage = new RemoteStorage(addressInWords(address), server, settings, pathFor);
    try {
      storage.start = startOf(await storage.ask((_, signal) => server.enter(address.path, signal)));
      return storage;
    } catch (error) {
      await storage.close();
      throw error;
    }
  }

  get root(): string {
    return this.server.origin + this.start;
  }

  get lag(): number {
    return this.server.lag;
  }

  nameOf(path: string): string {
    return posix.normalize(path).replace(/^\.\/?$|(?<=.)\/$/, '');
  }

  async stat(name: string): Promise<Entry | undefined> {
    if (!name) return { name, isFolder: true };
    const found = await this.ask((server, signal) => server.stat(this.start + name, signal));
    return found && this.entryOf(found);
  }

  async list(search: Search): Promise<Entry[]> {
    const found = await this.limited((signal) => new Walk(this.asker(signal), this.start, search).entries());
    return found.map((entry) => this.entryOf(entry));
  }

  async realPath(name: string): Promise<string> {
    return this.server.origin + (await this.ask((server, signal) => server.realPath(this.start + name, signal)));
  }

  provesWhole(): boolean {
    return this.server.isAtomic;
  }

  fetch(file: StoredFile): Promise<string> {
    return cached(this.downloads, JSON.stringify([file.name, file.version.tag]), () =>
      this.downloadSlots.runExclusive(() => this.download(file)),
    );
  }

  /** These readers go by names too, for formats and for partitions, so they get a folder that has just these files. */
  async pathForSql(pattern: string, files: DataFile[]): Promise<string> {
    const folder = this.pathFor(`sql-${++this.copyCount}`);
    for (const { name, path } of files) {
      const own = join(folder, name);
      if (!own.startsWith(folder + sep)) throw new UserError(`SQL cannot read ${name} by its path.`);
      await mkdir(dirname(own), { recursive: true, mode: 0o700 });
      await link(path, own).catch(() => copyFile(path, own));
    }
    return join(folder, this.nameOf(pattern));
  }

  /** Returns once nothing more is written to the run's folder. */
  async close(): Promise<void> {
    this.closing.abort(new Error('The source has been closed'));
    this.server.close();
    await Promise.allSettled(this.downloads.values());
  }

  private async download({ name, version }: StoredFile): Promise<string> {
    // Readers tell a packed file by its path.
    const to = this.pathFor(`download-${++this.copyCount}${/\.gz$/i.test(name) ? '.gz' : ''}`);
    const overdue = (span: string): Error =>
      new NoAnswer(`The download of ${name} was stopped after ${span}. Check the network, or raise "timeout".`);
    try {
      await this.limited((signal) => download(this.server, { path: this.start + name, version }, to, signal), overdue);
      return to;
    } catch (error) {
      throw error instanceof FileChanged ? new FileChanged(name) : error;
    }
  }

  private entryOf({ path, version }: RemoteEntry): Entry {
    return { name: path.slice(this.start.length), isFolder: !version, version };
  }

  private readonly ask: Ask = (call) =>
    this.callSlots.runExclusive(() => this.limited((signal) => withRetries(() => call(this.server, signal), signal)));

  /** For the calls of one search, which share a time limit. */
  private asker(signal: AbortSignal): Ask {
    return (call) => this.callSlots.runExclusive(() => withRetries(() => call(this.server, signal), signal));
  }

  /** Aborts `work` when its time is up, the run is stopped or the source is closed. */
  private async limited<T>(
    work: (signal: AbortSignal) => Promise<T>,
    overdue = (span: string): Error =>
      new Unusable(`${this.place} had not answered after ${span}. Check the server, or raise "timeout".`, true),
  ): Promise<T> {
    const { name, timeout } = this.settings;
    const outer = [this.settings.signal, this.closing.signal];
    for (const signal of outer) signal.throwIfAborted();
    const own = new AbortController();
    setMaxListeners(0, own.signal);
    const pass = ({ target }: Event): void => own.abort((target as AbortSignal).reason);
    for (const signal of outer) signal.addEventListener('abort', pass);
    const timer = setTimeout(() => own.abort(overdue(spanInWords(timeout))), timeout);
    try {
      return await work(own.signal);
    } catch (error) {
      // A search that has failed in one folder need not go on in the others.
      own.abort(error);
      throw error instanceof Unusable ? new Unreachable(name, error.message, error.isTransient) : error;
    } finally {
      clearTimeout(timer);
      for (const signal of outer) signal.removeEventListener('abort', pass);
    }
  }
}
