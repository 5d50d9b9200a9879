import type { DateTime } from 'luxon';
import type { Scratch } from '../sources/duckdb/scratch.js';
import type { Row } from '../sources/source.js';
import { BoundTable, ROW } from './bound-table.js';
import { aliased, rawCell, rowsIn, type Cell, type Rows } from './scope.js';
import { canonical, type Value } from './value.js';

export interface Staged {
  rows: Rows;
  values: Value[];
}

// Stands in for a value that did not convert at the source, and will not here either.
const UNCONVERTED = '?';

/** Streams rows into the scratch database, where they can be joined with those of another source. */
export async function stage({ rows, values }: Staged, scratch: Scratch, date: DateTime): Promise<Staged> {
  if (rows.source === scratch) return { rows, values };
  const zone = rows.source.settings.timezone;
  const carried = [...rows.groups, ...rows.key, ...rows.cells, ...values.map(rawCell)];
  const flags = values.map(({ invalid }) => `case when ${invalid} then 1 else 0 end`);
  const select = `select ${aliased([...[...values, ...carried].map(({ sql }) => sql), ...flags], 'c').join(', ')} from ${rowsIn(rows)}`;
  const width = values.length + carried.length;

  async function* converted(): AsyncGenerator<Row[]> {
    for await (const batch of rows.source.query(select)) {
      for (const row of batch) {
        values.forEach(
          ({ type }, index) =>
            (row[index] = row[width + index] === '1' ? UNCONVERTED : canonical(row[index] ?? null, type, zone)),
        );
        row.length = width;
      }
      yield batch;
    }
  }
  const from = await scratch.load(width, converted());

  const columns = values.map((_, index) => ({ name: `c${index}`, type: 'text' as const, nativeType: 'varchar' }));
  const table = new BoundTable(
    scratch,
    { from, columns, decimal: '.', isSnapshot: true },
    { fields: {}, bind: {}, sensitiveColumns: [] },
    date,
  );
  let position = values.length;
  const moved = (cells: Cell[]): Cell[] => cells.map((cell) => ({ ...cell, sql: `${ROW}.c${position++}` }));
  const staged = {
    ...rows,
    source: scratch,
    from: table.from,
    where: 'true',
    filter: 'true',
    groups: moved(rows.groups),
    key: moved(rows.key),
    cells: moved(rows.cells),
  };
  return {
    rows: staged,
    values: await Promise.all(
      values.map(async (value, index) => {
        const { sql, present, missing, invalid } = await table.value(`c${index}`, value.type);
        return { ...value, sql, present, missing, invalid, raw: `${ROW}.c${position + index}` };
      }),
    ),
  };
}
