import { isAbsolute, posix } from 'node:path';
import { UserError } from '../../../support/errors.js';
import { isSecretFile } from '../../../support/secrets.js';
import { didYouMean } from '../../../support/wording.js';
import { Denied, NotArrived } from '../../faults.js';
import type { FolderValue } from '../formats/format.js';
import { familyOf } from '../formats/formats.js';
import type { ReadOptions } from '../read-options.js';
import { filesUnder, requireOneFormat } from './folder.js';
import { newest, newestPartition } from './latest.js';
import { filesMatching, isGlob } from './matches.js';
import { partitionsIn } from './partitions.js';
import { leadsOut, type Entry, type Search, type Storage, type StoredFile } from './storage.js';

/** The files of one table. */
export interface Found {
  files: StoredFile[];
  /** Whether they are the parts of a folder. */
  isFolder: boolean;
}

// Office keeps a lock file beside each open workbook.
const isData = ({ name }: Entry): boolean => !/(^|\/)~\$[^/]*$|\.(ya?ml|schema\.json)$/i.test(name);
const { compare } = new Intl.Collator('en', { numeric: true });
const dataAmong = (entries: Entry[]): Entry[] => entries.filter(isData).sort((a, b) => compare(a.name, b.name));

export async function dataFilesIn(storage: Storage, bounds: Partial<Search> = {}): Promise<string[]> {
  const entries = await storage.list({ pattern: '**', depth: 3, skip: 'node_modules', ...bounds });
  const offered = entries.filter(({ name }) => familyOf(name) && !isSecretFile(storage.root + name));
  return dataAmong(offered).map(({ name }) => name);
}

/** A source's folder often holds the config and `.env` too. */
export function requireInside(storage: Storage, path: string): void {
  const name = storage.nameOf(path);
  if (isAbsolute(name) || /(^|[/\\{,])\./.test(name) || /\.ya?ml$/i.test(name)) {
    throw new UserError(
      `Only data files in the source's own folder can be read, and "${path}" is not one. Check the source's "path".`,
    );
  }
}

/** The files that `pattern` stands for: one by its name, the matches of a glob, or the parts in a folder. */
export async function findFiles(storage: Storage, pattern: string, options: ReadOptions): Promise<Found> {
  const found = await findAnyFiles(storage, pattern, options);
  if (!found.files.length) throw await notFound(storage, pattern, found.isFolder);
  return found;
}

/** There may be none. */
export async function findAnyFiles(storage: Storage, pattern: string, { pick }: ReadOptions = {}): Promise<Found> {
  requireInside(storage, pattern);
  const named = await storage.stat(storage.nameOf(pattern));
  const isFolder = !!named?.isFolder;
  const entries = named && !isFolder ? [named] : await entriesOf(storage, pattern, isFolder);
  const versioned = await Promise.all(entries.map(async (entry) => (entry.version ? entry : storage.stat(entry.name))));
  const all = versioned.flatMap((entry): StoredFile | [] =>
    entry?.version ? { name: entry.name, version: entry.version, partitions: partitionsOf(entry.name, pattern) } : [],
  );
  const files = pick !== 'latest' || !all.length ? all : isFolder ? newestPartition(all) : [newest(all)];
  await Promise.all(files.map(({ name }) => requireReachable(storage, name)));
  return { files, isFolder };
}

async function entriesOf(storage: Storage, pattern: string, isFolder: boolean): Promise<Entry[]> {
  const name = storage.nameOf(pattern);
  if (!isFolder) return isGlob(pattern) ? dataAmong(await filesMatching(storage, name)) : [];
  if (name) await requireReachable(storage, name);
  const parts = dataAmong(await filesUnder(storage, name));
  requireOneFormat(
    parts.map((part) => part.name),
    pattern,
  );
  return parts;
}

async function notFound(storage: Storage, pattern: string, isFolder: boolean): Promise<NotArrived> {
  const { place, isLocal } = storage;
  if (isFolder) return new NotArrived(`The folder "${pattern}" in ${place} holds no data files.`);
  const mend = 'Check "table", and the source\'s "path".';
  if (isGlob(pattern)) return new NotArrived(`No file matches "${pattern}" in ${place}. ${mend}`);
  // A late file is looked for many times, so a server is asked only for the start of one folder.
  const beside = { within: storage.nameOf(posix.dirname(pattern)), depth: 0, enough: 1000 };
  const others = await dataFilesIn(storage, isLocal ? { depth: 2 } : beside).catch((error: unknown) =>
    error instanceof Denied ? [] : Promise.reject(error),
  );
  return new NotArrived(
    `No file is named "${pattern}" in ${place}. ${others.length ? didYouMean(pattern, others) : mend}`,
  );
}

async function requireReachable(storage: Storage, name: string): Promise<void> {
  requireInside(storage, name);
  const target = await storage.realPath(name);
  if (!target.startsWith(storage.root) && target !== storage.root.slice(0, -1)) throw new UserError(leadsOut(name));
  if (isSecretFile(target) || isSecretFile(storage.root + name))
    throw new UserError(`${name} holds a secret of the config, and is not data. Move it out of the source's folder.`);
}

/** A folder that the pattern spells out is the same for every row, and is a column only of Parquet, as in DuckDB. */
function partitionsOf(name: string, pattern: string): FolderValue[] {
  const spelledOut = familyOf(name) === 'parquet' ? [] : pattern.split('/');
  const folders = name.split('/').slice(0, -1);
  return partitionsIn(folders.filter((step) => !spelledOut.includes(step)));
}
