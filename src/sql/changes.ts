import { joined, sql, statement, type Predicate, type Relation, type Sql, type Statement } from './sql.js';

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
