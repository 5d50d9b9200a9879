import type { Task } from '../../definitions/config.js';
import { dueWindows, hasWindows, lookbackOf, timeWindowOf, windowsIn, type Window } from '../../definitions/windows.js';
import { isDated } from '../../engine/prepare/open-table.js';
import { runDateOf, type PrepareOptions } from '../../engine/prepare/prepare-task.js';
import { parseTime } from '../../fields/field-sql.js';
import { UserError } from '../../support/errors.js';

/** Dates, both included. */
export interface Period {
  from?: string;
  until?: string;
}

/** By default, those that a run watches. Undefined for a task without windows. */
export async function windowsToRepair(
  task: Task,
  { from, until }: Period,
  options: PrepareOptions,
): Promise<Window[] | undefined> {
  const window = timeWindowOf(task);
  const due = dueWindows(task, options.now);
  const date = runDateOf(task, { ...options, windows: due });
  // Each window is then a table of its own.
  const dated = await isDated(task, options.sources, date);
  if (from === undefined) {
    if (until !== undefined) throw new UserError('"until" needs "from".');
    return window && !dated ? dueWindows(task, options.now, lookbackOf(window)) : due;
  }
  if (!hasWindows(task))
    throw new UserError(`The task "${task.name}" has no windows of time, so it is repaired whole.`);
  const to = until ?? (dated ? from : String(date.toISO()));
  const [first, last] = [parseTime(from, task.timezone), parseTime(to, task.timezone)];
  if (!first.isValid || !last.isValid || first > last)
    throw new UserError('"from" and "until" must be dates such as 2027-03-01, the first not after the second.');
  const windows = windowsIn(task, { from, to });
  if (dated && windows.length > 1)
    throw new UserError(`The task "${task.name}" reads other data for each {date}. Repair one at a time.`);
  return windows;
}
