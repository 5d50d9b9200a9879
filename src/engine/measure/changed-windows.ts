import type { Task } from '../../definitions/config.js';
import type { WindowOptions } from '../../definitions/options.js';
import type { DueWindow } from '../../definitions/windows.js';
import { type TableRowSet, sharedQuery } from '../../metrics/row-set.js';
import { NotArrived, NoSuchTable } from '../../sources/faults.js';
import type { OpenSources } from '../../sources/open-sources.js';
import { measureOne } from '../../sources/scan.js';
import { attempt } from '../../support/errors.js';
import { openTask } from '../prepare/open-table.js';
import { withinWindows } from '../prepare/within-windows.js';
import { sizesIn } from './measure-task.js';

/** Hears the first count of a settled window that had none. */
export type OnCounted = (window: DueWindow, rows: number) => void;

async function sizesOf(whole: TableRowSet, task: Task, windows: DueWindow[]): Promise<number[]> {
  const rows = await withinWindows(whole, task.options.window as WindowOptions, windows);
  return sizesIn(await measureOne(sharedQuery(rows, {})), windows.length);
}

/** The settled windows of one table whose number of rows has changed. One scan counts them, on an index if there is one. */
export async function changedIn(
  whole: TableRowSet,
  task: Task,
  settled: DueWindow[],
  onCounted?: OnCounted,
): Promise<DueWindow[]> {
  const sizes = await attempt(() => sizesOf(whole, task, settled));
  // Checking them will show why they could not be counted.
  if (!sizes.ok) return settled;
  return settled.filter((window, index) => {
    const [rows, before = null] = [sizes.value[index] as number, window.last?.rows];
    if (before === null) onCounted?.(window, rows);
    return before !== null && rows !== before;
  });
}

/** The same for a window that has a table of its own. One that has been cleared away since is left alone. */
export async function hasChanged(
  task: Task,
  sources: OpenSources,
  window: DueWindow,
  onCounted?: OnCounted,
): Promise<boolean> {
  const whole = await attempt(() => openTask(task, sources, window.start));
  if (!whole.ok) return !(whole.error instanceof NotArrived || whole.error instanceof NoSuchTable);
  return (await changedIn(whole.value, task, [window], onCounted)).length > 0;
}
