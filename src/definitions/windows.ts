import { DateTime } from 'luxon';
import { parseTime } from '../fields/field-sql.js';
import { UserError } from '../support/errors.js';
import type { Status } from '../support/status.js';
import { grouped } from '../support/wording.js';
import { seemsDated } from './bind/dated.js';
import type { Task } from './config.js';
import type { WindowOptions } from './options.js';
import type { Partition } from './partition.js';

/** Its label is its start. */
export interface Window extends Partition {
  start: DateTime;
  end: DateTime;
}

export interface DueWindow extends Window {
  /** What its last check found. */
  last?: { rows: number | null; status: Status };
  /** Whether to leave it alone unless its number of rows has changed. */
  isSettled?: boolean;
}

export interface DateRange {
  from: string;
  to: string;
}

type Size = Exclude<WindowOptions['size'], 'run'>;

type TimeWindow = WindowOptions & { size: Size };

/** A task's `window`, unless it has none or goes by runs. */
export const timeWindowOf = ({ options: { window } }: Task): TimeWindow | undefined =>
  window?.size === 'run' ? undefined : (window as TimeWindow | undefined);

export const lookbackOf = ({ lookback, size }: TimeWindow): number => lookback ?? (size === 'hour' ? 48 : 7);

const MOST_WINDOWS = 20_000;

function windowFrom(start: DateTime, size: Size): Window {
  const label = size === 'hour' ? start.toISO({ suppressMilliseconds: true }) : start.toISODate();
  return { start, end: next(start, size, 1), label: String(label) };
}

// A day may start at one in the morning, where clocks skip midnight. Hours are counted in real time.
const next = (start: DateTime, size: Size, count: number): DateTime =>
  size === 'hour' ? start.plus({ hours: count }) : start.plus({ [size]: count }).startOf(size);

function windowsBetween(first: DateTime, last: DateTime, size: Size): Window[] {
  if (last.diff(first).as(size) >= MOST_WINDOWS)
    throw new UserError(`That is more than ${grouped(MOST_WINDOWS)} windows, which is the limit for one run.`);
  const windows: Window[] = [];
  for (let start = first.startOf(size); start <= last; start = next(start, size, 1))
    windows.push(windowFrom(start, size));
  return windows;
}

/** The window that a run at `time` covers, after the `earlier` ones before it, and any more that have begun `since`. */
export function dueWindows(task: Task, time: Date, earlier = 0, since?: Date | null): Window[] | undefined {
  const window = timeWindowOf(task);
  if (!window) return undefined;
  const { size, offset } = window;
  const inZone = (moment: Date): DateTime => DateTime.fromJSDate(moment, { zone: task.timezone });
  const newest = next(inZone(time).startOf(size), size, -Math.abs(offset));
  const first = DateTime.min(next(newest, size, -earlier), since ? inZone(since) : newest);
  return windowsBetween(DateTime.max(first, next(newest, size, 1 - MOST_WINDOWS)), newest, size);
}

/** Both ends are included. A dated task without a window gets one for each day. */
export function windowsIn(task: Task, { from, to }: DateRange): Window[] {
  const [first, last] = [parseTime(from, task.timezone), parseTime(to, task.timezone)];
  if (!first.isValid || !last.isValid || first > last)
    throw new UserError('--from and --to must be dates such as 2027-03-01, the first not after the second.');
  if (!hasWindows(task)) throw hasNoWindows(task);
  return windowsBetween(first, to.length <= 10 ? last.endOf('day') : last, timeWindowOf(task)?.size ?? 'day');
}

export const hasWindows = (task: Task): boolean => (task.options.window ? !!timeWindowOf(task) : seemsDated(task));

export const hasNoWindows = ({ name, options }: Task): UserError =>
  new UserError(
    `The task "${name}" has ${options.window ? 'a window of the size run' : 'no "window" and no {date}'}, so --from and --to mean nothing to it.`,
  );
