import type { Scratch } from '../../sources/duckdb/scratch.js';
import type { Original } from '../../sources/source.js';
import { UserError } from '../../support/errors.js';
import type { Change } from '../repair/changes.js';

export interface Rewrite extends Pick<Original, 'file' | 'options'> {
  /** In the order of the rows. */
  changes: AsyncIterable<Change[]>;
  scratch: Scratch;
  /** Counts a cell that is left as it is. The reason follows "since". */
  leave(reason: string): void;
}

/** Gives the bytes of a file with new values in some cells, and all else as it was. */
export type Rewriter = (rewrite: Rewrite) => AsyncIterable<Uint8Array>;

export const outOfStep = ({ name }: Original['file'], place: string): UserError =>
  new UserError(`${name} is not at ${place} as it was when it was checked, so no copy was written.`);

/** Whether a cell as it is written is the one that was checked. Blanks, guards and line ends are tidied on the way there. */
export function isSameCell(written: string | null | undefined, old: string | null): boolean {
  const tidied = (text: string): string =>
    text
      .replace(/^="([^"]*)"$/, '$1')
      .replace(/\r\n?/g, '\n')
      .trim();
  return tidied(written ?? '') === tidied(old ?? '');
}

/** Each change with its row. `rows` are those that a reading of the file puts in the table. */
export async function* withRows<R>({ file, changes }: Rewrite, rows: AsyncIterable<R[]>): AsyncGenerator<[R, Change]> {
  const reading = rows[Symbol.asyncIterator]();
  let [batch, before] = [[] as R[], 0];
  try {
    for await (const some of changes)
      for (const change of some) {
        while (change.number > before + batch.length) {
          const next = await reading.next();
          if (next.done) throw outOfStep(file, `row ${change.number}`);
          [batch, before] = [next.value, before + batch.length];
        }
        yield [batch[change.number - before - 1] as R, change];
      }
  } finally {
    await reading.return?.();
  }
}
