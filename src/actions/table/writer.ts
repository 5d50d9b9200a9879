import type { Row, Writer } from '../../sources/source.js';
import { addColumn, BEGIN, COMMIT, deleteFrom, insertInto } from '../../sql/changes.js';
import { qualifiedName } from '../../sql/dialect.js';
import { joined, predicate, sql, type Relation, type Sql } from '../../sql/sql.js';
import { chunks } from '../../support/collections.js';
import { attempt, UserError } from '../../support/errors.js';
import { listed } from '../../support/wording.js';
import { peeked, receiptOf, type OutputOptions, type RecordColumn, type Records } from '../records.js';
import { beginOnce } from './receipts.js';

/** The comment by which Assay knows its own tables. */
const OWN_TABLE = 'Created by Assay';
const MOST_PARAMETERS = 30_000;

/** One transaction, so that readers see the old rows or the new ones and never a mix. */
export async function writeTable(
  writer: Writer,
  table: string,
  records: Records,
  { mode, onlyIfAny }: OutputOptions,
): Promise<number> {
  const name = qualifiedName(writer.dialect, table);
  // The records may be read from this very table, and it cannot be widened once they are.
  const existing = (await writer.describe(table)) && (await prepareTable(writer, table, records, mode));
  const { isEmpty, all } = await peeked(records);
  if (isEmpty && onlyIfAny && !existing) return 0;
  const targets = existing ?? (await prepareTable(writer, table, records, mode));
  const receipt = mode === 'append' && !isEmpty ? receiptOf(records, table) : undefined;
  const start = receipt ? await beginOnce(writer, table, receipt) : await writer.execute(BEGIN);
  if (start === 'done') return 0;
  const ofRun = writer.dialect.select({ columns: [sql`1`], from: name, where: predicate`run_id = ?`, limit: 1 });
  if (mode === 'overwrite') await writer.execute(deleteFrom(name));
  else if (records.areResults && (await writer.execute(ofRun, [records.parts.run])).length) return 0;
  const kept = <T>(cells: T[]): T[] => cells.filter((_, index) => targets[index]);
  const columns = targets.filter((target) => target !== undefined);
  let count = 0;
  for await (const batch of all) {
    await insertRows(writer, name, columns, batch.map(kept));
    count += batch.length;
  }
  if (start === 'blind') await records.beforeBlindCommit?.();
  await writer.execute(COMMIT);
  return count;
}

/** Creates or widens the table. Returns where each column goes; undefined for one that a user's own table lacks. */
async function prepareTable(
  writer: Writer,
  table: string,
  { columns, areResults }: Records,
  mode: OutputOptions['mode'],
): Promise<(RecordColumn | undefined)[]> {
  const definitionOf = ({ name, type }: RecordColumn): Sql => sql`${writer.dialect.name(name)} ${writer.types[type]}`;
  let found = await writer.describe(table);
  if (!found) {
    // Another run may create it at the same moment.
    const created = await attempt(() => writer.create(table, joined(columns.map(definitionOf)), OWN_TABLE));
    found = await writer.describe(table);
    if (!found) throw created.ok ? new Error(`The table ${table} was created, but cannot be found.`) : created.error;
    // Every delivery looks for its run first.
    if (created.ok && areResults) await writer.index(table, 'run_id');
  }
  const existing = found.columns;
  const nameOf = ({ name }: RecordColumn): string | undefined =>
    existing.find((other) => other === name) ?? existing.find((other) => other.toLowerCase() === name.toLowerCase());
  const lacking = columns.filter((column) => !nameOf(column));

  if (found.comment === OWN_TABLE) {
    for (const column of lacking)
      await writer.execute(addColumn(qualifiedName(writer.dialect, table), definitionOf(column)));
    return columns.map((column) => ({ ...column, name: nameOf(column) ?? column.name }));
  }
  if (mode === 'overwrite')
    throw new UserError(
      `Assay did not create the table ${table}, and so will not overwrite it. Name a table that does not exist yet.`,
    );
  const needed = lacking.filter(({ name }) => !areResults || name === 'run_id').map(({ name }) => name);
  if (needed.length)
    throw new UserError(
      `The table ${table} has no column ${listed(needed)}. Add it, or name a table that does not exist yet.`,
    );
  return columns.map((column) => {
    const name = nameOf(column);
    return name ? { ...column, name } : undefined;
  });
}

export async function insertRows(writer: Writer, table: Relation, columns: RecordColumn[], rows: Row[]): Promise<void> {
  const names = columns.map(({ name }) => writer.dialect.name(name));
  for (const chunk of chunks(rows, Math.min(1000, Math.floor(MOST_PARAMETERS / columns.length)))) {
    const values = chunk.flatMap((row) => columns.map(({ type }, index) => writer.parameter(row[index] ?? null, type)));
    await writer.execute(insertInto(table, names, chunk.length), values);
  }
}
