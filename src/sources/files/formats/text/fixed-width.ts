import { batched } from '../../../../support/collections.js';
import type { ReadOptions } from '../../read-options.js';
import { NOTHING, type DataFile, type FileFormat } from '../format.js';
import { loadGrid } from '../grid/grid.js';
import { headOf, layoutOf, type GridRow } from '../grid/layout.js';
import { linesOf } from '../text.js';

/** Any text file is read this way once `widths` is set. */
export const fixedWidth: FileFormat = {
  async read(file, options, scratch) {
    const layout = layoutOf(file, await headOf(rowsOf(file, options), options), options);
    if (!layout) return NOTHING;
    const loaded = await loadGrid(batched(rowsOf(file, options)), layout, options, scratch);
    return { ...loaded, dotMayGroup: true };
  },
};

export async function* rowsOf(file: DataFile, { encoding, widths = [] }: ReadOptions): AsyncGenerator<GridRow> {
  let line = 0;
  for await (const text of linesOf(file, encoding)) {
    line++;
    const characters = [...text.trimEnd()];
    const cells = widths.map((width) => characters.splice(0, width).join('').trim());
    const fault = characters.length ? 'is longer than "widths" allows' : undefined;
    // Reports underline their header.
    const isUnderline = line < 10 && /^[-=+ ]*(---|===)[-=+ ]*$/.test(text);
    yield { line, lastLine: line, cells, fault, takenFor: isUnderline ? 'underline' : undefined };
  }
}
