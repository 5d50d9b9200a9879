import { DAY, HOUR } from '../../support/time.js';
import type { Replayed } from './forecast.js';
import { dayOf, type Point, type Rhythm } from './series.js';

type Allowance = { reason: string; by: number };

/** How far off the forecast `y` a point may be, going by days like it. A load of nothing is never a precedent. */
export function allowancesFor(past: Replayed[], { clock, holiday }: Point, { step }: Rhythm, y: number): Allowance[] {
  const isThisHour = (other: number): boolean => Math.abs(((clock - other + DAY / 2) % DAY) - DAY / 2) < HOUR / 2;
  const precedents = past.filter(
    ({ point, isIdle }) =>
      isIdle === !y && (point.value || !point.isAnomaly) && (step > 18 * HOUR || isThisHour(point.clock)),
  );
  const fromCalendar = likeDays(clock).flatMap(({ reason, periods, fewest }) => {
    const on = (days: number[]): Replayed[] => precedents.filter(({ point }) => days.includes(dayOf(point.clock)));
    const known = periods.map(on).filter(({ length }) => length);
    return [-1, 1].map((side) => {
      const reached = known.map((own) => Math.max(0, ...own.map(({ error }) => side * error))).sort((a, b) => b - a);
      // Once there are three periods to go by, a fault in one of them is no precedent.
      return { reason, by: side * (reached[Math.max(fewest, known.length - 1) - 1] ?? 0) };
    });
  });
  const marked = past.slice(-7).filter(({ point }) => point.isVouchedFor);
  const fromMarks = marked.map(({ error }) => ({ reason: 'a point that was marked as expected', by: error }));
  if (!holiday) return [...fromMarks, ...fromCalendar];
  // On a holiday that has not been seen yet, anything down to the quietest day of an ordinary week is fine.
  const quietest = Math.min(y, ...past.slice(-14).flatMap((one) => (one.point.isAnomaly ? [] : one.y)));
  const shifts = [quietest - y, ...precedents.flatMap(({ point, error }) => (point.holiday ? error : []))];
  return [...shifts.map((by) => ({ reason: holiday, by })), ...fromMarks, ...fromCalendar];
}

/** Earlier days that this one may resemble: for each earlier month or year, the days that could be its counterpart. */
function likeDays(clock: number): { reason: string; periods: number[][]; fewest: number }[] {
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
