import type { Column, OwnType } from '../../sql/column.js';
import { typeName, type Dialect } from '../../sql/dialect.js';
import { UNKNOWN_SYNTAX } from '../../sql/lexer.js';
import { when } from '../../sql/predicate.js';
import { predicate, sql, type Sql } from '../../sql/sql.js';
import { columnOf } from '../duckdb/columns.js';
import { duckdbDialect } from '../duckdb/dialect.js';
import type { Kind, RemoteColumn } from './kinds.js';
import type { ColumnTally } from './process/row-writer.js';

/** DuckDB's type for each kind. Those of numbers are widened to what has been fetched. */
const TYPES: Record<Kind, string> = {
  text: 'varchar',
  padded: 'varchar',
  loose: 'varchar',
  integer: 'bigint',
  decimal: 'decimal(38,9)',
  single: 'float',
  double: 'double',
  boolean: 'boolean',
  date: 'date',
  timestamp: 'timestamp',
  instant: 'timestamp with time zone',
  // DuckDB's nanoseconds end in 2262, and tables have 9999-12-31.
  'fine time': 'varchar',
  uuid: 'uuid',
  json: 'json',
  binary: 'blob',
};

/** These are held as their text. */
const OWN_TYPES: [RegExp, OwnType][] = [
  [/^(time|interval)\b/, 'time'],
  [/^(inet[46]?|cidr)$/, 'ip'],
];

const WIDEST_DECIMAL = 38;
/** Up to here a number fits 64 bits, and is read much faster. */
const NARROW = 18;

export const emptyTypeOf = ({ kind }: RemoteColumn): Sql => typeName(TYPES[kind]);

function declaredTypeOf({ typeName: name, dataTypeName, kind, columnSize, decimalDigits }: RemoteColumn): string {
  const type = name || dataTypeName.replace(/^SQL_(TYPE_)?/, '').toLowerCase();
  if (type.includes('(')) return type;
  if (/^(numeric|number|decimal)$/.test(type)) return `${type}(${columnSize},${decimalDigits})`;
  if (/^(date)?time/.test(type)) return `${type}(${decimalDigits})`;
  return (kind === 'text' || kind === 'padded') && /char2?$/.test(type) ? `${type}(${columnSize})` : type;
}

export function heldColumnOf(remote: RemoteColumn): Column {
  const fullType = declaredTypeOf(remote);
  const column = { ...columnOf(remote.name, TYPES[remote.kind]), fullType, notNull: remote.notNull };
  if (remote.kind === 'text' || remote.kind === 'padded')
    return { ...column, ownType: OWN_TYPES.find(([name]) => name.test(fullType))?.[1] };
  if (remote.kind === 'fine time') return { ...column, type: 'timestamp', needsCast: true, hasEquality: true };
  if (remote.kind === 'decimal') return { ...column, isOrdinary: (value) => predicate`isfinite(${value})` };
  return remote.kind === 'loose' ? { ...column, untyped: true } : column;
}

/** DuckDB takes no space before an offset. */
const asInstant = (text: Sql): Sql =>
  sql`try_cast(regexp_replace(${text}, '(:\\d\\d(?:\\.\\d{1,6})?)\\d* ?([-+][\\d:]+)?$', '\\1\\2') as timestamptz)`;

/** A fetched text in its column's type, or NULL if it is not of that type. */
export function heldValueOf(text: Sql, { kind }: RemoteColumn, { whole, scale, hasNonFinite }: ColumnTally): Sql {
  const as = (type: string, value = text): Sql => sql`try_cast(${value} as ${typeName(type)})`;
  const digits = whole + scale;
  if (kind === 'integer')
    return when(predicate`not contains(${text}, '.')`, as(digits > NARROW ? 'hugeint' : 'bigint'));
  if (kind === 'decimal' && (hasNonFinite || digits > WIDEST_DECIMAL)) return as('double');
  if (kind === 'decimal') return as(`decimal(38,${scale})`, digits > NARROW ? text : as(`decimal(18,${scale})`));
  if (kind === 'single') return as('float', as('double'));
  if (kind === 'binary') return sql`unhex(${text})`;
  if (kind === 'instant') return sql`coalesce(${as('timestamptz')}, ${asInstant(text)})`;
  return kind === 'fine time' ? when(predicate`${asInstant(text)} is not null`, text) : as(TYPES[kind]);
}

/** A fine time is held as its text, which tells values apart. It compares to the microsecond, as all times do. */
export const odbcDialect: Dialect = {
  ...duckdbDialect,
  syntax: UNKNOWN_SYNTAX,
  native: (value, column) =>
    column.type === 'timestamp' && column.nativeType === 'varchar'
      ? asInstant(value)
      : (duckdbDialect.native?.(value, column) ?? value),
};
