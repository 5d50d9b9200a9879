import { setTimeout } from 'node:timers/promises';
import type { Config, Task } from '../definitions/config.js';
import { type TaskFilter, selectTasks } from '../definitions/select-tasks.js';
import { dueWindows, hasWindows, windowsIn } from '../definitions/windows.js';
import { evaluate } from '../engine/evaluate.js';
import { isGood, NO_HISTORY } from '../engine/history.js';
import type { EvaluateOptions } from '../engine/pass.js';
import { explain } from '../engine/explain.js';
import { reportOf, type Evaluation, type Result } from '../engine/result.js';
import { retryDelay, retryReasonOf } from '../engine/retry-delay.js';
import { copiedHistory } from '../monitor/runs/copied-history.js';
import { viewedBaselines, type Visit } from '../monitor/runs/viewed-baselines.js';
import { failedRowsSink, removeFailedRows } from '../outputs/failed-rows.js';
import { isRemote } from '../sources/files/storage/remote/address.js';
import { withSources } from '../sources/open-sources.js';
import { inTurn } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { writeAtomically } from '../support/files.js';
import { settingsOf, stopSignal } from './common.js';
import { junitOf } from './junit.js';
import { withProgress } from './progress.js';
import { rangeOf, tasksInRange, type RangeOptions } from './range.js';
import { printRuns } from './report.js';
import { visitStore, warnOfSetAside, withStoreView, type ReadingOptions } from './store-view.js';

interface CheckOptions extends ReadingOptions, RangeOptions, TaskFilter {
  json?: boolean;
  junit?: string;
  explain?: boolean;
  causes: boolean;
  failedRows?: string;
  sensitive: 'mask' | 'reveal';
}

export async function run(names: string[], options: CheckOptions): Promise<number> {
  if ([options.failedRows, options.junit].some((path) => path && isRemote(path)))
    throw new UserError(
      '--failed-rows and --junit take a path on this machine. A "file" action can write to a server.',
    );
  const slot = new Date();
  const visit: Visit = (use) =>
    visitStore(options, (view) => (view ? use(view) : Promise.reject(new UserError('The store has gone.'))));
  const { config, mask, jobs, hasStore } = await withStoreView(options, names, async (loaded, view) => {
    warnOfSetAside(loaded.setAside);
    const { tasks: all } = loaded.config;
    const range = rangeOf(options);
    const jobs = await inTurn(
      tasksInRange(selectTasks(all.values(), names, options), hasWindows, names, options),
      async (task) => {
        const windows = range && windowsIn(task, range);
        const history = view && (await copiedHistory(view, task, all, windows ?? dueWindows(task, slot), slot));
        const baselinesOf = view && (await viewedBaselines(view, visit, task, all, loaded.mask));
        return { task, windows, history: history ?? NO_HISTORY, baselinesOf };
      },
    );
    return { ...loaded, jobs, hasStore: !!view };
  });
  const tasks = jobs.map(({ task }) => task);
  const signal = stopSignal();
  if (options.explain) return printSql(tasks, config, signal);

  const { failedRows, junit } = options;
  const evaluations: Evaluation[] = [];
  await withProgress(async (show) => {
    for (const [index, { task, windows, history, baselinesOf }] of jobs.entries()) {
      const onProgress = (step: string): void => show(`${task.name} (${index + 1} of ${tasks.length}): ${step}`);
      // Each try starts its files afresh.
      const optionsOfTry = async (): Promise<Omit<EvaluateOptions, 'sources' | 'now'>> => {
        const runOptions = { mask, history, baselinesOf, slot, windows, onProgress, causes: options.causes };
        if (failedRows === undefined) return runOptions;
        await removeFailedRows(failedRows, task);
        return { ...runOptions, rowSink: failedRowsSink(failedRows, options.sensitive === 'reveal'), wholeRows: true };
      };
      evaluations.push(...(await evaluateWhenReady(task, config, signal, optionsOfTry)));
    }
  });
  // Nothing is recorded, so no row has become new or fixed.
  const reports = evaluations.map((run) =>
    reportOf({ ...run, results: run.results.map((result) => ({ ...result, violations: undefined })) }),
  );
  const status = printRuns(reports, options.json);
  if (junit) await writeAtomically(junit, [junitOf(reports)]);
  if (!evaluations.some(({ results }) => results.some(lackedHistory))) return status;
  const { databaseUrl, dataDir } = (await settingsOf(options)).settings.store;
  if (!hasStore && options.store !== false && (databaseUrl || options.dataDir))
    throw new UserError(
      `There is no store ${databaseUrl ? 'at ASSAY_DATABASE_URL' : `in ${dataDir}`}, and some rules need its history. Check that, or pass --no-store.`,
    );
  if (!options.json)
    console.log(
      'Rules that compare with earlier runs had too few to go by. "assay run" keeps them, and "check" then reads them.',
    );
  return status;
}

/** Such a result lays a baseline, which only a recorded run would keep. */
const lackedHistory = (result: Result): boolean => result.status === 'skip' && isGood(result);

async function printSql(tasks: Task[], config: Config, signal: AbortSignal): Promise<number> {
  let status = 0;
  for (const task of tasks) {
    const { sql, isComplete } = await withSources(config.sources, { signal }, (sources) =>
      explain(task, { sources, now: new Date() }),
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
  optionsOfTry: () => Promise<Omit<EvaluateOptions, 'sources' | 'now'>>,
): Promise<Evaluation[]> {
  const start = Date.now();
  for (let retries = 0; ; retries++) {
    const options = await optionsOfTry();
    const limits = { signal, timeout: task.options.timeout, snapshot: true };
    const evaluations = await withSources(config.sources, limits, (sources) =>
      evaluate(task, { ...options, sources, now: new Date() }),
    );
    const retryReason = retryReasonOf(evaluations);
    const isWorthWaiting = retryReason === 'change' || (retryReason === 'file' && !options.windows);
    const delay = isWorthWaiting ? retryDelay(retryReason, task.options, retries, Date.now() - start) : undefined;
    if (delay === undefined) return evaluations;
    options.onProgress?.('waiting for the file');
    await setTimeout(delay, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
