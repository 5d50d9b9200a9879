import { readdir, type Dirent } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';
import { codeOf } from '../../../support/errors.js';
import { Denied, Unreachable } from '../../faults.js';
import type { SourceSettings } from '../../source.js';
import { provesItsEnd } from '../formats/formats.js';
import type { Entry, Search, Storage, StoredFile } from './storage.js';

export const unreadable = (name: string): Denied =>
  new Denied(`Assay's user may not read ${name}. Check its permissions.`);

/** A folder of this machine. */
export class LocalStorage implements Storage {
  readonly isLocal = true;
  readonly lag = 0;
  readonly root: string;
  readonly provesWhole = provesItsEnd;

  private constructor(readonly place: string) {
    this.root = join(place, sep);
  }

  static async open(
    folder: string,
    { name, baseDir }: Pick<SourceSettings, 'name' | 'baseDir'>,
  ): Promise<LocalStorage> {
    const path = resolve(baseDir, folder);
    const found = await stat(path).catch(() => undefined);
    if (!found?.isDirectory()) {
      const mend = found ? `Set "path" to ${dirname(path)}, and name the file in "table".` : 'Check "path".';
      throw new Unreachable(name, `${path} is not a folder. ${mend}`, false);
    }
    return new LocalStorage(await realpath(path));
  }

  nameOf(path: string): string {
    return relative(this.place, resolve(this.place, path)).replaceAll(sep, '/');
  }

  async stat(name: string): Promise<Entry | undefined> {
    const found = await stat(resolve(this.place, name)).catch((error: unknown) => {
      if (codeOf(error) === 'EACCES') throw unreadable(name);
      // A pattern need not be a name that a file could have.
      if (!/^(ENOENT|ENOTDIR|ENAMETOOLONG|ELOOP|EINVAL|ERR_INVALID_ARG_VALUE)$/.test(codeOf(error))) throw error;
    });
    if (!found?.isFile()) return found?.isDirectory() ? { name, isFolder: true } : undefined;
    const { ino, size, mtimeMs: changed } = found;
    return { name, isFolder: false, version: { tag: `${ino} ${size} ${changed}`, size, changed } };
  }

  async list({ within = '', pattern, withFolders, skip, depth }: Search): Promise<Entry[]> {
    // The library passes over a folder that it may not read.
    const denied: string[] = [];
    const readNoting = (
      path: string,
      options: { withFileTypes: true },
      done: (error: Error | null, entries: Dirent[]) => void,
    ): void =>
      readdir(path, options, (error, entries) => {
        if (error?.code === 'EACCES') denied.push(path);
        done(error, entries);
      });
    const found = await glob(pattern, {
      cwd: resolve(this.place, within),
      expandDirectories: false,
      onlyFiles: !withFolders,
      deep: depth,
      ignore: skip ? [`**/${skip}/**`] : [],
      fs: { readdir: readNoting as typeof readdir },
    });
    // Below a folder that the table names, that would leave rows out. Elsewhere it may be anyone's.
    const lost = denied.find((path) => within && !/^(lost\+found|_[^=]*)$/.test(basename(path)));
    if (lost) throw unreadable(this.nameOf(lost));
    const start = within && `${within}/`;
    return found.map((path) => ({ name: start + path.replace(/\/$/, ''), isFolder: path.endsWith('/') }));
  }

  realPath(name: string): Promise<string> {
    const path = resolve(this.place, name);
    // A file that has gone since it was listed leads nowhere.
    return realpath(path).catch((error: unknown) => (codeOf(error) === 'ENOENT' ? path : Promise.reject(error)));
  }

  async fetch({ name }: StoredFile): Promise<string> {
    return resolve(this.place, name);
  }

  async pathForSql(pattern: string): Promise<string> {
    return resolve(this.place, pattern);
  }
}
