import { setTimeout } from 'node:timers/promises';
import { attempt, unwrap, type Attempt } from '../../../support/errors.js';
import { MINUTE, spanInWords } from '../../../support/time.js';
import { NoAnswer, NotArrived } from '../../faults.js';
import type { SourceSettings } from '../../source.js';
import type { Found } from './find.js';
import type { Storage, StoredFile } from './storage.js';

/** How long a file must have been left alone to count as finished. */
const QUIET = 1500;
const LONGEST_WAIT = MINUTE;

const stampOf = (files: StoredFile[]): string => JSON.stringify(files.map(({ name, version }) => [name, version.tag]));

/** The files of a table as they were at one moment. */
export class Sighting {
  private constructor(
    private readonly storage: Storage,
    private readonly find: () => Promise<Found>,
    readonly found: Found,
  ) {}

  static async of(storage: Storage, find: () => Promise<Found>): Promise<Sighting> {
    return new Sighting(storage, find, await find());
  }

  /** How much longer they must be left alone. A clock that runs ahead costs one quiet spell, and no more. */
  get quietOwed(): number {
    const lastChange = this.found.files.reduce((latest, { version }) => Math.max(latest, version.changed), 0);
    return Math.min(QUIET, Math.max(0, lastChange + this.storage.lag + QUIET - Date.now()));
  }

  /** Whether these very files are as they were, whatever others have come. */
  async isIntact(): Promise<boolean> {
    const { files } = this.found;
    const now = await Promise.all(files.map(({ name }) => this.storage.stat(name)));
    return files.every(({ version }, index) => now[index]?.version?.tag === version.tag);
  }

  async isCurrent(): Promise<boolean> {
    const now = await this.find().catch((error: unknown) =>
      error instanceof NotArrived ? undefined : Promise.reject(error),
    );
    return !!now && stampOf(now.files) === stampOf(this.found.files);
  }
}

export interface Reading<T> {
  /** The table's name, for messages. */
  name: string;
  storage: Storage;
  find(): Promise<Found>;
  read(files: StoredFile[]): Promise<T>;
}

/** Reads files once nobody is writing them, and again if they change meanwhile. */
export async function readWhenStill<T>(
  reading: Reading<T>,
  { signal, timeout }: SourceSettings,
): Promise<{ value: T; sighting: Sighting }> {
  const longestWait = Math.min(LONGEST_WAIT, timeout);
  let deadline: number | undefined;
  do {
    const sighting = await Sighting.of(reading.storage, reading.find);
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
  { name, storage, read }: Reading<T>,
  sighting: Sighting,
  signal: AbortSignal,
): Promise<Attempt<T> | undefined> {
  const staysStill = async (): Promise<boolean> => {
    const owed = sighting.quietOwed;
    if (owed) await setTimeout(owed, undefined, { signal }).catch(() => signal.throwIfAborted());
    return !owed || sighting.isCurrent();
  };
  const { files } = sighting.found;
  // More files may follow those of a glob or a folder, however whole each is.
  const isProvenByReading = files.every((file) => file.name === name && storage.provesWhole(file));
  if (!isProvenByReading && !(await staysStill())) return undefined;
  const outcome = await attempt(() => read(files));
  signal.throwIfAborted();
  // Another look would only wait for the same server again.
  if (!outcome.ok && outcome.error instanceof NoAnswer && !storage.isLocal) return outcome;
  if (isProvenByReading && !outcome.ok && !(await staysStill())) return undefined;
  return (await sighting.isCurrent()) ? outcome : undefined;
}
