import type { BoundTable } from '../fields/bound-table.js';
import type { FieldSql } from '../fields/field-sql.js';
import type { AggregateQuery } from '../sources/scan.js';
import type { Source } from '../sources/source.js';
import type { FieldType } from '../sql/column.js';
import { and, when, whereClause } from '../sql/dialect.js';

/** Something to read from each row. */
export interface SelectedColumn {
  name: string;
  sql: string;
  type: FieldType;
  sensitive: boolean;
}

/** The rows that one check looks at, and the groups that it judges apart. */
export interface RowSet {
  source: Source;
  from: string;
  /** The task's filter and window. Every check of the task has it, so it goes in the scan's WHERE. */
  where: string;
  /** The rule's own filter. It goes inside the aggregates, so that the scan can be shared. */
  filter: string;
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
}

export function rowSetOf(table: BoundTable, parts: Partial<RowSet> = {}): TableRowSet {
  const cells = table.table.columns.map((column) => ({
    name: column.name,
    sql: table.columnSql(column),
    type: column.type,
    sensitive: table.isSensitive(column.name),
  }));
  return {
    table,
    source: table.source,
    from: table.from,
    where: 'true',
    filter: 'true',
    groups: [],
    key: [],
    columns: cells,
    ...parts,
  };
}

export const asColumn = ({ name, sql, type, sensitive }: FieldSql): SelectedColumn => ({ name, sql, type, sensitive });

/** A value as the source holds it, so that one which does not convert can still be seen. */
export function rawColumn({ name, raw, rawType, sensitive }: FieldSql): SelectedColumn {
  return { name, sql: raw, type: rawType, sensitive };
}

/** FROM and WHERE for the rows in scope that also meet a condition. */
export function rowsIn({ from, where, filter }: RowSet, condition = 'true', joins = ''): string {
  return from + joins + whereClause(and(where, filter, condition));
}

/** A query on the task's shared scan. Its aggregates must apply `rows.filter`, as `countIn` and `aggregateIn` do. */
export function sharedQuery(rows: RowSet, aggregates: Record<string, string>, joins = ''): AggregateQuery {
  return ownQuery(rows, rows.from + joins + whereClause(rows.where), { rows: countIn(rows), ...aggregates });
}

/** A query on a relation that holds only rows of the set. */
export function ownQuery(
  { source, groups, mostGroups }: RowSet,
  from: string,
  aggregates: Record<string, string>,
): AggregateQuery {
  return {
    source,
    from,
    groups: groups.map(({ sql }) => sql),
    aggregates: { rows: 'count(*)', ...aggregates },
    mostGroups,
  };
}

export function countIn({ source, filter }: RowSet, ...conditions: string[]): string {
  const condition = and(filter, ...conditions);
  return condition === 'true' ? 'count(*)' : source.dialect.countIf(condition);
}

export function aggregateIn({ filter }: RowSet, aggregate: string, sql: string): string {
  return `${aggregate}(${when(filter, sql)})`;
}

/** `sql as k0, sql as k1` and so on. */
export function aliased(expressions: string[], prefix: string): string[] {
  return expressions.map((sql, index) => `${sql} as ${prefix}${index}`);
}

export function ordinals(count: number): string {
  return Array.from({ length: count }, (_, index) => index + 1).join(', ');
}
