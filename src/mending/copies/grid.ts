import type { GridRow, Layout } from '../../sources/files/formats/grid/layout.js';
import { Sieve } from '../../sources/files/formats/grid/sieve.js';
import { batched } from '../../support/collections.js';
import { isSameCell, outOfStep, withRows, type Rewrite } from './rewriter.js';

/** The new values of one row of text or of a sheet, by the place of their columns. */
export interface RowEdit<R extends GridRow = GridRow> {
  row: R;
  values: Map<number, string>;
}

/** The rows that are data, as the reader tells them from titles, totals and broken lines. */
async function* dataAmong<R extends GridRow>(
  rows: AsyncIterable<R>,
  layout: Layout,
  { options }: Rewrite,
): AsyncGenerator<R[]> {
  const kept: GridRow[] = [];
  const sieve = new Sieve(layout, options, (piece, missing) => {
    for (let line = piece.line - missing; line < piece.line; line++) kept.push({ line, lastLine: line, cells: [] });
    kept.push(piece as GridRow);
  });
  for await (const batch of batched(rows)) {
    for (const row of batch) sieve.take(row);
    yield kept.splice(0) as R[];
  }
  sieve.close();
  yield kept as R[];
}

export async function* editsOf<R extends GridRow>(
  rewrite: Rewrite,
  layout: Layout | undefined,
  rows: AsyncIterable<R>,
): AsyncGenerator<RowEdit<R>> {
  if (!layout) return;
  for await (const [row, { cells }] of withRows(rewrite, dataAmong(rows, layout, rewrite))) {
    const values = cells.map(({ column, old, value }) => {
      const place = layout.names.indexOf(column.name);
      if (place < 0 || !isSameCell(row.cells[place], old)) throw outOfStep(rewrite.file, `line ${row.line}`);
      return [place, value] as const;
    });
    yield { row, values: new Map(values) };
  }
}
