import type { DateTime } from 'luxon';
import type { Column } from './column.js';
import type { Syntax } from './lexer.js';

/** All the SQL that differs between sources. Regular expressions are given in JavaScript's syntax. */
export interface Dialect {
  syntax?: Syntax;
  name(identifier: string): string;
  text(literal: string): string;
  instant(time: DateTime): string;
  /** Text that compares exactly, whatever the column's collation. */
  asText(sql: string, column: Column): string;
  /** A value of the column's own type, in the form that compares with this dialect's literals. */
  native?(sql: string, column: Column): string;
  /** Bytes as hexadecimal digits, where `asText` spells them otherwise. */
  asHex?(sql: string): string;
  /** Text as a value of the column's own type, where the source does not take it for one by itself. */
  ownLiteral?(text: string, column: Column): string;
  /** For a value of any type that has equality: one that is never NULL, and equal just when it is. */
  nullSafe?(sql: string): string;
  matches(text: string, regex: string): string;
  /** Replaces every match. `$1` in the replacement is the first group. */
  replace(text: string, regex: string, replacement: string): string;
  /** True for text that is empty or only white space. */
  isBlank(text: string): string;
  length(text: string): string;
  countIf(condition: string): string;
  /** The width of the exact number type. Undefined where it has no limit. */
  decimals?: { digits: number; scale: number };
  toDecimal(sql: string, scale: number): string;
  toInteger(sql: string): string;
  toDouble(sql: string): string;
  /** Takes valid ISO 8601 text, or a date. Without an offset, the time is in the source's zone. */
  toTimestamp(sql: string, from: 'text' | 'date'): string;
  /** A count from the start of 1970 as a timestamp: in UTC or, if it is local, on the clock of the source's zone. */
  fromMicroseconds(sql: string, isLocal: boolean): string;
  /** A new number from 0 up to 1 for each row. */
  random: string;
  /** How many of the ascending `starts`, which are literals, a date or timestamp has reached. */
  bucket(sql: string, starts: string[]): string;
  /** What should follow a GROUP BY that leaves about one group for each row. */
  afterManyGroups?(ordinals: string): string;
  /** What to join or partition by in place of text, where the source cannot do so on text of any length. */
  textKey?(text: string): string;
}

export const BLANKS = ' \t\r\n\u00a0';

export const doubleQuoted = (identifier: string): string => `"${identifier.replaceAll('"', '""')}"`;
export const singleQuoted = (literal: string): string => `'${literal.replaceAll("'", "''")}'`;
export const backslashGroups = (replacement: string): string => replacement.replace(/\$(\d)/g, '\\$1');
export const filteredCount = (condition: string): string => `count(*) filter (where ${condition})`;

/** Brackets SQL that a user wrote. The line break ends any comment that it closes with. */
export function bracketed(sql: string): string {
  const body = sql.trim().replace(/;+$/, '');
  return /--|#/.test(body) ? `(${body}\n)` : `(${body})`;
}

/** Quotes each part of `schema.table`. A part that holds a dot is written in quotes. */
export function qualifiedName(dialect: Pick<Dialect, 'name'>, table: string): string {
  return nameParts(table)
    .map((part) => dialect.name(part))
    .join('.');
}

export function nameParts(table: string): string[] {
  return [...table.matchAll(/"([^"]+)"|`([^`]+)`|([^.]+)/g)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
}

export function and(...conditions: (string | undefined)[]): string {
  const parts = [...new Set(conditions)].filter((condition) => condition && condition !== 'true');
  return parts.includes('false') ? 'false' : parts.join(' and ') || 'true';
}

export function or(...conditions: (string | undefined)[]): string {
  const parts = [...new Set(conditions)].filter((condition) => condition && condition !== 'false');
  return parts.length > 1 ? `(${parts.join(' or ')})` : (parts[0] ?? 'false');
}

export function not(condition: string): string {
  if (condition === 'true' || condition === 'false') return String(condition === 'false');
  return /^\S+ is null$/.test(condition) ? condition.replace(/null$/, 'not null') : `not (${condition})`;
}

/** The value where the condition holds, and NULL elsewhere. */
export function when(condition: string, value: string): string {
  return condition === 'true' ? value : `case when ${condition} then ${value} end`;
}

export function whereClause(condition: string): string {
  return condition === 'true' ? '' : `\nwhere ${condition}`;
}

export const textList = (dialect: Dialect, texts: string[]): string =>
  texts.map((text) => dialect.text(text)).join(', ');
