import { DateTime } from 'luxon';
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
  const today = DateTime.fromJSDate(now, { zone });
  return {
    days,
    from: today.minus({ days: days - 1 }).toISODate() ?? '',
    to: today.toISODate() ?? '',
    periods: Object.entries(CHOICES).map(([value, label]) => ({
      days: Number(value),
      label,
      isCurrent: Number(value) === days,
    })),
  };
}
