import { qualifiedName } from '../../sources/dialect.js';
import type { Row, Writer } from '../../sources/source.js';
import { chunks } from '../../support/collections.js';
import type { RecordColumn } from '../result-records.js';

/** The comment by which Assay knows its own tables. */
export const OWN_TABLE = 'Created by Assay';
const MOST_PARAMETERS = 30_000;

/** Creates the table if need be. Returns the names of its columns, and whether Assay made it. */
export async function ensureTable(
  writer: Writer,
  table: string,
  columns: RecordColumn[],
): Promise<{ names: string[]; isOwn: boolean }> {
  let found = await writer.describe(table);
  if (!found) {
    const definitions = columns.map(({ name, type }) => `${writer.dialect.name(name)} ${writer.types[type]}`);
    // Another run may have created it meanwhile.
    const fault = await writer.create(table, definitions.join(', '), OWN_TABLE).then(
      () => undefined,
      (error: Error) => error,
    );
    found = await writer.describe(table);
    if (!found) throw fault;
  }
  return { names: found.columns, isOwn: found.comment === OWN_TABLE };
}

export async function insertRows(writer: Writer, table: string, columns: RecordColumn[], rows: Row[]): Promise<void> {
  const { dialect } = writer;
  const into = `insert into ${qualifiedName(dialect, table)} (${columns.map(({ name }) => dialect.name(name)).join(', ')}) values `;
  const slots = `(${columns.map(() => '?').join(', ')})`;
  for (const chunk of chunks(rows, Math.min(1000, Math.floor(MOST_PARAMETERS / columns.length)))) {
    const values = chunk.flatMap((row) => columns.map(({ type }, index) => writer.parameter(row[index] ?? null, type)));
    await writer.execute(into + chunk.map(() => slots).join(', '), values);
  }
}
