import type { INestApplicationContext } from '@nestjs/common';
import { type TaskFilter, selectTasks } from '../definitions/select-tasks.js';
import { hasWindows, type DateRange } from '../definitions/windows.js';
import type { RunReport } from '../engine/result.js';
import { DeliveryRepository } from '../events/deliveries/delivery.repository.js';
import { ConfigService } from '../monitor/config/config.service.js';
import { Replicas } from '../monitor/config/replicas.js';
import { finishedRun, reportsOfRun } from '../monitor/runs/reports.js';
import { RunQueue } from '../monitor/runs/run-queue.js';
import { Worker } from '../monitor/worker/worker.js';
import { Store } from '../store/store.js';
import { inTurn } from '../support/collections.js';
import { listed, plural } from '../support/wording.js';
import { stopSignal, type CommonOptions } from './common.js';
import { askDaemon, tasksOfDaemon } from './daemon-client.js';
import { withProgress } from './progress.js';
import { rangeOf, tasksInRange, type RangeOptions } from './range.js';
import { printRuns } from './report.js';
import { withMonitor } from './with-monitor.js';

interface RunOptions extends CommonOptions, RangeOptions, TaskFilter {
  json?: boolean;
}

type Show = (step: string) => void;

export async function run(names: string[], options: RunOptions): Promise<number> {
  // A wrong range must be reported before a store is created.
  const range = rangeOf(options);
  const runs = await withProgress((show) => {
    show('opening the store');
    return withMonitor(options, {
      tasks: names,
      here: (monitor) => {
        const tasks = selectTasks(monitor.get(ConfigService).current.config.tasks.values(), names, options);
        return runHere(monitor, tasksInRange(tasks, hasWindows, names, options), range, show);
      },
      there: async (daemon) =>
        runEach(
          tasksInRange(await tasksOfDaemon(daemon, names, options), (task) => task.hasWindows, names, options),
          show,
          async (task) =>
            (await askDaemon<{ runs: RunReport[] }>(daemon, `/api/tasks/${encodeURIComponent(task)}/run`, range)).runs,
        ),
    });
  });
  return printRuns(runs, options.json);
}

async function runEach(
  tasks: { name: string }[],
  show: Show,
  runOne: (task: string) => Promise<RunReport[]>,
): Promise<RunReport[]> {
  const reports = await inTurn(tasks, ({ name }, index) => {
    show(`${name} (${index + 1} of ${tasks.length})`);
    return runOne(name);
  });
  return reports.flat();
}

async function runHere(
  monitor: INestApplicationContext,
  tasks: { name: string }[],
  range: DateRange | undefined,
  show: Show,
): Promise<RunReport[]> {
  const [runQueue, worker, { db }] = [monitor.get(RunQueue), monitor.get(Worker), monitor.get(Store)];
  for (const { host, tasks: differing } of monitor.get(Replicas).differences)
    console.error(
      `A daemon on this store, on ${host}, has another config for: ${listed(differing, 10)}. It keeps its own.`,
    );
  const signal = stopSignal();
  signal.addEventListener('abort', () => void worker.stop(0));
  const reports = await runEach(tasks, show, async (task) => {
    const id = await runQueue.enqueue(task, 'manual', { range });
    const finished = await finishedRun(db, id, () => worker.settle({ only: [id], signal }));
    return reportsOfRun(db, finished, task);
  });
  for (const { action, state, count, error } of await monitor.get(DeliveryRepository).troubles()) {
    const fate =
      state === 'queued' ? 'kept, to be tried again by "assay serve" or a later "assay run"' : 'not repeated';
    console.error(`${action}: ${plural(count, 'delivery', 'deliveries')} did not go through; ${fate}. ${error ?? ''}`);
  }
  return reports;
}
