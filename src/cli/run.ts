import type { INestApplicationContext } from '@nestjs/common';
import { loadConfig, selectTasks } from '../definitions/load.js';
import type { RunReport } from '../engine/result.js';
import { Health } from '../monitor/health.js';
import { finishedRun, reportsOfRun } from '../monitor/reports.js';
import { Runner } from '../monitor/runner.js';
import { Worker } from '../monitor/worker.js';
import { Store } from '../store/store.js';
import { plural } from '../support/wording.js';
import { stopSignal, type CommonOptions } from './common.js';
import { askDaemon } from './daemon-client.js';
import { withProgress } from './progress.js';
import { printRuns } from './report.js';
import { withMonitor } from './with-monitor.js';
import type { DateRange } from '../definitions/windows.js';
import { rangeOf, tasksInRange, type RangeOptions } from './range.js';

interface RunOptions extends CommonOptions, RangeOptions {
  json?: boolean;
}

export async function run(names: string[], options: RunOptions): Promise<number> {
  const tasks = tasksInRange(selectTasks(await loadConfig(options.config), names), names, options).map(
    ({ name }) => name,
  );
  const range = rangeOf(options);
  const runs = await withProgress((show) => {
    const inTurn = async (runOne: (task: string) => Promise<RunReport[]>): Promise<RunReport[]> => {
      const reports: RunReport[] = [];
      for (const [index, task] of tasks.entries()) {
        show(`${task} (${index + 1} of ${tasks.length})`);
        reports.push(...(await runOne(task)));
      }
      return reports;
    };
    show('opening the store');
    return withMonitor(options, {
      here: (monitor) => runHere(monitor, range, inTurn),
      there: (daemon) =>
        inTurn(
          async (task) =>
            (await askDaemon<{ runs: RunReport[] }>(daemon, `/api/tasks/${encodeURIComponent(task)}/run`, range)).runs,
        ),
    });
  });
  return printRuns(runs, options.json);
}

async function runHere(
  monitor: INestApplicationContext,
  range: DateRange | undefined,
  inTurn: (runOne: (task: string) => Promise<RunReport[]>) => Promise<RunReport[]>,
): Promise<RunReport[]> {
  const [runner, worker, { db }] = [monitor.get(Runner), monitor.get(Worker), monitor.get(Store)];
  const signal = stopSignal();
  signal.addEventListener('abort', () => void worker.stop(0));
  const reports = await inTurn(async (task) => {
    const id = await runner.enqueue(task, 'manual', { range });
    const finished = await finishedRun(db, id, () => worker.settle({ only: [id], signal }));
    return reportsOfRun(db, finished, task);
  });
  for (const { action, state, count, error } of await monitor.get(Health).deliveryTroubles()) {
    const fate =
      state === 'queued' ? 'kept, to be tried again by "assay serve" or a later "assay run"' : 'not repeated';
    console.error(`${action}: ${plural(count, 'delivery', 'deliveries')} did not go through; ${fate}. ${error ?? ''}`);
  }
  return reports;
}
