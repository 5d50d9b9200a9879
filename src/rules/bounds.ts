import type { DateTime } from 'luxon';
import { isIsoTime, parseTime } from '../fields/field-sql.js';
import { Text } from '../options/decorators.js';
import { sql } from '../sql/sql.js';
import { Exact, NUMBER } from '../support/exact.js';
import { grouped } from '../support/wording.js';
import { isAlwaysAfter, momentOf, relativeTime, relativeTimeFault } from './relative-time.js';

export interface Limits {
  min?: string;
  max?: string;
  above?: string;
  below?: string;
}

/** For each limit: the comparison that breaks it, and how to say so. */
const BREACHES = {
  min: { operator: sql`<`, words: 'below', breaks: (order: number) => order < 0 },
  max: { operator: sql`>`, words: 'above', breaks: (order: number) => order > 0 },
  above: { operator: sql`<=`, words: 'not above', breaks: (order: number) => order <= 0 },
  below: { operator: sql`>=`, words: 'not below', breaks: (order: number) => order >= 0 },
};

type Limit = (typeof BREACHES)['min'] & { key: keyof Limits; bound: string; shown: string };

export const Bound = (help: string): PropertyDecorator =>
  Text(`${help} A number, a date, or now or today with any offset, as in today + 30d.`, { check: boundFault });

function boundFault(text: string): string | undefined {
  if (NUMBER.test(text) || isIsoTime(text)) return undefined;
  const relative = relativeTime(text);
  if (relative) return relativeTimeFault(relative);
  return /now|today/i.test(text)
    ? 'must be spelled as in today, today + 30d or now - 2h: in lower case, with one offset in s, m, h, d or w.'
    : 'must be a number, a date such as 2027-03-01, or now or today with any offset, as in today + 30d.';
}

export function limitsOf(limits: Limits): Limit[] {
  return (['min', 'max', 'above', 'below'] as const).flatMap((key) => {
    const bound = limits[key];
    return bound === undefined ? [] : { ...BREACHES[key], key, bound, shown: grouped(bound) };
  });
}

/** The limits with `now` and `today` worked out, for dates or for timestamps. Days are those of the zone of `now`. */
export function limitsAt(limits: Limits, now: DateTime, areDates: boolean): Limit[] {
  return limitsOf(limits).map((limit) => {
    const relative = relativeTime(limit.bound);
    if (!relative) return limit;
    const moment = momentOf(relative, now);
    const at = (bound: string | null, shown = bound): Limit => ({
      ...limit,
      bound: String(bound),
      shown: `${limit.bound.trim()} (${shown})`,
    });
    if (areDates) return at(moment.toISODate());
    if (relative.anchor === 'now')
      return at(moment.toISO(), moment.startOf('second').toISO({ suppressMilliseconds: true }));
    if (limit.key === 'min' || limit.key === 'below') return at(moment.startOf('day').toISO(), moment.toISODate());
    // A timestamp is past a day only once the next has begun.
    const { operator, breaks } = BREACHES[limit.key === 'max' ? 'below' : 'min'];
    return { ...at(moment.plus({ days: 1 }).startOf('day').toISO(), moment.toISODate()), operator, breaks };
  });
}

export function breachInWords(limits: Limit[]): string {
  return limits.map(({ words, shown }) => `${words} ${shown}`).join(' or ');
}

/** Orders two numbers or two times. */
export function compare(a: string, b: string, zone = 'utc'): number {
  return NUMBER.test(a) ? new Exact(a).cmp(b) : parseTime(a, zone).toMillis() - parseTime(b, zone).toMillis();
}

export function limitConflicts(limits: Limits): string[] {
  const bounds = limitsOf(limits).map(({ bound }) => bound);
  if (new Set(bounds.map((bound) => NUMBER.test(bound))).size > 1) return ['mixes numbers and dates in its bounds.'];
  const [lower, upper] = [limits.min ?? limits.above, limits.max ?? limits.below];
  return lower !== undefined && upper !== undefined && isAbove(lower, upper)
    ? ['has a lower bound above its upper bound.']
    : [];
}

/** A fixed date and a moving one are in order on some days, so that is no fault of the config. */
function isAbove(lower: string, upper: string): boolean {
  const [from, to] = [relativeTime(lower), relativeTime(upper)];
  return from && to ? isAlwaysAfter(from, to) : !from && !to && compare(lower, upper) > 0;
}
