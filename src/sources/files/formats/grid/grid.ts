import { sql } from '../../../../sql/sql.js';
import type { Scratch } from '../../../duckdb/scratch.js';
import type { ReadOptions } from '../../read-options.js';
import { textColumns, type FileTable } from '../format.js';
import type { Layout, Piece } from './layout.js';
import { loadInParts } from './load.js';
import { Sieve } from './sieve.js';
import { TidyCsv } from './tidy-csv.js';

/** Loads the data under the header, and accounts for every other line. Plain runs must be as `csv` would write them. */
export async function loadGrid(
  batches: AsyncIterable<Iterable<Piece>>,
  layout: Layout,
  options: ReadOptions,
  scratch: Scratch,
  csv = new TidyCsv(layout, ','),
): Promise<FileTable & { footerLine?: number }> {
  const sieve = new Sieve(layout, options, (piece, missing) => csv.add(piece, missing));
  let account: ReturnType<Sieve['close']> | undefined;
  async function* texts(): AsyncGenerator<string> {
    for await (const pieces of batches) {
      for (const piece of pieces) sieve.take(piece);
      yield csv.drain();
    }
    account = sieve.close();
    yield csv.drain();
  }
  const from = await loadInParts(csv, texts(), scratch);
  const columns = textColumns(layout.names).map((column, index) => ({
    ...column,
    blankIsNull: true,
    sql: sql`cast(${column.sql} as varchar)`,
    stored: { sql: column.sql, spelling: csv.spellings[index] ?? 'text' },
  }));
  return { from, columns, ...account };
}
