import { realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';
import { codeOf, UserError } from '../../../support/errors.js';
import { didYouMean } from '../../../support/wording.js';
import { NotArrived } from '../../faults.js';
import type { DataFile, FolderValue } from '../formats/format.js';
import { EXTENSIONS, familyOf } from '../formats/formats.js';
import type { ReadOptions } from '../read-options.js';
import { filesUnder, requireOneFormat } from './folder.js';
import { newest, newestPartition } from './latest.js';
import { filesMatching, isGlob } from './matches.js';
import { partitionsIn } from './partitions.js';

// Office keeps a lock file beside each open workbook.
const isData = (name: string): boolean => !basename(name).startsWith('~$') && !/\.(ya?ml|schema\.json)$/i.test(name);
const naturally = new Intl.Collator('en', { numeric: true }).compare;

export async function dataFilesIn(folder: string, depth = 3): Promise<string[]> {
  const patterns = [`**/*.{${EXTENSIONS.join(',')}}`, `**/*.{${EXTENSIONS.join(',')}}.gz`];
  const names = await glob(patterns, {
    cwd: folder,
    deep: depth,
    caseSensitiveMatch: false,
    ignore: ['**/node_modules/**'],
  });
  return names.filter(isData).sort(naturally);
}

/** A source's folder often holds the config and `.env` too. */
export function requireInside(folder: string, name: string): void {
  const path = relative(folder, resolve(folder, name));
  if (isAbsolute(path) || /(^|[/\\{,])\./.test(path) || /\.ya?ml$/i.test(path)) {
    throw new UserError(
      `Only data files in the source's own folder can be read, and "${name}" is not one. Check the source's "path".`,
    );
  }
}

export async function isFolder(folder: string, name: string): Promise<boolean> {
  return !!(await stat(resolve(folder, name)).catch(() => undefined))?.isDirectory();
}

/** The files that `pattern` stands for: one by its name, the matches of a glob, or the parts in a folder. */
export async function findFiles(folder: string, pattern: string, { pick }: ReadOptions): Promise<DataFile[]> {
  requireInside(folder, pattern);
  const files = (await namesOf(folder, pattern)).map((found): DataFile => {
    const name = relative(folder, resolve(folder, found));
    return { path: resolve(folder, found), name, partitions: partitionsOf(name, pattern) };
  });
  await Promise.all(files.map((file) => requireReachable(folder, file)));
  if (pick !== 'latest') return files;
  return (await isFolder(folder, pattern)) ? newestPartition(files) : [await newest(files)];
}

async function namesOf(folder: string, pattern: string): Promise<string[]> {
  const path = resolve(folder, pattern);
  const found = await stat(path).catch(() => undefined);
  if (found?.isFile()) return [pattern];
  if (found?.isDirectory()) {
    await requireReachable(folder, { path, name: pattern });
    const names = (await filesUnder(path, pattern)).filter(isData).sort(naturally);
    if (!names.length) throw new NotArrived(`The folder "${pattern}" in ${folder} holds no data files.`);
    requireOneFormat(names, pattern);
    return names;
  }
  const matches = isGlob(pattern) ? await filesMatching(folder, relative(folder, path).replaceAll(sep, '/')) : [];
  const names = matches.filter(isData).sort(naturally);
  if (names.length) return names;
  const others = await dataFilesIn(folder, 2);
  const mend =
    others.length && !isGlob(pattern) ? didYouMean(pattern, others) : 'Check "table", and the source\'s "path".';
  throw new NotArrived(`No file ${isGlob(pattern) ? 'matches' : 'is named'} "${pattern}" in ${folder}. ${mend}`);
}

async function requireReachable(folder: string, { path, name }: DataFile): Promise<void> {
  requireInside(folder, name);
  // A file that has gone since it was listed leads nowhere.
  const target = await realpath(path).catch((error: unknown) =>
    codeOf(error) === 'ENOENT' ? path : Promise.reject(error),
  );
  if (relative(folder, target).split(sep)[0] === '..')
    throw new UserError(
      `${name} is a link that leads out of the source's folder. Give that place a source of its own.`,
    );
}

/** A folder that the pattern spells out is the same for every row, and is a column only of Parquet, as in DuckDB. */
function partitionsOf(name: string, pattern: string): FolderValue[] {
  const spelledOut = familyOf(name) === 'parquet' ? [] : pattern.split('/');
  const folders = name.split(sep).slice(0, -1);
  return partitionsIn(folders.filter((step) => !spelledOut.includes(step)));
}
