import { open, readFile, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { codeOf } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';

/** A journal with this many finished appends is set aside, in place of the one before it. */
const MOST_ENTRIES = 10_000;

/**
 * The lock of a file that is appended to, and the record of its appends. Each is one line: the file's size before it,
 * and, once all of it is on disk, its id and the line's end. So an unfinished line is an append to take back.
 */
export class Journal {
  private constructor(
    private readonly handle: FileHandle,
    private readonly olderPath: string,
    private readonly text: string,
  ) {}

  /** Waits for the lock, which lasts until `close`. */
  static async open(target: string, signal: AbortSignal): Promise<Journal> {
    const path = join(dirname(target), `.${basename(target)}`);
    const handle = await open(`${path}.lock`, 'a+');
    try {
      while (!tryLock(handle.fd)) await setTimeout(20, undefined, { signal });
      return new Journal(handle, `${path}.done`, await handle.readFile('latin1'));
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  /** Takes back from `file` an append that was cut off. */
  async recover(file: FileHandle): Promise<void> {
    const finished = this.text.slice(0, this.text.lastIndexOf('\n') + 1);
    const size = parseInt(this.text.slice(finished.length));
    if (size < (await file.stat()).size) {
      await file.truncate(size);
      await file.sync();
    }
    const isFull = finished.split('\n').length > MOST_ENTRIES;
    if (isFull) await writeAtomically(this.olderPath, [finished]);
    await this.handle.truncate(isFull ? 0 : finished.length);
  }

  async has(id: string): Promise<boolean> {
    const older = await readFile(this.olderPath, 'latin1').catch((error: unknown) =>
      codeOf(error) === 'ENOENT' ? '' : Promise.reject(error),
    );
    return (older + this.text).includes(` ${id}\n`);
  }

  begin(size: number): Promise<void> {
    return this.note(String(size));
  }

  commit(id = ''): Promise<void> {
    return this.note(` ${id}\n`);
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  private async note(text: string): Promise<void> {
    await this.handle.appendFile(text);
    await this.handle.sync();
  }
}
