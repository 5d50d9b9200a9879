import { DateTime } from 'luxon';
import type { Config } from '../../definitions/config.js';
import { hasWindows } from '../../definitions/windows.js';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { PeriodQuery } from './dto.js';

interface Period {
  days: number;
  from: string;
  to: string;
  periods: { days: number; label: string; isCurrent: boolean }[];
}

const CHOICES = { 7: 'Week', 30: '30 days', 90: '90 days', 365: 'Year' };

/** The days up to today that `?days=` asks for. */
export function periodOf({ days: asked = '' }: PeriodQuery, now: Date, zone: string): Period {
  const days = Object.hasOwn(CHOICES, asked) ? Number(asked) : 90;
  const periods = Object.entries(CHOICES).map(([value, label]) => ({
    days: +value,
    label,
    isCurrent: +value === days,
  }));
  const to = DateTime.fromJSDate(now, { zone }).toFormat('yyyy-MM-dd');
  return { days, from: dayOf(dayNumber(to) - days + 1), to, periods };
}

/** The zone in which it is latest, of those by which days are scored. */
export function leadingZone({ tasks, timezone }: Config, now: Date): string {
  const others = [...tasks.values()].filter((task) => task.timezone !== timezone && hasWindows(task));
  const offsetOf = (zone: string): number => DateTime.fromJSDate(now, { zone }).offset;
  return others.reduce((lead, task) => (offsetOf(task.timezone) > offsetOf(lead) ? task.timezone : lead), timezone);
}
