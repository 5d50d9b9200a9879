import { isPattern } from '../definitions/bind/table-patterns.js';
import type { DateRange } from '../definitions/windows.js';
import { UserError } from '../support/errors.js';

export type RangeOptions = Partial<DateRange>;

export function rangeOf({ from, to }: RangeOptions): DateRange | undefined {
  if (from && to) return { from, to };
  if (from || to) throw new UserError('--from and --to go together.');
  return undefined;
}

/** With a range and no task named outright, only the tasks that have windows are meant. */
export function tasksInRange<T>(
  tasks: T[],
  hasWindows: (task: T) => boolean,
  names: string[],
  options: RangeOptions,
): T[] {
  const windowed = tasks.filter(hasWindows);
  return rangeOf(options) && names.every(isPattern) && windowed.length ? windowed : tasks;
}
