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

interface RunOptions extends CommonOptions {
  json?: boolean;
}

export async function run(names: string[], options: RunOptions): Promise<number> {
  const tasks = selectTasks(await loadConfig(options.config), names).map(({ name }) => name);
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
      here: (monitor) => runHere(monitor, inTurn),
      there: (daemon) =>
        inTurn(
          async (task) =>
            (await askDaemon<{ runs: RunReport[] }>(daemon, `/api/tasks/${encodeURIComponent(task)}/run`)).runs,
        ),
    });
  });
  return printRuns(runs, options.json);
}

async function runHere(
  monitor: INestApplicationContext,
  inTurn: (runOne: (task: string) => Promise<RunReport[]>) => Promise<RunReport[]>,
): Promise<RunReport[]> {
  const [runner, worker, { db }] = [monitor.get(Runner), monitor.get(Worker), monitor.get(Store)];
  const signal = stopSignal();
  signal.addEventListener('abort', () => void worker.stop(0));
  const reports = await inTurn(async (task) => {
    const id = await runner.enqueue(task, 'manual');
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
