import { CronExpressionParser, type CronExpression } from 'cron-parser';
import { Info } from 'luxon';
import { cached, distinct } from '../../support/collections.js';
import { DAY, MINUTE, SECOND } from '../../support/time.js';

export interface Timetable {
  schedule: string;
  timezone: string;
}

/** After an outage of a frequent schedule, slots past this many are recorded as one. */
export const MOST_MISSED = 1000;

const expressions = new Map<string, CronExpression>();

/**
 * cron-parser only matches the clock face here. Given a zone, it loses slots or loops where clocks move by half an hour.
 * A schedule for every hour follows real time. Any other runs once for each time on the clock: the first time round in
 * a repeated hour, and as much later as the clock jumped if its time was skipped.
 */
export function slotAfter({ schedule, timezone }: Timetable, time: Date): Date {
  const expression = cached(expressions, schedule, () => CronExpressionParser.parse(schedule, { tz: 'UTC' }));
  const zone = Info.normalizeZone(timezone);
  const offsetAt = (instant: number): number => zone.offset(instant) * MINUTE;
  const matchAfter = (instant: number, offset: number): number => {
    expression.reset(new Date(instant + offset));
    return expression.next().getTime() - offset;
  };
  const counts = (instant: number, offset: number): boolean => {
    if (expression.fields.hour.values.length === 24) return offsetAt(instant) === offset;
    const around = [offsetAt(instant - DAY), offsetAt(instant + DAY)];
    return offset === (around.find((other) => offsetAt(instant + offset - other) === other) ?? around[0]);
  };

  for (let from = time.getTime(); ;) {
    const guess = matchAfter(from, offsetAt(from));
    const offsets = distinct([from - DAY, from + DAY, guess - DAY, guess + DAY].map(offsetAt));
    if (offsets.length === 1) return new Date(guess);
    const matches = offsets.map((offset) => ({ offset, instant: matchAfter(from, offset) }));
    const first = (from = Math.min(...matches.map(({ instant }) => instant)));
    if (matches.some(({ instant, offset }) => instant === first && counts(instant, offset))) return new Date(first);
  }
}

interface Due {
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
  // The latest slot is found by stepping back until one lies ahead, and then forward.
  if (missedMore) {
    let back = SECOND;
    while ((next = slotAfter(timetable, new Date(now.getTime() - back))) > now) back *= 2;
    while (next <= now) [slot, next] = [next, slotAfter(timetable, next)];
  }
  return { slot, missed, missedMore, next };
}
