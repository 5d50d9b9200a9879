import type { Row, Source } from '../sources/source.js';
import { and, isIn, isNull, NEVER, or } from '../sql/predicate.js';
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

export function isAmong(source: Source, { values, cells }: Marks): Predicate {
  const inLists = values.map(({ present, type }, index) => {
    const texts = distinct(cells.flatMap((row) => row[index] ?? []));
    const literals = texts.flatMap((text) => literalOf(source.dialect, text, type, source.settings.timezone) ?? []);
    return (
      (literals.length > SHORT_LIST ? source.dialect.isInMany?.(present, literals) : undefined) ??
      isIn(present, literals)
    );
  });
  if (values.length === 1) return and(...inLists);
  // The lists turn most rows away, and far more quickly.
  const each = cells.map((row) => and(...values.map((value, index) => hasValue(source, value, row[index] ?? null))));
  return and(...inLists, or(...each));
}
