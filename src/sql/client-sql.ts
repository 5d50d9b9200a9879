import type { DateTime } from 'luxon';
import type { Column } from './column.js';
import type { Token } from './lexer.js';
import { escapeRegex } from './regex.js';
import type { Predicate, Sql, Statement } from './sql.js';

/** How to write for a person, who pastes it into the source's own client. That has none of Assay's session settings. */
export interface ClientSql {
  /** As the dialect's, without what only makes it quicker. */
  isBlank(text: Sql): Predicate;
  matches?(text: Sql, regex: string): Predicate;
  /** Drops what the dialect adds for columns of any kind, where it changes nothing. */
  shorter?<T extends Sql>(text: T): T;
  /** Whether the server is slow on large tables with a query after NOT IN, or beside an OR. */
  prefersExists?: boolean;
  /** A timestamp as the source printed it. */
  timestamp(printed: string): Sql;
  /** Whether the session's zone decides the day and hour of the column's values. */
  isZoned(column: Column): boolean;
  /** The literal that compares with the bare column as the dialect's instant does with its native form. */
  instantFor(column: Column, time: DateTime): Sql;
  /** Whether that literal needs the session's zone, where the column is zoned. */
  hasLocalInstants?: boolean;
  /** A string literal in characters that a clipboard and a terminal leave alone. */
  pastable(literal: string, before?: Token): string;
  /** Puts those of Assay's settings before it that may change its rows. */
  withSettings(select: Statement, needsZone: boolean): string;
  /** Present where the client can run a script that changes rows. */
  script?: ScriptSql;
}

/** Its literals are one line each, and mean the same under any setting, so that no value can end its own quotes. */
export interface ScriptSql {
  /** How to feed the script to the client, so that it stops at the first error. */
  command: string;
  /** Begins a transaction in which values are printed and read as in Assay's own session. */
  opening(): Statement[];
  text(value: string): Sql;
  /** A value for the column, from text as the source prints it. */
  literal(value: string, column: Column): Sql;
}

/** Tabs, line breaks, no-break spaces and the like. */
export const INVISIBLE = /(?! )[\p{C}\p{Z}]/gu;

export const hasInvisible = (text: string): boolean => text.search(INVISIBLE) >= 0;

export const SHORT_ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r' };

export const hexOf = (character: string, digits: number): string =>
  Number(character.codePointAt(0)).toString(16).padStart(digits, '0');

export const onTheClock = (time: DateTime): string =>
  String(time.toSQL({ includeOffset: false })).replace(/\.000$/, '');

const HOLE = '\0' as Sql;

/** Wherever the text has what `from` makes of some operand, puts what `to` makes of it. */
export function replaceForm<T extends Sql>(text: T, from: (operand: Sql) => Sql, to: (operand: Sql) => Sql): T {
  const [start, ...rest] = from(HOLE).split(HOLE).map(escapeRegex);
  const form = new RegExp(`${start}((?:(?!${start}).)+?)${rest.join('\\1')}`, 'gs');
  const replaced = text.replace(form, (_, operand: Sql) => to(operand)) as T;
  // One may be the operand of another.
  return replaced === text ? text : replaceForm(replaced, from, to);
}
