import type { Row, Source } from '../sources/source.js';
import { and, isIn, isNotNull, isNull, NEVER, or } from '../sql/predicate.js';
import { predicate, sql, type Predicate, type Sql } from '../sql/sql.js';
import { distinct } from '../support/collections.js';
import { canonical, literalOf, type FieldSql } from './field-sql.js';

/** Some fields of some rows, by which to find those again. */
export interface Marks {
  values: FieldSql[];
  cells: Row[];
}

const SHORT_LIST = 20;

/** The rows in which a value is as the source has printed it. */
export function hasValue(
  { dialect, settings: { timezone } }: Source,
  { sql: value, present = value, type }: Pick<FieldSql, 'sql' | 'type'> & { present?: Sql },
  printed: string | null,
): Predicate {
  if (printed === null) return isNull(sql`(${value})`);
  const literal = literalOf(dialect, canonical(printed, type, timezone), type, timezone);
  return literal === undefined ? NEVER : predicate`(${present}) = ${literal}`;
}

/** It finds no row in which one of the values is missing. */
export function isAmong(source: Source, { values, cells }: Marks): Predicate {
  const { dialect, settings } = source;
  const presents = values.map(({ present }) => present);
  const rows = cells
    .map((row) =>
      values.flatMap(({ type }, index) => {
        const cell = row[index] ?? null;
        return (cell !== null && literalOf(dialect, cell, type, settings.timezone)) || [];
      }),
    )
    .filter((row) => row.length === values.length);
  // With a NULL among them, the values would be held against each row in turn.
  if (values.length > 1 && rows.length > SHORT_LIST && dialect.isInRows)
    return and(...presents.map((one) => isNotNull(sql`(${one})`)), dialect.isInRows(presents, rows));
  const inLists = presents.map((present, index) => {
    const literals = distinct(rows.map((row) => row[index] as Sql));
    return (literals.length > SHORT_LIST && dialect.isInMany?.(present, literals)) || isIn(present, literals);
  });
  if (values.length === 1) return and(...inLists);
  const isRow = (row: Sql[]): Predicate =>
    and(...presents.map((one, index) => predicate`(${one}) = ${row[index] as Sql}`));
  // The lists turn most rows away, and far more quickly.
  return and(...inLists, or(...rows.map(isRow)));
}
