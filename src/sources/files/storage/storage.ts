import { DataChanged } from '../../faults.js';
import type { DataFile } from '../formats/format.js';

/** One state of a file. */
export interface Version {
  /** Changes whenever the file does. */
  tag: string;
  size: number;
  /** When it was last written, by the clock of its storage. */
  changed: number;
}

export interface Entry {
  /** From the source's folder, with `/` between the steps. */
  name: string;
  isFolder: boolean;
  /** A listing has it only where that costs nothing. */
  version?: Version;
}

export type StoredFile = Omit<DataFile, 'path'> & { version: Version };

export interface Search {
  /** The folder to start from, by its very name. */
  within?: string;
  /** Each step is a name, or has one `*`. The last may be `**`, for all below. No wildcard matches a leading dot. */
  pattern: string;
  /** Whether folders that match a pattern without `**` are wanted too. */
  withFolders?: boolean;
  /** The name of folders that need not be entered. */
  skip?: string;
  /** Present in a look for names to offer: how many folders deep it goes. It passes over what cannot be read. */
  depth?: number;
  /** Present where some of a folder's names will do: a server is asked for no more once it has given this many. */
  enough?: number;
}

/** Where a source's files lie. */
export interface Storage {
  /** For messages. */
  readonly place: string;
  /** What the real path of everything in the source's folder starts with. */
  readonly root: string;
  /** Whether files are read where they lie. Otherwise `fetch` makes a copy, which cannot change. */
  readonly isLocal: boolean;
  /** How far its clock may be behind this one. */
  readonly lag: number;
  /** The name for a path as a user has written it. One that leads out of the folder is absolute, or starts with `..`. */
  nameOf(path: string): string;
  stat(name: string): Promise<Entry | undefined>;
  list(search: Search): Promise<Entry[]>;
  /** Where a name leads, past any links. */
  realPath(name: string): Promise<string>;
  /** Whether the file must be whole if it can be read at all, so that its writer need not be waited for. */
  provesWhole(file: StoredFile): boolean;
  /** A path on this machine to the file's bytes. */
  fetch(file: StoredFile): Promise<string>;
  /** What DuckDB's own readers are to be given for a name or glob that stands for these files. */
  pathForSql(pattern: string, files: DataFile[]): Promise<string>;
  close?(): Promise<void>;
}

/** A file changed after it was opened. What was read of it so far may be of two versions. */
export class FileChanged extends DataChanged {
  constructor(name: string) {
    super(`${name} changed while it was being checked. Write it under another name, and rename it when it is whole.`);
  }
}

export const leadsOut = (name: string): string =>
  `${name} is a link that leads out of the source's folder. Give that place a source of its own.`;
