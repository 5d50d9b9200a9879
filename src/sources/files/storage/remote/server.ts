import { UserError } from '../../../../support/errors.js';
import { SECOND } from '../../../../support/time.js';
import type { Version } from '../storage.js';

/** How long a server that owes an answer may say nothing, before its connection counts as broken. */
export const LONGEST_SILENCE = 20 * SECOND;

export interface RemoteEntry {
  /** All of it, as the server knows it. */
  path: string;
  /** A folder has none. */
  version?: Version;
  isLink?: boolean;
}

/** A download, as far as it has got. It outlasts a broken connection. */
export interface Copy {
  readonly size: number;
  /** What the server has called the version that these bytes are of. */
  tag?: string;
  append(bytes: Uint8Array): Promise<void>;
  clear(): Promise<void>;
}

/** A bucket or an SFTP account. Each call tries once, and ends when its signal aborts. */
export interface FileServer {
  /** What sets its real paths apart from those of other storage. */
  readonly origin: string;
  /** Whether a file shows only once it is whole. */
  readonly isAtomic: boolean;
  /** How far its clock may be behind this one. */
  readonly lag: number;
  /** Signs in, and returns the real path of a source's folder. Throws if that cannot be used. */
  enter(folder: string, signal: AbortSignal): Promise<string>;
  stat(path: string, signal: AbortSignal): Promise<RemoteEntry | undefined>;
  realPath(path: string, signal: AbortSignal): Promise<string>;
  /** What a folder holds, of the names that start with `prefix`. Nothing if it is not there. It may stop at `enough`. */
  children(folder: string, prefix: string, enough: number, signal: AbortSignal): Promise<RemoteEntry[]>;
  /** Present where all the files below a folder can be listed without entering each folder. */
  descendants?(folder: string, signal: AbortSignal): Promise<RemoteEntry[]>;
  /** Completes `copy` with one version of the file, or throws. */
  download(path: string, version: Version, copy: Copy, signal: AbortSignal): Promise<void>;
  /** Puts a file of this machine at `path`, where it shows whole or not at all. */
  upload(from: string, path: string, signal: AbortSignal): Promise<void>;
  close(): void;
}

/** The connection broke, or the server is busy. The same call may do better at once. */
export class Interrupted extends UserError {}

/** The server cannot be used, whatever is asked of it. The message follows "Cannot reach it:". */
export class Unusable extends UserError {
  constructor(
    reason: string,
    readonly isTransient = false,
  ) {
    super(reason);
  }
}

const MOST_LISTED = 500_000;

export function requireFewEnough(count: number): void {
  if (count > MOST_LISTED)
    throw new UserError(
      'More than 500,000 names would have to be listed, which is the limit. Narrow the source\'s "path", or the start of the pattern.',
    );
}
