import { realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';
import { NotArrived } from '../faults.js';
import type { DataFile } from './format.js';
import { EXTENSIONS } from './formats.js';
import type { ReadOptions } from './read-options.js';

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

export async function findFiles(folder: string, pattern: string, { pick }: ReadOptions): Promise<DataFile[]> {
  requireInside(folder, pattern);
  const isFile = (await stat(resolve(folder, pattern)).catch(() => undefined))?.isFile();
  const isGlob = !isFile && isDynamicPattern(pattern);
  const names = isFile
    ? [pattern]
    : isGlob
      ? (await glob(pattern, { cwd: folder })).filter(isData).sort(naturally)
      : [];
  if (!names.length) {
    const others = await dataFilesIn(folder, 2);
    const mend = others.length && !isGlob ? didYouMean(pattern, others) : 'Check "table", and the source\'s "path".';
    throw new NotArrived(`No file ${isGlob ? 'matches' : 'is named'} "${pattern}" in ${folder}. ${mend}`);
  }
  const files = names.map((name) => ({ path: resolve(folder, name), name: relative(folder, resolve(folder, name)) }));
  for (const file of files) {
    requireInside(folder, file.name);
    if (relative(folder, await realpath(file.path)).startsWith(`..${sep}`)) {
      throw new UserError(
        `${file.name} is a link that leads out of the source's folder. Give that place a source of its own.`,
      );
    }
  }
  return pick === 'latest' ? [await newest(files)] : files;
}

/** A date in the name outranks the time of the last change, which copying resets. */
async function newest(files: DataFile[]): Promise<DataFile> {
  const ranked = await Promise.all(
    files.map(async (file) => ({
      file,
      dated: /(?<!\d)((?:19|20)\d\d)[-_/.]?(0[1-9]|1[0-2])[-_/.]?([0-3]\d)(?:[-_T]?(\d\d)[-_:]?(\d\d))?/
        .exec(file.name)
        ?.slice(1)
        .join(''),
      changed: (await stat(file.path)).mtimeMs,
    })),
  );
  const allDated = ranked.every(({ dated }) => dated);
  ranked.sort((a, b) => (allDated ? (a.dated ?? '').localeCompare(b.dated ?? '') : 0) || a.changed - b.changed);
  return ranked.at(-1)?.file as DataFile;
}
