import { isIsoTime, parseTime } from '../fields/field-sql.js';
import { Text } from '../options/decorators.js';
import { sql } from '../sql/sql.js';
import { Exact, NUMBER } from '../support/exact.js';
import { grouped } from '../support/wording.js';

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

type Limit = (typeof BREACHES)['min'] & { bound: string };

export const Bound = (help: string): PropertyDecorator =>
  Text(help, {
    check: (text) =>
      NUMBER.test(text) || isIsoTime(text) ? undefined : 'must be a number, or a date such as 2027-03-01.',
  });

export function limitsOf(limits: Limits): Limit[] {
  return (['min', 'max', 'above', 'below'] as const).flatMap((key) => {
    const bound = limits[key];
    return bound === undefined ? [] : { ...BREACHES[key], bound };
  });
}

export function breachInWords(limits: Limit[]): string {
  return limits.map(({ words, bound }) => `${words} ${grouped(bound)}`).join(' or ');
}

/** Orders two numbers or two times. */
export function compare(a: string, b: string, zone = 'utc'): number {
  return NUMBER.test(a) ? new Exact(a).cmp(b) : parseTime(a, zone).toMillis() - parseTime(b, zone).toMillis();
}

export function limitConflicts(limits: Limits): string[] {
  const bounds = limitsOf(limits).map(({ bound }) => bound);
  if (new Set(bounds.map((bound) => NUMBER.test(bound))).size > 1) return ['mixes numbers and dates in its bounds.'];
  const [lower, upper] = [limits.min ?? limits.above, limits.max ?? limits.below];
  return lower !== undefined && upper !== undefined && compare(lower, upper) > 0
    ? ['has a lower bound above its upper bound.']
    : [];
}
