import type { Task } from '../../definitions/config.js';
import {
  dueWindows,
  lookbackOf,
  timeWindowOf,
  windowsIn,
  type DateRange,
  type Window,
} from '../../definitions/windows.js';
import type { DueWindow } from '../../definitions/windows.js';
import type { Evaluation } from '../../engine/result.js';
import { isIsoTime } from '../../fields/field-sql.js';
import { UserError } from '../../support/errors.js';
import { isTrouble } from '../../support/status.js';
import type { TaskWindow } from '../tasks/entities.js';

/** What earlier runs have left for the next one. */
interface Watch {
  /** The start of the first window that the task was ever due to check. */
  watchedFrom: number;
  /** Windows from here on have not been read since they were over. */
  owedFrom: number;
  known: Map<string, Pick<TaskWindow, 'rows' | 'status'>>;
  /** The windows that open incidents are about, and any that someone has asked for. */
  wanted: Set<string>;
}

/** Of the windows up to the newest, those that a run checks, and those that it checks if their number of rows has changed. */
export function windowsToCheck(all: Window[], { watchedFrom, owedFrom, known, wanted }: Watch): DueWindow[] {
  return all.flatMap((window) => {
    const last = known.get(window.label);
    const isOwed = window === all.at(-1) || +window.start >= owedFrom || wanted.has(window.label);
    const isInDoubt = +window.start >= watchedFrom && (!last || isTrouble(last.status));
    if (isOwed || isInDoubt) return { ...window, last };
    // Of the time before the first run, only windows that have been checked can be seen to change.
    return last && (last.rows !== null || last.status !== 'error') ? { ...window, last, isSettled: true } : [];
  });
}

/** Where the next run takes up: after the last owed window that was over and could be read, and before any that lost its connection. */
export function nextOwed(owed: Window[], evaluations: Evaluation[], now: Date): Date | undefined {
  const byLabel = new Map(evaluations.map((evaluation) => [evaluation.window, evaluation]));
  const wasRead = ({ label, end }: Window): boolean => {
    const { rows, retryReason } = byLabel.get(label) ?? {};
    // A dated file that never came has been reported, and is looked for only within the lookback.
    return +end <= +now && (retryReason === 'file' || (!retryReason && rows !== undefined));
  };
  const lost = owed.find(({ label }) => ['connection', 'change'].includes(String(byLabel.get(label)?.retryReason)));
  const before = lost ? owed.slice(0, owed.indexOf(lost)) : owed;
  return (before.findLast(wasRead)?.end ?? owed[0]?.start)?.toJSDate();
}

/** What a run is to cover beside what is due, or with a `range` instead of it. */
export interface AskedFor {
  range?: DateRange;
  askedWindow?: string;
}

/** Within the lookback, a window is checked again by an ordinary run. An older one is filled in, which tells nobody. */
export function askingFor(label: string, task: Task, now: Date): AskedFor {
  const window = timeWindowOf(task);
  if (!window) throw new UserError(`The task "${task.name}" has no windows of time.`);
  const watched = dueWindows(task, now, lookbackOf(window)) as [Window];
  if (watched.some((one) => one.label === label)) return { askedWindow: label };
  const range = { from: label, to: label };
  const [only] = isIsoTime(label) ? windowsIn(task, range) : [];
  if (only?.label !== label || only.start > watched[0].start)
    throw new UserError(`"${label}" is not a window that has been due. The newest is ${watched.at(-1)?.label}.`);
  return { range };
}
