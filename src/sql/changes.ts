import { joined, sql, statement, type Predicate, type Relation, type Sql, type Statement } from './sql.js';

/** What differs between databases when rows are merged into a table. The table goes by `_t`, and the new rows by `_s`. */
export interface MergeSql {
  /** A type of text that compares exactly, and can be one of so many parts of a primary key. */
  keyText(parts: number): Sql;
  /** Whether the writer's type for numbers keeps this one, where it does not keep all. */
  keepsNumber?(value: string): boolean;
  /** Keeps other writers out until the transaction ends. */
  lock(table: Relation): Statement[];
  /** A temporary table for the answer to a query. */
  temporary(name: Relation, shape: Statement): Statement;
  /** Where the planner must be told that a temporary table has been filled. */
  analyze?(name: Relation): Statement;
  updateFrom(table: Relation, rows: Relation, columns: Sql[], where: Predicate): Statement;
  deleteUsing(table: Relation, rows: Relation, where: Predicate): Statement;
}

export const BEGIN = statement`begin`;
export const COMMIT = statement`commit`;
export const ROLLBACK = statement`rollback`;

/** It takes a parameter for each column of each row. */
export function insertInto(table: Relation, columns: Sql[], rowCount = 1): Statement {
  const row = sql`(${joined(columns.map(() => sql`?`))})`;
  return statement`insert into ${table} (${joined(columns)}) values ${joined(Array<Sql>(rowCount).fill(row))}`;
}

export const deleteFrom = (table: Relation, where?: Predicate): Statement =>
  where ? statement`delete from ${table} where ${where}` : statement`delete from ${table}`;

export const addColumn = (table: Relation, definition: Sql): Statement =>
  statement`alter table ${table} add column ${definition}`;

export const dropTable = (table: Relation): Statement => statement`drop table ${table}`;

export const update = (table: Relation, assignments: Sql[], where: Predicate): Statement =>
  statement`update ${table} set ${joined(assignments)} where ${where}`;

export const insertFrom = (table: Relation, columns: Sql[], rows: Statement): Statement =>
  statement`insert into ${table} (${joined(columns)}) ${rows}`;

/** Only the embedded database has this. */
export const copyToParquet = (rows: Statement, path: Sql): Statement =>
  statement`copy (${rows}) to ${path} (format parquet)`;
