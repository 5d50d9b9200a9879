import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { attempt, codeOf, unwrap, type Attempt } from '../../../support/errors.js';
import { MINUTE, spanInWords } from '../../../support/time.js';
import { DataChanged, NotArrived } from '../../faults.js';
import type { SourceSettings } from '../../source.js';
import type { DataFile } from '../formats/format.js';
import { provesItsEnd } from '../formats/formats.js';

/** How long a file must have been left alone to count as finished. */
const QUIET = 1500;
const LONGEST_WAIT = MINUTE;

/** A file that is read in place changed after it was opened. What was measured so far may be of two versions of it. */
export class FileChanged extends DataChanged {
  constructor(name: string) {
    super(`${name} changed while it was being checked. Write it under another name, and rename it when it is whole.`);
  }
}

/** The files of a table as they were at one moment. */
export class Sighting {
  private constructor(
    private readonly find: () => Promise<DataFile[]>,
    readonly files: DataFile[],
    private readonly stamp: string,
    private readonly lastChange: number,
  ) {}

  static async of(find: () => Promise<DataFile[]>): Promise<Sighting> {
    const files = await find();
    const stats = await Promise.all(files.map(({ path }) => stat(path).catch(unlessGone)));
    const stamps = stats.map((found, index) => [files[index]?.name, found?.ino, found?.size, found?.mtimeMs]);
    const lastChange = stats.reduce((latest, found) => Math.max(latest, found?.mtimeMs ?? Date.now()), 0);
    return new Sighting(find, files, JSON.stringify(stamps), lastChange);
  }

  /** How much longer they must be left alone. A clock that runs ahead costs one quiet spell, and no more. */
  get quietOwed(): number {
    return Math.min(QUIET, Math.max(0, this.lastChange + QUIET - Date.now()));
  }

  /** Whether these very files are as they were, whatever others have come. */
  async isIntact(): Promise<boolean> {
    return (await Sighting.of(async () => this.files)).stamp === this.stamp;
  }

  async isCurrent(): Promise<boolean> {
    const now = await Sighting.of(this.find).catch((error: unknown) =>
      error instanceof NotArrived ? undefined : Promise.reject(error),
    );
    return now?.stamp === this.stamp;
  }
}

function unlessGone(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}

export interface Reading<T> {
  /** The table's name, for messages. */
  name: string;
  find(): Promise<DataFile[]>;
  read(files: DataFile[]): Promise<T>;
}

/** Reads files once nobody is writing them, and again if they change meanwhile. */
export async function readWhenStill<T>(
  reading: Reading<T>,
  { signal, timeout }: SourceSettings,
): Promise<{ value: T; sighting: Sighting }> {
  const longestWait = Math.min(LONGEST_WAIT, timeout);
  let deadline: number | undefined;
  do {
    const sighting = await Sighting.of(reading.find);
    const outcome = await readOnce(reading, sighting, signal);
    if (outcome) return { value: unwrap(outcome), sighting };
    deadline ??= Date.now() + longestWait;
  } while (Date.now() < deadline);
  throw new NotArrived(
    `${reading.name} is still being written after ${spanInWords(longestWait)}. ` +
      'Write it under another name and rename it when it is whole, or set "waitFor".',
  );
}

/** Undefined if the files changed. A fault in them counts only if they did not. */
async function readOnce<T>(
  { name, read }: Reading<T>,
  sighting: Sighting,
  signal: AbortSignal,
): Promise<Attempt<T> | undefined> {
  const staysStill = async (): Promise<boolean> => {
    const owed = sighting.quietOwed;
    if (owed) await setTimeout(owed, undefined, { signal }).catch(() => signal.throwIfAborted());
    return !owed || sighting.isCurrent();
  };
  // More files may follow those of a glob or a folder, however whole each is.
  const isProvenByReading = sighting.files.every((file) => file.name === name && provesItsEnd(file));
  if (!isProvenByReading && !(await staysStill())) return undefined;
  const outcome = await attempt(() => read(sighting.files));
  signal.throwIfAborted();
  if (isProvenByReading && !outcome.ok && !(await staysStill())) return undefined;
  return (await sighting.isCurrent()) ? outcome : undefined;
}
