import { CronExpressionParser } from 'cron-parser';
import { SECOND } from '../support/time.js';

export interface Timetable {
  schedule: string;
  timezone: string;
}

/** After an outage of a frequent schedule, slots past this many are recorded as one. */
export const MOST_MISSED = 1000;

export function slotAfter({ schedule, timezone }: Timetable, time: Date): Date {
  return CronExpressionParser.parse(schedule, { currentDate: time, tz: timezone }).next().toDate();
}

export interface Due {
  /** The latest slot that has come. */
  slot: Date;
  missed: Date[];
  /** Whether more slots were missed than are listed. */
  missedMore: boolean;
  next: Date;
}

/** What to do at `now`, given the first slot that has not been dealt with, which has come. */
export function dueSlots(timetable: Timetable, first: Date, now: Date): Due {
  const missed: Date[] = [];
  let slot = first;
  let next = slotAfter(timetable, slot);
  while (next <= now && missed.length < MOST_MISSED) {
    missed.push(slot);
    [slot, next] = [next, slotAfter(timetable, next)];
  }
  const missedMore = next <= now;
  // cron-parser's prev() mishandles clock changes, so the latest slot is found by stepping back and then forward.
  if (missedMore) {
    let back = SECOND;
    while ((next = slotAfter(timetable, new Date(now.getTime() - back))) > now) back *= 2;
    while (next <= now) [slot, next] = [next, slotAfter(timetable, next)];
  }
  return { slot, missed, missedMore, next };
}
