import { usesWindow, type Task } from '../definitions/config.js';
import { dueWindows, type Window } from '../definitions/windows.js';
import { HistoryCache } from './history.js';
import { type EvaluateOptions, Pass } from './pass.js';
import { isDated } from './prepare/open-table.js';
import { runDateOf } from './prepare/prepare-task.js';
import type { Evaluation } from './result.js';

/**
 * Runs one task: prepare, plan, measure, judge. It gives one evaluation for each window. Every fault becomes a result; it
 * throws only when it is aborted.
 */
export async function evaluate(task: Task, options: EvaluateOptions): Promise<Evaluation[]> {
  const { windows = dueWindows(task, options.slot ?? options.now) } = options;
  const historyCache = new HistoryCache(options.history);
  const dated = await isDated(task, options.sources, runDateOf(task, { ...options, windows }));
  const passOver = (part: Task, some?: Window[]): Promise<Evaluation[]> =>
    new Pass(part, { ...options, windows: some, isDated: dated }, historyCache).run();
  const isShared =
    !options.oneWindowAtATime &&
    !dated &&
    !task.checks.some((check) => check.kind.oneWindowAtATime && usesWindow(check));
  if (!windows || isShared) return passOver(task, windows);

  const evaluations: Evaluation[] = [];
  // A rule on the whole table would find the same each time, so it runs with the last window alone.
  const windowed = dated ? task : { ...task, checks: task.checks.filter(usesWindow) };
  for (const window of windows) {
    evaluations.push(...(await passOver(window === windows.at(-1) ? task : windowed, [window])));
    if (windows.length > 1 && dated) await options.sources.close();
  }
  return evaluations;
}
