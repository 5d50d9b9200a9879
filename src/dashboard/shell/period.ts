import { DateTime } from 'luxon';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { textOf } from '../../support/input.js';

interface Period {
  days: number;
  from: string;
  to: string;
  periods: { days: number; label: string; isCurrent: boolean }[];
}

const CHOICES = { 7: 'Week', 30: '30 days', 90: '90 days', 365: 'Year' };

/** The days up to today that `?days=` asks for. */
export function periodOf(asked: unknown, now: Date, zone: string): Period {
  const days = Object.hasOwn(CHOICES, textOf(asked)) ? Number(asked) : 90;
  const periods = Object.entries(CHOICES).map(([value, label]) => ({
    days: +value,
    label,
    isCurrent: +value === days,
  }));
  const to = DateTime.fromJSDate(now, { zone }).toFormat('yyyy-MM-dd');
  return { days, from: dayOf(dayNumber(to) - days + 1), to, periods };
}
