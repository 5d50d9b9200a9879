import { Injectable } from '@nestjs/common';
import type { RunReport } from '../../engine/result.js';
import type { AskedFor } from '../../monitor/runs/lookback.js';
import { finishedRun, reportsOfRun } from '../../monitor/runs/reports.js';
import { RunQueue } from '../../monitor/runs/run-queue.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import { Worker } from '../../monitor/worker/worker.js';
import { Store } from '../../store/store.js';
import { NotFound } from '../../support/errors.js';

/** Runs that a person or a program asks for, and waits on. */
@Injectable()
export class RunRequests {
  constructor(
    private readonly store: Store,
    private readonly runQueue: RunQueue,
    private readonly worker: Worker,
  ) {}

  async run(task: string, asked: AskedFor): Promise<RunReport[]> {
    const run = await finishedRun(this.store.db, await this.start(task, asked));
    return reportsOfRun(this.store.db, run, task);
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
    try {
      await finishedRun(this.store.db, await this.start(task, asked), async () => signal.throwIfAborted());
      return true;
    } catch (error) {
      if (error === signal.reason) return false;
      throw error;
    }
  }

  private async start(task: string, asked: AskedFor): Promise<string> {
    const id = await this.runQueue.enqueue(task, 'manual', asked);
    this.worker.wake();
    return id;
  }
}
