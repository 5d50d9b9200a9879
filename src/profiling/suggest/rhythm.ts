import { DateTime } from 'luxon';
import { median } from '../../metrics/statistics.js';
import type { HolidayOn } from '../../rules/holidays.js';
import { groupBy, sum } from '../../support/collections.js';
import { DAY } from '../../support/time.js';

type Size = 'day' | 'week' | 'month';

/** How rows come to a table that is still being loaded. */
export interface Rhythm {
  /** How many days may pass between loads, and the most that usually do. */
  mostDays: number;
  usualDays: number;
  /** Whether nothing comes at weekends, so that those days are business days. */
  isOnBusinessDays: boolean;
  window: { size: Size; offset: number; fill: number };
  /** In a window that has any. */
  typicalRows: number;
  mayBeEmpty: boolean;
}

interface Day {
  date: DateTime;
  rows: number;
}

const FEWEST_LOADS = 10;
/** With fewer rows in a window, their number says little. */
const ENOUGH_ROWS = 10;
const FILLED: Record<Size, number> = { day: 120, week: 52, month: 24 };
/** A daily load whose newest day is no older than this is taken to run that far behind. */
const LONGEST_LAG = 3;

/** Undefined for a table that has had few loads, or whose loads ended long ago. `counts` are by ISO date. */
export function rhythmOf(counts: Map<string, number>, today: DateTime, holidayOn: HolidayOn): Rhythm | undefined {
  const days = daysIn(counts, today);
  const last = days.findLastIndex(({ rows }) => rows);
  const lastYear = days.slice(Math.max(0, last - 365), last + 1);
  if (lastYear.filter(({ rows }) => rows).length < FEWEST_LOADS) return undefined;

  const loadedShare = (some: Day[]): number => some.filter(({ rows }) => rows).length / some.length;
  const isOnBusinessDays =
    loadedShare(lastYear.filter(({ date }) => date.weekday > 5)) < 0.1 && loadedShare(lastYear) > 0.4;
  const isCounted = ({ date }: Day): boolean => !isOnBusinessDays || (date.weekday <= 5 && !holidayOn(date));
  const { usualDays, allowed } = patienceFor(lastYear.filter(isCounted));
  const age = days.slice(last + 1).filter(isCounted).length;
  if (age > 3 * allowed + 7) return undefined;

  const isDaily = allowed === 1 && !isOnBusinessDays;
  const offset = isDaily && age <= LONGEST_LAG ? Math.max(1, age) : 1;
  const { size, totals } = windowsOf(days.slice(0, Math.min(last + 1, days.length - 1)), days.at(-1) as Day);
  const recent = totals.slice(-FILLED[size]);
  return {
    mostDays: allowed + offset,
    usualDays,
    isOnBusinessDays,
    window: { size, offset: size === 'day' ? offset : 1, fill: Math.max(0, Math.min(FILLED[size], totals.length - 1)) },
    typicalRows: median(recent.filter(Boolean)),
    mayBeEmpty:
      (size === 'day' && !isDaily) || !recent.length || recent.filter((rows) => rows < 3).length > recent.length / 100,
  };
}

/** From the first that has rows up to today. */
function daysIn(counts: Map<string, number>, today: DateTime): Day[] {
  const utc = (date: string): DateTime => DateTime.fromISO(date, { zone: 'utc' });
  const end = String(today.toISODate());
  const first = utc([...counts.keys()].sort()[0] ?? end);
  return Array.from({ length: utc(end).diff(first).as('days') + 1 }, (_, index) => {
    const date = DateTime.fromMillis(+first + index * DAY, { zone: 'utc' });
    return { date, rows: counts.get(String(date.toISODate())) ?? 0 };
  });
}

function gapsIn(days: Day[]): number[] {
  const loaded = [...days.keys()].filter((index) => days[index]?.rows);
  return loaded.slice(1).map((index, position) => index - (loaded[position] as number));
}

/** One gap in a hundred is an outage. */
const usualGapIn = (gaps: number[]): number => gaps.toSorted((a, b) => b - a)[Math.floor(gaps.length / 100)] ?? 1;

/** Loads that keep to a plan get little slack, and rows that come by chance much. */
function patienceFor(days: Day[]): { usualDays: number; allowed: number } {
  const gaps = gapsIn(days);
  const usualDays = usualGapIn(gaps);
  const weekdays = new Set(days.filter(({ rows }) => rows).map(({ date }) => date.weekday));
  // As where a business is closed on Sundays, and has rows on each other day.
  const keepsDaysOff =
    weekdays.size > 3 && usualGapIn(gapsIn(days.filter(({ date }) => weekdays.has(date.weekday)))) === 1;
  if (usualDays === 1 || keepsDaysOff) return { usualDays, allowed: usualDays };
  const isPlanned = usualDays >= 7 && usualDays <= 1.15 * median(gaps);
  return { usualDays, allowed: isPlanned ? usualDays + 1 : Math.ceil(1.5 * Math.max(...gaps)) + 1 };
}

/** The shortest windows that mostly have enough rows, with the rows of each that is whole. */
function windowsOf(days: Day[], today: Day): { size: Size; totals: number[] } {
  const by = (size: Size): { size: Size; totals: number[] } => {
    const windows = groupBy(days, ({ date }) => +date.startOf(size));
    windows.delete(+today.date.startOf(size));
    return { size, totals: [...windows.values()].slice(1).map((some) => sum(some.map(({ rows }) => rows))) };
  };
  const isFull = ({ size, totals }: ReturnType<typeof by>): boolean => {
    const recent = totals.slice(-FILLED[size]);
    return recent.filter(Boolean).length >= 0.6 * recent.length && median(recent.filter(Boolean)) >= ENOUGH_ROWS;
  };
  for (const size of ['day', 'week'] as const) {
    const windows = by(size);
    if (isFull(windows)) return windows;
  }
  return by('month');
}
