import { when, type Dialect } from '../../sql/dialect.js';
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

const countAt = (year: number, { perSecond, at1970 }: Count): number =>
  at1970 + (Date.UTC(year, 0) / SECOND) * perSecond;

/** NULL for a number outside the years 1900 to 9999. */
export function timeOfCount(dialect: Dialect, number: string, count: Count): string {
  const { perSecond, at1970, isLocal } = count;
  // A spreadsheet's fraction of a day is never exact, so it goes to the nearest second.
  const microseconds = isLocal
    ? `round((${dialect.toDouble(number)} - ${at1970}) * ${DAY / SECOND}) * 1000000`
    : perSecond > 1e6
      ? `(${number} - ${number} % ${perSecond / 1e6}) / ${perSecond / 1e6}`
      : `${dialect.toDecimal(number, 6)} * ${1e6 / perSecond}`;
  const [first, last] = [1900, 10_000].map((year) => countAt(year, count).toExponential());
  const isInCalendar = `${dialect.toDouble(number)} >= ${first} and ${dialect.toDouble(number)} < ${last}`;
  return dialect.fromMicroseconds(when(isInCalendar, microseconds), !!isLocal);
}

/** For each format, the condition that a number would be a time of recent decades. No two overlap. */
export function plausibleCounts(number: string): [format: string, condition: string][] {
  return Object.entries(COUNTED_FORMATS).map(([format, count]) => [
    format,
    `${number} between ${countAt(1975, count).toExponential()} and ${countAt(2100, count).toExponential()}`,
  ]);
}
