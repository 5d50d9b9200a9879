import { Injectable } from '@nestjs/common';
import type { RunReport } from '../../engine/result.js';
import type { AskedFor } from '../../monitor/runs/lookback.js';
import { finishedRun, reportsOfRun } from '../../monitor/runs/reports.js';
import { RunQueue } from '../../monitor/runs/run-queue.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import { Worker } from '../../monitor/worker/worker.js';
import { Store } from '../../store/store.js';
import { inTurn } from '../../support/collections.js';
import { NotFound } from '../../support/errors.js';

/** Runs that a person or a program asks for, and waits on. */
@Injectable()
export class RunRequests {
  constructor(
    private readonly store: Store,
    private readonly runQueue: RunQueue,
    private readonly worker: Worker,
  ) {}

  async run(tasks: string[], asked: AskedFor): Promise<RunReport[]> {
    const { db } = this.store;
    const queued = await this.runQueue.enqueueTogether(tasks, 'manual', asked);
    this.worker.wake();
    return (await inTurn(queued, async ({ id, task }) => reportsOfRun(db, await finishedRun(db, id), task))).flat();
  }

  async reportsOf(id: string): Promise<RunReport[]> {
    const { db } = this.store;
    const run = await new RunRepository(db).findOneBy({ id });
    if (!run) throw new NotFound('There is no such run.');
    return reportsOfRun(db, run, (await new TaskRepository(db).findOneByOrFail({ id: run.taskId })).name);
  }

  /** Returns whether the run finished within the time. It goes on either way. */
  async runBriefly(task: string, timeout: number, asked: AskedFor = {}): Promise<boolean> {
    const signal = AbortSignal.timeout(timeout);
    const id = await this.runQueue.enqueue(task, 'manual', asked);
    this.worker.wake();
    try {
      await finishedRun(this.store.db, id, async () => signal.throwIfAborted());
      return true;
    } catch (error) {
      if (error === signal.reason) return false;
      throw error;
    }
  }
}
