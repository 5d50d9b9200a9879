import { createReadStream } from 'node:fs';
import { mkdir, open, type FileHandle } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createScratchFolder } from '../../sources/duckdb/scratch-folder.js';
import { UserError } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import { Journal } from './journal.js';

const TAIL_SEARCHED = 4 * 1024 * 1024;

interface Addition {
  /** The first line of the file, if its format has one. */
  header: string;
  lines: AsyncIterable<string>;
  /** Lines with an id that has been added before are not added again. */
  id?: string;
  /** Text that the file already holds if these lines have been added before, whatever became of its journal. */
  marker?: string;
}

/** Adds all of the lines or none, and returns whether it did. */
export async function appendWhole(
  path: string,
  { header, lines, id, marker }: Addition,
  signal: AbortSignal,
): Promise<boolean> {
  const scratch = createScratchFolder();
  let journal: Journal | undefined;
  let file: FileHandle | undefined;
  try {
    const draft = join(scratch.path, 'lines');
    await writeAtomically(draft, lines);
    await mkdir(dirname(path), { recursive: true });
    journal = await Journal.open(path, signal);
    file = await open(path, 'a+');
    await journal.recover(file);
    if (id && (await journal.has(id))) return false;

    const { size } = await file.stat();
    if (size && (await textAt(file, 0, Buffer.byteLength(header))) !== header) {
      throw new UserError(
        `${path} has other columns than these rows. Move it away, or put {task} or {date} in the path.`,
      );
    }
    if (
      marker &&
      (await textAt(file, Math.max(0, size - TAIL_SEARCHED), Math.min(size, TAIL_SEARCHED))).includes(marker)
    )
      return false;
    await journal.begin(size);
    try {
      if (!size) await file.appendFile(header);
      for await (const chunk of createReadStream(draft, { signal })) await file.appendFile(chunk as Buffer);
      await file.sync();
    } catch (error) {
      await file.truncate(size);
      throw error;
    }
    await journal.commit(id);
    return true;
  } finally {
    await file?.close();
    await journal?.close();
    scratch.remove();
  }
}

async function textAt(file: FileHandle, position: number, length: number): Promise<string> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  return buffer.toString('utf8', 0, bytesRead);
}
