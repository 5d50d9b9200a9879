import type { DataFile, FileFormat } from './format.js';
import { readGrid, type GridRow } from './grid.js';
import type { ReadOptions } from './read-options.js';
import { linesOf } from './text.js';

/** Any text file is read this way once `widths` is set. */
export const fixedWidth: FileFormat = {
  read: async (file, options, scratch) => ({
    ...(await readGrid(file, () => rowsOf(file, options), options, scratch)),
    dotMayGroup: true,
  }),
};

async function* rowsOf(file: DataFile, { encoding, widths = [] }: ReadOptions): AsyncGenerator<GridRow> {
  let line = 0;
  for await (const text of linesOf(file, encoding)) {
    line++;
    // Reports underline their header.
    if (line < 10 && /^[-=+ ]*(---|===)[-=+ ]*$/.test(text)) continue;
    const characters = [...text.trimEnd()];
    const cells = widths.map((width) => characters.splice(0, width).join('').trim());
    yield { line, cells, fault: characters.length ? 'is longer than "widths" allows' : undefined };
  }
}
