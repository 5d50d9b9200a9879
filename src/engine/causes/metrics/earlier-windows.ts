import type { DateTimeUnit, DurationLike } from 'luxon';
import type { WindowOptions } from '../../../definitions/options.js';
import type { Window } from '../../../definitions/windows.js';

export const COMPARED = 6;

/** How far apart windows are alike, the most alike first. A young table has only the nearer ones. */
const STEPS: Partial<Record<WindowOptions['size'], ('weeks' | 'days' | 'hours')[]>> = {
  hour: ['weeks', 'days', 'hours'],
  day: ['weeks', 'days'],
};

/** The series of earlier windows to hold one against, in the order in which to try them. Each ends with the window itself. */
export function comparableWindows(window: Window, size: WindowOptions['size']): Window[][] {
  return (STEPS[size] ?? [size]).map((unit) =>
    Array.from({ length: COMPARED + 1 }, (_, index) => {
      const back: DurationLike = { [unit]: COMPARED - index };
      const start = window.start.minus(back).startOf(size as DateTimeUnit);
      return { start, end: start.plus({ [size]: 1 }), label: String(start.toISO()) };
    }),
  );
}
