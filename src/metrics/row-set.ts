import { ROW, type BoundTable } from '../fields/bound-table.js';
import type { FieldSql } from '../fields/field-sql.js';
import type { AggregateQuery } from '../sources/scan.js';
import type { Row, Slice, Source, Stretch } from '../sources/source.js';
import type { FieldType } from '../sql/column.js';
import { ALWAYS, and, when } from '../sql/predicate.js';
import { numbered, numberedNames, subquery, type Named, type Rows, type Select } from '../sql/select.js';
import {
  bare,
  predicate,
  relation,
  ROW_COUNT,
  sql,
  type Predicate,
  type Relation,
  type Sql,
  type Statement,
} from '../sql/sql.js';
import { collect } from '../support/collections.js';

/** Something to read from each row. */
export interface SelectedColumn {
  name: string;
  sql: Sql;
  type: FieldType;
  sensitive: boolean;
  /** How long it is as text, if it may be huge. */
  size?: Sql;
  /** For a key: whether the text of each value makes a literal that equals it. */
  hasLiterals?: boolean;
  /** Whether its values are as they are shown: in their one spelling, and masked if they are sensitive. */
  isShown?: boolean;
}

/** The rows that one check looks at, and the groups that it judges apart. */
export interface RowSet {
  source: Source;
  from: Relation;
  /** The table, for as long as `from` is this slice of it. */
  slice?: { from: Relation; of: Relation };
  /** The task's filter and window. Every check of the task has it, so it goes in the scan's WHERE. */
  where: Predicate;
  /** The rule's own filter. It goes inside the aggregates, so that the scan can be shared. */
  filter: Predicate;
  groups: SelectedColumn[];
  mostGroups?: number;
  /** What identifies a row. */
  key: SelectedColumn[];
  /** The whole row. */
  columns: SelectedColumn[];
}

/** Rows that are still in their own table, where fields can be looked up. */
export interface TableRowSet extends RowSet {
  table: BoundTable;
  /** Where the rows are within windows: `where` for just one of them. */
  whereIn?(window: { label: string }): Predicate;
}

/** The rows of one check. */
export interface CheckRowSet extends TableRowSet {
  /** The rule's own groups, without the number of a window. */
  groupFields: FieldSql[];
}

/** Every row of a relation, in one group and without a key. */
export function allRowsOf(source: Source, from: Relation, columns: SelectedColumn[]): RowSet {
  return { source, from, where: ALWAYS, filter: ALWAYS, groups: [], key: [], columns };
}

export function rowSetOf(table: BoundTable): TableRowSet {
  const columns = table.table.columns.map((column) => {
    const { name, type } = column;
    return { name, sql: table.columnSql(column), type, sensitive: table.isSensitive(name) };
  });
  return { ...allRowsOf(table.source, table.from, columns), table };
}

/** Spares a source that fetches its rows those outside the slice. It may still have them, so the set needs its own filter. */
export function inSlice(rows: TableRowSet, slice: Slice): TableRowSet {
  const sliced = rows.table.table.slice?.(slice);
  const from = sliced && relation`${sliced} ${ROW}`;
  return from ? { ...rows, from, slice: { from, of: rows.table.from } } : rows;
}

const tableOf = ({ from, slice }: RowSet): Relation => (slice?.from === from ? slice.of : from);

/** Whether a condition on the rows of one can be put to those of the other. */
export const areOnOneTable = (a: RowSet, b: RowSet): boolean => a.source === b.source && tableOf(a) === tableOf(b);

/** The same by the values of a field, which the source can compare only if they are a column's own. */
export function inStretches(rows: TableRowSet, { raw }: FieldSql, stretches: Stretch[]): TableRowSet {
  const { table } = rows;
  const column = table.table.columns.find((one) => table.columnSql(one) === raw);
  return column ? inSlice(rows, { column: column.name, stretches }) : rows;
}

/** A value as the source holds it, so that one which does not convert can still be seen. */
export function rawColumn({ name, raw, rawType, sensitive, size }: FieldSql): SelectedColumn {
  return { name, sql: raw, type: rawType, sensitive, size };
}

export const expressionsOf = (columns: { sql: Sql }[]): Sql[] => columns.map((column) => column.sql);

/** The rows of the set that also meet a condition. */
export function rowsIn({ from, where, filter }: RowSet, condition?: Predicate): Rows {
  return { from, where: and(where, filter, condition) };
}

export function selectFrom(rows: RowSet, select: Omit<Select, 'from'>): Statement {
  return rows.source.dialect.select({ ...select, ...rowsIn(rows, select.where) });
}

export function readFrom(rows: RowSet, select: Omit<Select, 'from'>, signal?: AbortSignal): AsyncIterable<Row[]> {
  return rows.source.query(selectFrom(rows, select), signal);
}

export async function hasRepeats(rows: RowSet, keys: Sql[]): Promise<boolean> {
  const repeats = readFrom(rows, { columns: keys, groupBy: keys, having: predicate`count(*) > 1`, limit: 1 });
  return (await collect(repeats)).length > 0;
}

/** The same rows in a copy, which holds no others. `here` says where each expression has gone. */
export function movedTo(rows: RowSet, source: Source, from: Relation, here: (value: Sql) => Sql): RowSet {
  const moved = (all: SelectedColumn[]): SelectedColumn[] =>
    all.map((column) => ({ ...column, sql: here(column.sql), size: undefined, hasLiterals: false }));
  return { ...rows, ...allRowsOf(source, from, moved(rows.columns)), groups: moved(rows.groups), key: moved(rows.key) };
}

/** A query on the task's shared scan. Its aggregates must apply `rows.filter`, as `countIn` and `aggregateIn` do. */
export function sharedQuery(rows: RowSet, aggregates: Named, joins?: Sql[]): AggregateQuery {
  return ownQuery(rows, { from: rows.from, joins, where: rows.where }, { rows: countIn(rows), ...aggregates });
}

/** A query on `own`, which are only rows of the set. */
export function ownQuery({ source, groups, mostGroups }: RowSet, own: Rows, aggregates: Named): AggregateQuery {
  return { ...own, source, mostGroups, groups: expressionsOf(groups), aggregates: { rows: ROW_COUNT, ...aggregates } };
}

/** The groups under the names by which `outerQuery` knows them. */
export const groupColumns = ({ groups }: Pick<RowSet, 'groups'>): Named => numbered('g', expressionsOf(groups));

/** A query on the answer to another, which has the set's `groupColumns`. */
export function outerQuery(rows: RowSet, inner: Statement, aggregates: Named): AggregateQuery {
  return { ...ownQuery(rows, { from: subquery(inner, sql`_s`) }, aggregates), groups: numberedNames('g', rows.groups) };
}

export function countIn({ source, filter }: RowSet, ...conditions: Predicate[]): Sql {
  const condition = and(filter, ...conditions);
  return condition === ALWAYS ? ROW_COUNT : source.dialect.countIf(condition);
}

export function aggregateIn({ filter }: RowSet, aggregate: string, value: Sql): Sql {
  return sql`${bare(aggregate)}(${when(filter, value)})`;
}
