import { DateTime } from 'luxon';
import { usesWindow, type Task } from '../definitions/config.js';
import { dueWindows, type DueWindow } from '../definitions/windows.js';
import type { TableRowSet } from '../metrics/row-set.js';
import { attempt } from '../support/errors.js';
import { CauseFinder } from './causes/cause-finder.js';
import { recheckOpenRows } from './evidence/open-rows.js';
import { HistoryCache } from './history.js';
import { hasChanged, changedIn } from './measure/changed-windows.js';
import { findIncrement } from './measure/find-increment.js';
import { type EvaluateOptions, Pass, type PassOptions } from './pass.js';
import { wholeRulesOf } from './plan/whole-rules.js';
import { partitionAfter } from './prepare/increment.js';
import { isDated, openTask } from './prepare/open-table.js';
import { runDateOf } from './prepare/prepare-task.js';
import type { Evaluation } from './result.js';

/**
 * Runs one task: prepare, plan, measure, judge. It gives one evaluation for each window that it checks. Every fault
 * becomes a result; it throws only when it is aborted.
 */
export async function evaluate(task: Task, options: EvaluateOptions): Promise<Evaluation[]> {
  const causeFinder = new CauseFinder(options.onCauseFault);
  const evaluations = await inPasses(task, options, causeFinder);
  await causeFinder.search();
  options.sources.throwIfAborted();
  return evaluations;
}

async function inPasses(task: Task, options: EvaluateOptions, causeFinder: CauseFinder): Promise<Evaluation[]> {
  const { sources, now, slot = now } = options;
  const due: DueWindow[] | undefined = options.windows ?? dueWindows(task, slot);
  const date = runDateOf(task, { ...options, windows: due });
  const dated = await isDated(task, sources, date);
  const historyCache = new HistoryCache(options.history, [
    due?.[0]?.start.toJSDate() ?? now,
    due ? date.toJSDate() : now,
  ]);
  const passOver = (part: Task, more: Partial<PassOptions>): Promise<Evaluation[]> =>
    new Pass(part, { ...options, isDated: dated, ...more }, historyCache, causeFinder).run();
  if (!due) return passOver(task, task.options.window ? await newRowsOf(task, options, date) : {});

  const { whole, windows } = dated ? { windows: due } : await withoutSettled(task, options, date, due);
  const isShared =
    !options.oneWindowAtATime &&
    !dated &&
    !task.checks.some((check) => check.kind.oneWindowAtATime && usesWindow(check));
  if (isShared) return passOver(task, { windows, whole });

  const evaluations: Evaluation[] = [];
  // A rule on the whole table would find the same each time, so it runs with the last window alone.
  const wholeRules = wholeRulesOf(task, dated);
  const windowed = { ...task, checks: task.checks.filter(({ name }) => !wholeRules.has(name)) };
  for (const window of windows) {
    const isEarlier = window !== windows.at(-1);
    if (!dated || !window.isSettled || (await hasChanged(task, sources, window, options.onCounted)))
      evaluations.push(...(await passOver(isEarlier ? windowed : task, { windows: [window], whole, isEarlier })));
    if (windows.length > 1 && dated) {
      await causeFinder.search();
      await sources.close();
    }
  }
  return evaluations;
}

async function withoutSettled(
  task: Task,
  { sources, onCounted }: EvaluateOptions,
  date: DateTime,
  due: DueWindow[],
): Promise<{ whole?: TableRowSet; windows: DueWindow[] }> {
  const settled = due.filter(({ isSettled }) => isSettled);
  // If it cannot be opened, the pass meets the same fault, and reports it.
  const whole = settled.length ? await openTask(task, sources, date).catch(() => undefined) : undefined;
  const changed = whole ? await changedIn(whole, task, settled, onCounted) : settled;
  return { whole, windows: due.filter((window) => !window.isSettled || changed.includes(window)) };
}

async function newRowsOf(task: Task, options: EvaluateOptions, date: DateTime): Promise<Partial<PassOptions>> {
  const stored = await options.history.watermark?.();
  const found = await attempt(async () => {
    const whole = await openTask(task, options.sources, date);
    return { whole, increment: await findIncrement(task, whole, stored, options.now) };
  });
  if (!found.ok) return { fault: found.error, increment: { partition: partitionAfter(stored), isTableEmpty: false } };
  const { whole, increment } = found.value;
  // In a table that is empty for a reload, every row would look mended.
  const stillFailing = increment.isTableEmpty ? undefined : await recheckOpenRows(task, { ...options, whole });
  return { whole, increment, stillFailing };
}
