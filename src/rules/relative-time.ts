import type { DateTime } from 'luxon';
import { DAY, DURATION, milliseconds } from '../support/time.js';

/** `now` or `today`, with an offset such as `- 2h`. */
interface RelativeTime {
  anchor: 'now' | 'today';
  /** In milliseconds, with days of 24 hours. */
  offset: number;
  /** Whether the offset goes by the calendar, which a clock change does not shift. */
  isInDays: boolean;
}

const LONGEST_OFFSET = 100_000 * DAY;

/** Undefined unless it is spelled as one. */
export function relativeTime(text: string): RelativeTime | undefined {
  const [, anchor, sign, span = '0d'] = /^\s*(now|today)\s*(?:([-+])\s*(.*?)\s*)?$/.exec(text) ?? [];
  if ((anchor !== 'now' && anchor !== 'today') || !DURATION.test(span)) return undefined;
  return { anchor, offset: (sign === '-' ? -1 : 1) * milliseconds(span), isInDays: /[dw]$/.test(span) };
}

/** What is wrong with one that is well spelled, in words that follow an option's name. */
export function relativeTimeFault({ anchor, offset, isInDays }: RelativeTime): string | undefined {
  if (Math.abs(offset) > LONGEST_OFFSET) return 'has an offset of more than 100,000 days.';
  if (anchor === 'today' && !isInDays)
    return 'can move "today" only by days or weeks, as in today + 30d. For hours or minutes, use "now".';
  return isInDays && offset % DAY
    ? 'must move by whole days. Write part of a day in hours, as in now - 36h.'
    : undefined;
}

/** The moment, or for `today` some moment of the day, in the zone of `now`. */
export const momentOf = ({ offset, isInDays }: RelativeTime, now: DateTime): DateTime =>
  now.plus(isInDays ? { days: offset / DAY } : offset);

/** Whether the first is after the second at every time of day. */
export const isAlwaysAfter = (a: RelativeTime, b: RelativeTime): boolean =>
  a.anchor === b.anchor ? a.offset > b.offset : a.offset - b.offset >= DAY;
