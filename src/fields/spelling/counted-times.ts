import type { Dialect } from '../../sql/dialect.js';
import { when } from '../../sql/predicate.js';
import { bare, predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import { DAY, SECOND } from '../../support/time.js';

/** A time that is written as a count of units. */
interface Count {
  perSecond: number;
  /** What the count is at the start of 1970. */
  at1970: number;
  /** Whether it is read off a clock in the source's zone, and is not an instant. */
  isLocal?: boolean;
}

export const COUNTED_FORMATS: Record<string, Count> = {
  unixSeconds: { perSecond: 1, at1970: 0 },
  unixMilliseconds: { perSecond: 1e3, at1970: 0 },
  unixMicroseconds: { perSecond: 1e6, at1970: 0 },
  unixNanoseconds: { perSecond: 1e9, at1970: 0 },
  spreadsheetDays: { perSecond: SECOND / DAY, at1970: 25_569, isLocal: true },
};

export const countedFormat = (format = ''): Count | undefined =>
  Object.hasOwn(COUNTED_FORMATS, format) ? COUNTED_FORMATS[format] : undefined;

const countAt = (year: number, { perSecond, at1970 }: Count): Sql =>
  bare((at1970 + (Date.UTC(year, 0) / SECOND) * perSecond).toExponential());

/** NULL for a number outside the years 1900 to 9999. */
export function timeOfCount(dialect: Dialect, number: Sql, count: Count): Sql {
  const { perSecond, at1970, isLocal } = count;
  // A spreadsheet's fraction of a day is never exact, so it goes to the nearest second.
  const microseconds = isLocal
    ? sql`round((${dialect.toDouble(number)} - ${at1970}) * ${DAY / SECOND}) * 1000000`
    : perSecond > 1e6
      ? sql`(${number} - ${number} % ${perSecond / 1e6}) / ${perSecond / 1e6}`
      : sql`${dialect.toDecimal(number, 6)} * ${1e6 / perSecond}`;
  const double = dialect.toDouble(number);
  const isInCalendar = predicate`${double} >= ${countAt(1900, count)} and ${double} < ${countAt(10_000, count)}`;
  return dialect.fromMicroseconds(when(isInCalendar, microseconds), !!isLocal);
}

/** For each format, the condition that a number would be a time of recent decades. No two overlap. */
export function plausibleCounts(number: Sql): [format: string, condition: Predicate][] {
  return Object.entries(COUNTED_FORMATS).map(([format, count]) => [
    format,
    predicate`${number} between ${countAt(1975, count)} and ${countAt(2100, count)}`,
  ]);
}
