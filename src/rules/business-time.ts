import type { DateTime } from 'luxon';
import { cached } from '../support/collections.js';
import type { HolidayOn } from './holidays.js';

// A stand-in such as 0001-01-01 must not cost a walk through the centuries.
const MOST_DAYS_BACK = 3660;

/** Gives a way to tell how much of the time from a moment until `now` fell on weekends and holidays, in its zone. */
export function timeOffUntil(now: DateTime, holidayOn: HolidayOn): (since: number) => number {
  const days = new Map<number, { start: number; isOff: boolean }>();
  const dayAt = (back: number): { start: number; isOff: boolean } =>
    cached(days, back, () => {
      const day = now.minus({ days: back }).startOf('day');
      return { start: day.toMillis(), isOff: day.weekday > 5 || !!holidayOn(day) };
    });
  return (since) => {
    let timeOff = 0;
    for (let back = 0, end = now.toMillis(); end > since && back < MOST_DAYS_BACK; back++) {
      const { start, isOff } = dayAt(back);
      if (isOff) timeOff += end - Math.max(start, since);
      end = start;
    }
    return timeOff;
  };
}
