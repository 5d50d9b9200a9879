import { constants, existsSync, readdirSync, readFileSync } from 'node:fs';
import { cp, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf, UserError } from '../../support/errors.js';
import { spareBytes } from '../disk.js';

/** Of the PostgreSQL in PGlite. No other can open its folders. */
const MAJOR_VERSION = '19';
const DATABASE = 'pg';
const COPY = 'pg.copy';

export const isBlank = (path: string): boolean => !existsSync(path) || !readdirSync(path).length;

/** The database's folder. It throws if what is there is not for this version to open. */
export function databaseIn(dataDir: string): string {
  const path = join(dataDir, DATABASE);
  if (isBlank(path)) return path;
  const file = join(path, 'PG_VERSION');
  const version = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (version === MAJOR_VERSION) return path;
  if (!/^[\d.]+$/.test(version)) throw damaged(path, 'its PG_VERSION file is missing or holds no version');
  throw new UserError(
    `The store in ${path} was made by PostgreSQL ${version}, and this Assay embeds PostgreSQL ${MAJOR_VERSION}. It was left as it is. ` +
      'Run "assay backup FILE" with the version of Assay that made it, move the folder away, and run "assay restore FILE" with this one.',
  );
}

export const damaged = (path: string, cause: string): UserError =>
  new UserError(
    `Cannot open the store in ${path}: ${cause}. Check that this user may write to all of it, and that the disk has room. ` +
      'If it is damaged, move the folder away and run "assay restore FILE" with your latest backup.',
  );

/** PostgreSQL's codes for a file that it may not use, has no room for, or cannot read or write. */
const FILE_FAULTS = /^(42501|53|58|XX)/;

/** Adds the way out to a fault of the files that is met while the store is opened. */
export function explained(dataDir: string, error: unknown): Error {
  if (FILE_FAULTS.test(codeOf(error))) return damaged(join(dataDir, DATABASE), messageOf(error));
  if (!(error as NodeJS.ErrnoException).syscall) return error as Error;
  return new UserError(
    `Cannot open the store in ${dataDir}: ${messageOf(error)}. ` +
      'It must be a folder that this user may write to, even to read it. Mend that, or name another with --data-dir.',
  );
}

/** With as much again to spare, since the store goes on growing meanwhile. */
export async function hasRoomForCopy(dataDir: string): Promise<boolean> {
  const path = join(dataDir, DATABASE);
  let size = 0;
  for (const name of await readdir(path, { recursive: true })) {
    // The database is at work, and its files come and go.
    size += (await stat(join(path, name)).catch(() => undefined))?.size ?? 0;
  }
  return spareBytes(dataDir) > 2 * size;
}

export async function copyDatabase(dataDir: string): Promise<string> {
  const copy = join(dataDir, COPY);
  await cp(join(dataDir, DATABASE), copy, { recursive: true, mode: constants.COPYFILE_FICLONE });
  return copy;
}

export function removeCopy(dataDir: string): Promise<void> {
  return rm(join(dataDir, COPY), { recursive: true, force: true });
}
