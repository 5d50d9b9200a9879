import { BLANKS, type Dialect } from '../../sql/dialect.js';
import { isIn } from '../../sql/predicate.js';
import { predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';

/** Which part is wanted, and how the whole is written. */
export interface PartSpec {
  part: string;
  country?: string;
  separator?: string;
  equals?: string;
}

export interface Taken {
  /** Empty or NULL where the whole lacks the part, or cannot be taken apart. */
  part: Sql;
  /** Whether the whole cannot be taken apart. NULL where it is NULL. */
  isUnfit: Predicate;
}

/**
 * Takes text apart in the source's own SQL, so that a part can stand wherever a column can.
 *
 * PostgreSQL prefers the longest of several matches, and the others the first. So the choices in a pattern must
 * exclude each other, or end at the same place. It is also ten times as slow on a long pattern that has groups.
 */
export type Grammar = (dialect: Dialect, whole: Sql, spec: PartSpec) => Taken | Promise<Taken>;

/** Set between the pieces of a value. A grammar first wipes it from the text. */
export const MARK = '¦';
export const BLANK = `[${BLANKS}]`;
/** Any text, with its line breaks. */
export const REST = '.*(?:\\n.*)*';
/** Anything but the digits and signs of Latin-1. `\p{L}` would be spelled out in thousands of characters. */
export const LETTER = '[^ -@\\[-`{-¿]';

const LONGEST = 300;

/** One of the words, which are patterns set apart by spaces. An underscore stands for a space. */
export const either = (words: string): string => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

export const inAnyCase = (pattern: string): string =>
  pattern.replace(/\p{Ll}/gu, (letter) => `[${letter.toUpperCase()}${letter}]`);

/** For a replacement that keeps groups of `pattern`: text that does not match leaves them all empty. */
export const orNothing = (pattern: string): string => `^(?:${pattern}|${REST})$`;

export const isEmpty = (text: Sql): Predicate => predicate`${text} = ''`;

/** Whether it is only so many marks. MariaDB replaces nothing in empty text, which then has none. */
export const isOnlyMarks = ({ text }: Dialect, pieces: Sql, count: number): Predicate =>
  isIn(pieces, [text(MARK.repeat(count)), text('')]);

/** Replaces each pattern in turn. */
export const rewritten = (dialect: Dialect, text: Sql, ...steps: [regex: string, replacement: string][]): Sql =>
  steps.reduce((before, step) => dialect.replace(before, ...step), text);

/** Text that is far too long for a name or an address becomes empty, since some sources would take long to refuse it. */
export const ifShort = (dialect: Dialect, text: Sql): Sql =>
  sql`case when ${dialect.length(text)} > ${LONGEST} then '' else ${text} end`;

const BETWEEN_MARKS = orNothing(`[^${MARK}]*${MARK}[, ]*([^${MARK}]*)${MARK}.*`);

/** Some groups of the first match, without the commas and spaces before them. */
export const firstFound = (dialect: Dialect, text: Sql, regex: string, groups: string): Sql =>
  sql`trim(${rewritten(dialect, text, [regex, MARK + groups + MARK], [BETWEEN_MARKS, '$1'])})`;
