import type { Column } from '../../../sql/column.js';
import { doubleQuoted, typeName } from '../../../sql/dialect.js';
import { not, when } from '../../../sql/predicate.js';
import { joined, NULL, sql, statement, type Relation, type Sql, type Statement } from '../../../sql/sql.js';
import { groupBy } from '../../../support/collections.js';
import { listed } from '../../../support/wording.js';
import { columnOf } from '../../duckdb/columns.js';
import { duckdbDialect } from '../../duckdb/dialect.js';
import type { Table } from '../../source.js';
import { withPartitionColumns } from '../storage/partitions.js';
import { commonType } from './common-type.js';
import type { DataFile, FileColumn, FileTable } from './format.js';
import { storageOf, widened, type Spelling } from './grid/spelling.js';
import { totalOf } from './lines.js';

export type Part = FileTable & { file: DataFile };

const keyOf = (name: string): string => name.toLowerCase();

/** Stacks files by column name, and says which columns cannot be trusted across them. */
export function combine(allParts: Part[], isFolder: boolean): Omit<Table, 'from'> & { select: Statement } {
  const parts = withPartitionColumns(allParts)
    .filter((part) => part.columns.length)
    .map((part) => ({ ...part, columns: withUniqueNames(part.columns) }));
  // The parts of a folder were cut from one table, so a key that one of them lacks was null throughout.
  const wholeParts = parts.filter(({ omitsNulls }) => !(isFolder && omitsNulls));
  const all = parts.flatMap((part) => part.columns);
  const isSnapshot = all.every(({ untyped }) => untyped);
  const columns = [...groupBy(all, ({ name }) => keyOf(name))].map(([key, versions]): Column => {
    const column = commonColumn(versions);
    const lacking = wholeParts.filter((part) => !part.columns.some(({ name }) => keyOf(name) === key));
    const fault = lacking.length
      ? `Column "${column.name}" is not in ${listed(lacking.map(({ file }) => file.name))}.`
      : versions.find((version) => version.fault)?.fault;
    const spelling = versions.reduce<Spelling>(
      (known, { stored }) => widened(known, stored?.spelling ?? 'text'),
      'blank',
    );
    const twin = storageOf(spelling) === 'varchar' || !isSnapshot ? undefined : `${column.name} (typed)`;
    return { ...column, fault, blankIsNull: column.untyped, ...(typeof spelling !== 'string' && { spelling, twin }) };
  });
  const names = new Set(columns.map(({ name }) => keyOf(name)));
  for (const column of columns) if (column.twin && names.has(keyOf(column.twin))) column.twin = undefined;

  const selects = parts.map((part) => {
    const byName = new Map(part.columns.map((column) => [keyOf(column.name), column]));
    const cells = columns.flatMap((column) => {
      const own = byName.get(keyOf(column.name));
      const { name, twin, spelling = 'text' } = column;
      const text = sql`${own ? converted(own, column) : NULL} as ${doubleQuoted(name)}`;
      const typed = sql`cast(${own?.stored?.sql ?? NULL} as ${typeName(storageOf(spelling))})`;
      return twin ? [text, sql`${typed} as ${doubleQuoted(twin)}`] : text;
    });
    return statement`select ${joined(cells)} from ${part.from}`;
  });

  return {
    select: selects.length ? unionOf(selects) : statement`select 1 as nothing where false`,
    isShapeless: !selects.length,
    columns,
    isSnapshot,
    files: allParts.map(({ file }) => file.name),
    ...totalOf(allParts.map((part) => ({ ...part, label: allParts.length > 1 ? part.file.name : undefined }))),
    dotMayGroup: parts.some(({ dotMayGroup }) => dotMayGroup),
  };
}

/** Where no type holds them all, each value is read as text, and converted when a rule asks. */
function commonColumn(versions: [Column, ...Column[]]): Column {
  const [{ name }] = versions;
  const type = commonType(versions.map(({ nativeType }) => nativeType));
  if (!type) return { name, type: 'text', nativeType: 'varchar', untyped: true };
  return { ...(versions.find(({ nativeType }) => nativeType === type) ?? columnOf(name, type)), name };
}

function converted(own: FileColumn, { nativeType, untyped }: Column): Sql {
  // Widened directly, a single-precision 0.1 would become 0.10000000149.
  const exact = own.float === 'single' ? sql`cast(${own.sql} as varchar)` : own.sql;
  const cell = own.nativeType === nativeType ? own.sql : sql`cast(${exact} as ${typeName(nativeType)})`;
  return untyped && !own.blankIsNull ? when(not(duckdbDialect.isBlank(cell)), cell) : cell;
}

/** Nested in halves: a flat chain of a thousand files is too deep for the parser. */
function unionOf(selects: Statement[]): Statement {
  if (selects.length === 1) return selects[0] as Statement;
  const half = selects.length >> 1;
  return statement`(${unionOf(selects.slice(0, half))}) union all (${unionOf(selects.slice(half))})`;
}

function withUniqueNames(columns: FileTable['columns']): FileTable['columns'] {
  const namesakes = groupBy(columns, ({ name }) => keyOf(name));
  return columns.map((column) => {
    const same: Column[] = namesakes.get(keyOf(column.name)) ?? [];
    if (same.length === 1) return column;
    const name = same[0] === column ? column.name : `${column.name} (${same.indexOf(column) + 1})`;
    const fault = `${same.length} columns are named "${column.name}". Rename one, or check "headerRow".`;
    return { ...column, name, fault };
  });
}

/** What to write in place of a table's twins, in this order, to get the same from its own columns. */
export function plainNamesOf(withTwins: Relation, view: Relation, columns: Column[]): [own: string, plain: string][] {
  const ofColumns = columns.flatMap(({ name, twin, spelling }): [string, string][] => {
    if (!twin || !spelling) return [];
    const [typed, text] = [`_t.${doubleQuoted(twin)}`, `_t.${doubleQuoted(name)}`];
    return [
      [`cast(${typed} as varchar)`, text],
      [`${typed} is`, `${text} is`],
      [typed, `cast(${text} as ${storageOf(spelling)})`],
    ];
  });
  return [[`${withTwins} _t`, `${view} _t`], ...ofColumns];
}
