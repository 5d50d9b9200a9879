import { DateTime } from 'luxon';
import { parseTime } from '../fields/field-sql.js';
import { UserError } from '../support/errors.js';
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

export interface DateRange {
  from: string;
  to: string;
}

type Size = WindowOptions['size'];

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

/** The window that a run at `time` covers, and before it any that have gone unchecked since `checkedUntil`. */
export function dueWindows(
  { options: { window }, timezone }: Task,
  time: Date,
  checkedUntil?: Date | null,
): Window[] | undefined {
  if (!window) return undefined;
  const { size, offset } = window;
  const current = next(DateTime.fromJSDate(time, { zone: timezone }).startOf(size), size, -Math.abs(offset));
  const missedFrom = checkedUntil ? DateTime.fromJSDate(checkedUntil, { zone: timezone }) : current;
  return windowsBetween(
    DateTime.max(DateTime.min(missedFrom, current), next(current, size, 1 - MOST_WINDOWS)),
    current,
    size,
  );
}

/** Both ends are included. A dated task without a window gets one for each day. */
export function windowsIn(task: Task, { from, to }: DateRange): Window[] {
  const [first, last] = [parseTime(from, task.timezone), parseTime(to, task.timezone)];
  if (!first.isValid || !last.isValid || first > last)
    throw new UserError('--from and --to must be dates such as 2027-03-01, the first not after the second.');
  if (!hasWindows(task)) throw hasNoWindows(task);
  return windowsBetween(first, to.length <= 10 ? last.endOf('day') : last, task.options.window?.size ?? 'day');
}

export const hasWindows = (task: Task): boolean => !!task.options.window || seemsDated(task);

export const hasNoWindows = ({ name }: Task): UserError =>
  new UserError(`The task "${name}" has no "window" and no {date}, so --from and --to mean nothing to it.`);
