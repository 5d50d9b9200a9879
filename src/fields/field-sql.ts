import { DateTime } from 'luxon';
import type { Source } from '../sources/source.js';
import type { FieldType, OwnType } from '../sql/column.js';
import { dateLiteral, type Dialect } from '../sql/dialect.js';
import { ALWAYS, isNull, NEVER, oneOrZero } from '../sql/predicate.js';
import { bare, sql, type Predicate, type Sql } from '../sql/sql.js';
import { Exact, NUMBER } from '../support/exact.js';
import { DAY } from '../support/time.js';

/** The rows in which a field has no value, because what it is a part of cannot be taken apart. */
export interface Unfit {
  /** Never NULL itself. */
  condition: Predicate;
  /** As in "full_name cannot be read as a name". */
  fault: string;
  /** For a part: what it is taken from. */
  whole?: Sql;
}

/** A field of one table as SQL, in one type. */
export interface FieldSql {
  name: string;
  type: FieldType;
  /** NULL where the value is missing or does not convert. */
  sql: Sql;
  /** Cheaper than `sql`, but right only in rows where the value is neither missing nor invalid. */
  present: Sql;
  /** The condition that it is NULL, blank or one of the `missing` spellings. Never NULL itself. */
  missing: Predicate;
  /** The condition that it is present but does not convert. Never NULL itself. */
  invalid: Predicate;
  /** For a part, or SQL on one. Those rows count as `invalid`. */
  unfit?: Unfit;
  /** What might make more of its values convert. */
  advice?: string;
  /** The value as the source holds it. */
  raw: Sql;
  rawType: FieldType;
  /** Whether that is binary floating point, or text that can be indexed whole. */
  isDouble?: boolean;
  isShort?: boolean;
  /** Whether it is a timestamp without a zone. */
  isOnClock?: boolean;
  /** `raw` in the type that it spells, if the source has it so. Two are equal just when their text is. */
  twin?: Sql;
  /** How long `raw` is as text, for a column whose values may be huge. */
  size?: Sql;
  /** The column's own type, unless the value was asked for as another. */
  ownType?: OwnType;
  /** The value in that type, where the source tells equal values by it. NULL where `sql` is. */
  identity?: Sql;
  /** The columns that it comes from. */
  columns: string[];
  sensitive: boolean;
}

export const isNumeric = (type: FieldType | undefined): boolean => type === 'number' || type === 'integer';
export const isTemporal = (type: FieldType | undefined): boolean => type === 'date' || type === 'timestamp';

export const TRUE_WORDS = ['true', 't', 'yes', 'y', '1'];
export const FALSE_WORDS = ['false', 'f', 'no', 'n', '0'];

/** Reads a date or timestamp from a config or a source. One without an offset is in `zone`. */
export function parseTime(text: string, zone: string): DateTime {
  return DateTime.fromISO(text.replace(' ', 'T'), { zone });
}

export const isIsoTime = (text: string): boolean => /^\d{4}-\d\d-\d\d/.test(text) && parseTime(text, 'utc').isValid;

/** A config's value as a literal of the type. Undefined if it is not of that type. */
export function literalOf(dialect: Dialect, text: string, type: FieldType, zone: string): Sql | undefined {
  if (type === 'text') return dialect.text(text);
  // MySQL's booleans are integers.
  if (type === 'integer' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true' ? sql`1` : sql`0`;
  if (isNumeric(type)) return NUMBER.test(text) ? bare(new Exact(text).toFixed()) : undefined;
  if (type === 'boolean') {
    const word = text.toLowerCase();
    return TRUE_WORDS.includes(word) ? ALWAYS : FALSE_WORDS.includes(word) ? NEVER : undefined;
  }
  if (!isIsoTime(text)) return undefined;
  return type === 'date' && text.length === 10 ? dateLiteral(text) : dialect.instant(parseTime(text, zone));
}

/** An instant, to compare a timestamp with. Around a change of the clocks, a time on them is not one instant. */
export function instantFor({ dialect, settings }: Source, value: FieldSql, time: DateTime): Sql {
  const there = time.setZone(settings.timezone);
  const isPlain = value.isOnClock && value.present === value.raw && there.minus(DAY).offset === there.plus(DAY).offset;
  return (isPlain && dialect.clockTime?.(there)) || dialect.instant(time);
}

/** One spelling for each value, whichever source printed it. */
export function canonical<T extends string | null>(text: T, type: FieldType, zone: string): string | T {
  if (text === null) return text;
  if (isNumeric(type))
    return /^(0|-?[1-9]\d*)$/.test(text) || !NUMBER.test(text) ? text : new Exact(text).plus(0).toFixed();
  if (type === 'boolean') return String(TRUE_WORDS.includes(text));
  if (type !== 'timestamp') return text;
  // Luxon stops at milliseconds, so the fraction is carried over as it is.
  const fraction = /\.\d*[1-9]/.exec(text)?.[0] ?? '';
  const time = parseTime(text.replace(/\.\d+/, ''), zone).toUTC();
  return time.isValid ? `${time.toISO({ includeOffset: false, suppressMilliseconds: true })}${fraction}Z` : text;
}

const STAND_INS: Record<FieldType, Sql> = {
  text: sql`''`,
  integer: sql`0`,
  number: sql`0`,
  boolean: NEVER,
  date: sql`date '2000-01-01'`,
  timestamp: sql`timestamp '2000-01-01 00:00:00'`,
};

type Comparable = Pick<FieldSql, 'sql' | 'type' | 'identity'>;

/** What to join or group by, to find equal values. NULL stays NULL. */
export function comparable(dialect: Dialect, { sql: value, type, identity }: Comparable): Sql {
  return identity ?? (type === 'text' ? (dialect.textKey?.(value) ?? value) : value);
}

/** Expressions that are never NULL, and all equal just when the values are equal or both NULL. Joins can hash them. */
export function joinKeys(dialect: Dialect, { sql: value, type, identity }: Comparable): Sql[] {
  const lacksValue = oneOrZero(isNull(value));
  if (identity && dialect.nullSafe) return [dialect.nullSafe(identity), lacksValue];
  const filled = sql`coalesce(${value}, ${STAND_INS[type]})`;
  return type === 'text' ? [comparable(dialect, { sql: filled, type })] : [filled, lacksValue];
}

/** To follow a message about values that do not convert. */
export function adviceOn(values: Pick<FieldSql, 'advice'>[]): string {
  const advice = values.find((value) => value.advice)?.advice;
  return advice ? ` (${advice})` : '';
}
