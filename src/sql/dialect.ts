import type { DateTime } from 'luxon';
import type { ClientSql } from './client-sql.js';
import type { Column } from './column.js';
import type { Syntax } from './lexer.js';
import { standardSelect, type Select } from './select.js';
import { joined, relation, sql, type Predicate, type Relation, type Sql, type Statement } from './sql.js';

/** All the SQL that differs between sources. Regular expressions are given in JavaScript's syntax. */
export interface Dialect {
  syntax?: Syntax;
  /** Present where people have a client of their own for the source. */
  client?: ClientSql;
  select(select: Select): Statement;
  name(identifier: string): Sql;
  text(literal: string): Sql;
  instant(time: DateTime): Sql;
  /** A time on a clock, for a source that is slow to compare an instant with a column that has no zone. */
  clockTime?(time: DateTime): Sql;
  /** Text that compares exactly, whatever the column's collation. */
  asText(value: Sql, column: Column): Sql;
  /** A value of the column's own type, in the form that compares with this dialect's literals. */
  native?(value: Sql, column: Column): Sql;
  /** Bytes as hexadecimal digits, where `asText` spells them otherwise. */
  asHex?(value: Sql): Sql;
  /** Text as a value of the column's own type, where the source does not take it for one by itself. */
  ownLiteral?(text: string, column: Column): Sql;
  /** For a value of any type that has equality: one that is never NULL, and equal just when it is. */
  nullSafe?(value: Sql): Sql;
  matches(text: Sql, regex: string): Predicate;
  /** Replaces every match. `$1` in the replacement is the first group, and `$0` the whole match. */
  replace(text: Sql, regex: string, replacement: string): Sql;
  /** Where a statement with more regular expressions than `most` is slow, or refused. Repeats count only with `eachUse`. */
  patterns?: { most: number; in: (text: Sql) => string[]; eachUse?: boolean };
  /** What lies between the marks of a text, counted from 1. The text must have that many pieces, or end in an empty one. */
  piece(text: Sql, mark: string, position: number): Sql;
  /** The text that a valid JSON string spells. */
  jsonText(string: Sql): Sql;
  /** A list or a struct as JSON text, where `asText` spells it otherwise. */
  asJson?(value: Sql): Sql;
  /** True for text that is empty or only white space. */
  isBlank(text: Sql): Predicate;
  length(text: Sql): Sql;
  /** Where that is quicker to tell. */
  byteLength?(text: Sql): Sql;
  countIf(condition: Predicate): Sql;
  /** The width of the exact number type. Undefined where it has no limit. */
  decimals?: { digits: number; scale: number };
  toDecimal(value: Sql, scale: number): Sql;
  toInteger(value: Sql): Sql;
  toDouble(value: Sql): Sql;
  /** Takes valid ISO 8601 text, or a date. Without an offset, the time is in the source's zone. */
  toTimestamp(value: Sql, from: 'text' | 'date'): Sql;
  /** A count from the start of 1970 as a timestamp: in UTC or, if it is local, on the clock of the source's zone. */
  fromMicroseconds(value: Sql, isLocal: boolean): Sql;
  /** `in` with a long list, where the source would go through the plain form value by value. */
  isInMany?(value: Sql, literals: Sql[]): Predicate;
  /** Whether several values are together one of many rows of literals. */
  isInRows?(values: Sql[], rows: Sql[][]): Predicate;
  /** Whether `now()` and its like give one time throughout a snapshot. */
  hasStillClock?: boolean;
  /** A new number from 0 up to 1 for each row. */
  random: Sql;
  /** How many of the ascending `starts`, which are literals, a date or timestamp has reached. */
  bucket(value: Sql, starts: Sql[]): Sql;

  /** What to join or partition by in place of text, where the source cannot do so on text of any length. */
  textKey?(text: Sql): Sql;
  /** Text as it is best sorted into many groups, which is byte by byte, and the way back. With `textKey`, only short text. */
  bytewise?: { keyOf(text: Sql): Sql; textOf(key: Sql): Sql };
}

export const BLANKS = ' \t\r\n\u00a0';
export const ESCAPED_BLANKS = sql`E' \\t\\r\\n\u00a0'`;

export const doubleQuoted = (identifier: string): Sql => `"${identifier.replaceAll('"', '""')}"` as Sql;
export const singleQuoted = (literal: string): Sql => `'${literal.replaceAll("'", "''")}'` as Sql;
export const dateLiteral = (date: DateTime | string): Sql =>
  sql`date ${singleQuoted(typeof date === 'string' ? date : String(date.toISODate()))}`;

/** A type as the source itself has named it. */
export const typeName = (nativeType: string): Sql => nativeType as Sql;
export const backslashGroups = (replacement: string): string => replacement.replace(/\$(\d)/g, '\\$1');

/** As in `(1, 2), (3, 4)`. */
export const tuples = (rows: Sql[][]): Sql => joined(rows.map((row) => sql`(${joined(row)})`));

/** What most dialects have in common. Each replaces what it spells otherwise. */
export const USUAL = {
  select: standardSelect,
  name: doubleQuoted,
  text: singleQuoted,
  instant: (time) => sql`timestamptz ${singleQuoted(String(time.toISO()))}`,
  length: (text) => sql`length(${text})`,
  piece: (text, mark, position) => sql`split_part(${text}, ${singleQuoted(mark)}, ${position})`,
  countIf: (condition) => sql`count(*) filter (where ${condition})`,
  random: sql`random()`,
  decimals: { digits: 38, scale: 37 },
  // The cast never meets a bad value, but an optimizer may lift it out of the CASE that guards it.
  toDecimal: (value, scale) => sql`try_cast(${value} as decimal(38, ${scale}))`,
  toInteger: (value) => sql`try_cast(${value} as integer)`,
  toDouble: (value) => sql`try_cast(${value} as double)`,
} satisfies Partial<Dialect>;

/** Quotes each part of `schema.table`. A part that holds a dot is written in quotes. */
export const qualifiedName = (dialect: Dialect, table: string): Relation =>
  relation`${joined(nameParts(table).map(dialect.name), sql`.`)}`;

export function nameParts(table: string): string[] {
  return [...table.matchAll(/"([^"]+)"|`([^`]+)`|([^.]+)/g)].map((match) => match[1] ?? match[2] ?? match[0]);
}

export const nameOfParts = (parts: string[]): string =>
  parts.map((part) => (part.includes('.') ? `"${part}"` : part)).join('.');

/** A table's name without its schema, in lower case. */
export const lastPartOf = (table: string): string => nameParts(table.toLowerCase()).slice(-1).join();
