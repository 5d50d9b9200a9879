import type { INestApplicationContext } from '@nestjs/common';
import { Dependencies, dependenciesOf } from '../definitions/dependencies.js';
import { selectAmong, selectTasks, type TaskFilter } from '../definitions/select-tasks.js';
import { hasWindows, type DateRange } from '../definitions/windows.js';
import type { RunReport } from '../engine/result.js';
import { DeliveryRepository } from '../events/deliveries/delivery.repository.js';
import { namesOf } from '../fields/columns.js';
import { ConfigService } from '../monitor/config/config.service.js';
import { Replicas } from '../monitor/config/replicas.js';
import { finishedRun, reportsOfRun } from '../monitor/runs/reports.js';
import { RunQueue } from '../monitor/runs/run-queue.js';
import { RunRepository } from '../monitor/runs/run.repository.js';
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
        const { config } = monitor.get(ConfigService).current;
        const tasks = tasksInRange(selectTasks(config.tasks.values(), names, options), hasWindows, names, options);
        return runHere(monitor, dependenciesOf(config).linkedGroups(tasks).map(namesOf), range, show);
      },
      there: async (daemon) => {
        const all = await tasksOfDaemon(daemon);
        const tasks = tasksInRange(selectAmong(all, names, options), (task) => task.hasWindows, names, options);
        return runEach(
          new Dependencies(all).linkedGroups(tasks).map(namesOf),
          show,
          async (group) =>
            (await askDaemon<{ runs: RunReport[] }>(daemon, '/api/runs', { tasks: group, ...range })).runs,
        );
      },
    });
  });
  return printRuns(runs, options.json);
}

/** A group is a task, or several that depend on each other. */
async function runEach(
  groups: string[][],
  show: Show,
  runGroup: (tasks: string[]) => Promise<RunReport[]>,
): Promise<RunReport[]> {
  const reports = await inTurn(groups, (tasks, index) => {
    show(`${listed(tasks, 3)} (${index + 1} of ${groups.length})`);
    return runGroup(tasks);
  });
  return reports.flat();
}

async function runHere(
  monitor: INestApplicationContext,
  groups: string[][],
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
  const reports = await runEach(groups, show, async (tasks) => {
    const queued = await runQueue.enqueueTogether(tasks, 'manual', { range });
    const only = queued.map(({ id }) => id);
    const settle = (): Promise<void> => worker.settle({ only, signal });
    try {
      return (
        await inTurn(queued, async ({ id, task }) =>
          reportsOfRun(db, await finishedRun(db, id, { meanwhile: settle }), task),
        )
      ).flat();
    } catch (error) {
      await new RunRepository(db).withdraw(only);
      throw error;
    }
  });
  for (const { action, state, count, error } of await monitor.get(DeliveryRepository).troubles()) {
    const fate =
      state === 'queued' ? 'kept, to be tried again by "assay serve" or a later "assay run"' : 'not repeated';
    console.error(`${action}: ${plural(count, 'delivery', 'deliveries')} did not go through; ${fate}. ${error ?? ''}`);
  }
  return reports;
}
