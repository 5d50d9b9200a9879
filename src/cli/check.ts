import { setTimeout } from 'node:timers/promises';
import type { Config, Task } from '../definitions/config.js';
import { loadConfig, selectTasks } from '../definitions/load.js';
import { evaluate, type Setting } from '../engine/evaluate.js';
import { explain } from '../engine/explain.js';
import { failedRowsSink, removeFailedRows } from '../engine/failed-rows.js';
import { NO_MEMORY } from '../engine/memory.js';
import { retryDelay } from '../engine/patience.js';
import { reportOf, type Evaluation } from '../engine/result.js';
import { withSources } from '../sources/open-sources.js';
import { writeAtomically } from '../support/files.js';
import { maskWith } from '../support/mask.js';
import { stopSignal, type CommonOptions } from './common.js';
import { junitOf } from './junit.js';
import { withProgress } from './progress.js';
import { printRuns } from './report.js';
import { hasWindows, windowsIn } from '../definitions/windows.js';
import { rangeOf, tasksInRange, type RangeOptions } from './range.js';

interface CheckOptions extends CommonOptions, RangeOptions {
  json?: boolean;
  junit?: string;
  explain?: boolean;
  failedRows?: string;
  sensitive: 'mask' | 'reveal';
}

export async function run(names: string[], options: CheckOptions): Promise<number> {
  const config = await loadConfig(options.config);
  const tasks = tasksInRange(selectTasks(config.tasks.values(), names), hasWindows, names, options);
  const [signal, mask] = [stopSignal(), maskWith()];
  if (options.explain) return printSql(tasks, config, signal);
  const { failedRows, junit } = options;
  const rowSink = failedRows === undefined ? undefined : failedRowsSink(failedRows, options.sensitive === 'reveal');
  const evaluations: Evaluation[] = [];
  await withProgress(async (show) => {
    for (const [index, task] of tasks.entries()) {
      const onProgress = (step: string): void => show(`${task.name} (${index + 1} of ${tasks.length}): ${step}`);
      if (failedRows !== undefined)
        await removeFailedRows(
          failedRows,
          task.name,
          task.checks.map(({ name }) => name),
        );
      const range = rangeOf(options);
      const windows = range && windowsIn(task, range);
      evaluations.push(
        ...(await evaluateWhenReady(task, config, signal, {
          mask,
          memory: NO_MEMORY,
          windows,
          onProgress,
          rowSink,
          wholeRows: !!rowSink,
        })),
      );
    }
  });
  const reports = evaluations.map(reportOf);
  const status = printRuns(reports, options.json);
  if (junit) await writeAtomically(junit, [junitOf(reports)]);
  return status;
}

async function printSql(tasks: Task[], config: Config, signal: AbortSignal): Promise<number> {
  let status = 0;
  for (const task of tasks) {
    const { sql, isComplete } = await withSources(config.sources, { signal }, (sources) =>
      explain(task, { sources, isDryRun: true, now: new Date() }),
    );
    console.log(`${sql}\n`);
    if (!isComplete) status = 2;
  }
  return status;
}

async function evaluateWhenReady(
  task: Task,
  config: Config,
  signal: AbortSignal,
  setting: Omit<Setting, 'sources' | 'now'>,
): Promise<Evaluation[]> {
  const slot = new Date();
  for (;;) {
    const limits = { signal, timeout: task.options.timeout };
    const evaluations = await withSources(config.sources, limits, (sources) =>
      evaluate(task, { ...setting, sources, slot, now: new Date() }),
    );
    const delay =
      !setting.windows && evaluations[0]?.setback === 'file'
        ? retryDelay('file', task.options, 0, Date.now() - slot.getTime())
        : undefined;
    if (delay === undefined) return evaluations;
    setting.onProgress?.('waiting for the file');
    await setTimeout(delay, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
