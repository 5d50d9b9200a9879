import type { RecordColumn } from '../../actions/records.js';
import type { Config } from '../../definitions/config.js';
import type { Scratch } from '../../sources/duckdb/scratch.js';
import { withSources, type OpenSources } from '../../sources/open-sources.js';
import type { Writer } from '../../sources/source.js';
import { addColumn } from '../../sql/changes.js';
import { typeOf, type Column, type FieldType } from '../../sql/column.js';
import { qualifiedName } from '../../sql/dialect.js';
import { joined, sql, type Sql } from '../../sql/sql.js';
import { safeName } from '../../support/csv.js';
import { attempt, UserError } from '../../support/errors.js';
import { listed } from '../../support/wording.js';
import { ORIGIN } from '../best-records.js';
import { held, type KeyedRecords } from './records.js';
import type { Target } from './target.js';
import { upsert, type MergeTally } from './upsert.js';

/** The comment by which Assay knows the tables that it has made for best records. */
const OWN_TABLE = 'Best records, merged by Assay';
const LONGEST_NAME = 63;

const named = (columns: Column[], name: string): Column | undefined =>
  columns.find((column) => column.name === name) ??
  columns.find((column) => column.name.toLowerCase() === name.toLowerCase());

/** Creates or widens the table if need be, and merges the records into it. */
export function mergeRecords(
  records: KeyedRecords,
  target: Target,
  scratch: Scratch,
  config: Config,
  signal: AbortSignal,
): Promise<MergeTally> {
  return withSources(config.sources, { signal }, async (sources) => {
    const columns = records.columns.map((column) => ({ ...column, name: safeName(column.name, /\0/g, LONGEST_NAME) }));
    const { before, merging } = await withWriter(sources, target, async (writer) => ({
      before: await existingColumns(writer, target, columns, sources),
      merging: writer.merging,
    }));
    const all = await held(
      records,
      scratch,
      columns.map(({ name, type }) => named(before ?? [], name)?.type ?? type),
      columns.map(({ name }) => (named(before ?? [], name) ? undefined : merging.keepsNumber)),
    );
    return withWriter(sources, target, async (writer) => {
      // A value from another table may not be of the first one's type.
      const fitting = columns.map(({ name }, index) => ({ name, type: narrowest(all.types[index]) }));
      await createOrWiden(writer, target.table, fitting, records.key, before);
      const after = (await existingColumns(writer, target, columns, sources)) ?? [];
      const written = columns.map(({ name }, index) => {
        const column = named(after, name) as Column;
        if (named(before ?? [], name) && !all.types[index]?.has(column.type))
          throw new UserError(
            `Some values of "${name}" do not fit its column in ${target.table}, which is ${typeOf(column)}. Mend them, or change its type.`,
          );
        return column;
      });
      return upsert(
        writer,
        qualifiedName(writer.dialect, target.table),
        written,
        records.key,
        all,
        scratch.settings.timezone,
      );
    });
  });
}

async function withWriter<T>(
  sources: OpenSources,
  { source }: Target,
  use: (writer: Writer) => Promise<T>,
): Promise<T> {
  const writer = await sources.writer(source);
  return use(writer).finally(() => writer.close());
}

const narrowest = (types = new Set<FieldType>()): FieldType => [...types].find((type) => type !== 'text') ?? 'text';

/** Undefined if there is no such table. Throws for one that was not made for these records, and so may be anyone's data. */
async function existingColumns(
  writer: Writer,
  { source, table }: Target,
  wanted: RecordColumn[],
  sources: OpenSources,
): Promise<Column[] | undefined> {
  const found = await writer.describe(table);
  if (!found) return undefined;
  const { columns } = await (await sources.get(source)).table({ table });
  const lacking = wanted.filter(({ name }) => !named(columns, name)).map(({ name }) => name);
  if (found.comment !== OWN_TABLE && (lacking.length || !wanted.some(({ name }) => name.startsWith(ORIGIN))))
    throw new UserError(
      `Assay did not create the table ${table} for these records, and will not write over it. Name a table that does not exist yet${lacking.length ? `, or one that has the columns ${listed(lacking)} too` : ''}.`,
    );
  return columns;
}

async function createOrWiden(
  writer: Writer,
  table: string,
  columns: RecordColumn[],
  key: number[],
  existing?: Column[],
): Promise<void> {
  const { dialect, types, merging } = writer;
  const definitionOf = ({ name, type }: RecordColumn, index: number): Sql =>
    sql`${dialect.name(name)} ${type === 'text' && key.includes(index) ? merging.keyText(key.length) : types[type]}`;
  if (existing) {
    for (const [index, column] of columns.entries())
      if (!named(existing, column.name))
        await writer.execute(addColumn(qualifiedName(dialect, table), definitionOf(column, index)));
    return;
  }
  const primary = sql`primary key (${joined(key.map((place) => dialect.name(columns[place]?.name ?? '')))})`;
  // Another run may create it at the same moment.
  const created = await attempt(() => writer.create(table, joined([...columns.map(definitionOf), primary]), OWN_TABLE));
  if (!created.ok && !(await writer.describe(table))) throw created.error;
}
