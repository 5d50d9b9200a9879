import { DAY, HOUR, MINUTE } from '../../support/time.js';
import { median } from '../statistics.js';

/** Times here are as the local clock shows them, counted as if that were UTC. */
export const dayOf = (clock: number): number => Math.floor(clock / DAY);
const hourOf = (clock: number): number => Math.round(clock / HOUR);

export interface Rhythm {
  /** The usual time between two points. */
  step: number;
  /** How many points make one turn. */
  cycle: number;
  phaseOf(clock: number): number;
  /** How much history it takes before the rhythm can be told from a fault. */
  warmUp: number;
}

export function rhythmOf(clocks: number[]): Rhythm {
  const recent = clocks.slice(-30);
  const step = median(recent.slice(1).map((clock, index) => clock - (recent[index] ?? 0)));
  if (step > 4 * DAY || step < 5 * MINUTE) return { step, cycle: 1, phaseOf: () => 0, warmUp: 0 };
  if (step > 18 * HOUR) return { step, cycle: 7, phaseOf: (clock) => dayOf(clock) % 7, warmUp: 13 * DAY };
  // Frequent points reach back only a few days, which is enough for the day's rhythm but not the week's.
  const hours = step < 30 * MINUTE ? 24 : 168;
  return { step, cycle: Math.round(DAY / step), phaseOf: (clock) => hourOf(clock) % hours, warmUp: hours * HOUR };
}

/** Earlier days that this one may resemble: for each earlier month or year, the days that could be its counterpart. */
export function likeDays(clock: number): { reason: string; periods: number[][]; fewest: number }[] {
  const date = new Date(clock);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  const today = dayOf(clock);
  const toMonthEnd = dayOf(Date.UTC(year, month + 1, 0)) - today;
  const monthly = [1, 2, 3].map((back) => [
    dayOf(toMonthEnd < 3 ? Date.UTC(year, month - back + 1, -toMonthEnd) : Date.UTC(year, month - back, day)),
    ...(lastWeekday(year, month) === today ? [lastWeekday(year, month - back)] : []),
  ]);
  // A holiday keeps its date, moves to a Friday or Monday beside it, or keeps its weekday and its week of the month.
  const yearly = [1, 2, 3].map((back) => {
    const sameDate = dayOf(Date.UTC(year - back, month, day));
    const observed = { 1: [sameDate - 1], 5: [sameDate + 1] }[date.getUTCDay()] ?? [];
    const weekdays = Array.from({ length: 13 }, (_, index) => sameDate - 6 + index).filter(
      (other) => (today - other) % 7 === 0,
    );
    const weekOf = (dayOfMonth: number): number => Math.ceil(dayOfMonth / 7);
    const isSameWeek = (other: number): boolean =>
      weekOf(day + other - sameDate) === weekOf(day) ||
      (toMonthEnd < 7 && other - sameDate <= toMonthEnd && toMonthEnd - (other - sameDate) < 7);
    return [sameDate, ...observed, ...weekdays.filter(isSameWeek)];
  });
  return [
    { reason: 'this day of the month', periods: monthly, fewest: 2 },
    { reason: 'this time of year', periods: yearly, fewest: 1 },
  ];
}

function lastWeekday(year: number, month: number): number {
  const last = new Date(Date.UTC(year, month + 1, 0));
  return dayOf(last.getTime()) - ({ 0: 2, 6: 1 }[last.getUTCDay()] ?? 0);
}
