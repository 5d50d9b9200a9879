import { Injectable } from '@nestjs/common';
import type { Visitor } from '../../auth/roles.js';
import type { RunReport } from '../../engine/result.js';
import { requireOwnTask, type ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { Run } from '../../monitor/runs/entities.js';
import type { AskedFor } from '../../monitor/runs/lookback.js';
import { finishedRun, reportsOfRun } from '../../monitor/runs/reports.js';
import { RunQueue } from '../../monitor/runs/run-queue.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import { Worker } from '../../monitor/worker/worker.js';
import { Store } from '../../store/store.js';
import { inTurn } from '../../support/collections.js';
import { NotFound } from '../../support/errors.js';
import { asSeenBy } from './as-seen-by.js';

/** Runs that a person or a program asks for, and waits on. */
@Injectable()
export class RunRequests {
  constructor(
    private readonly store: Store,
    private readonly runQueue: RunQueue,
    private readonly worker: Worker,
  ) {}

  async run(tasks: string[], asked: AskedFor, snapshot: ConfigSnapshot, visitor: Visitor): Promise<RunReport[]> {
    const { db } = this.store;
    for (const task of tasks) requireOwnTask(snapshot, task);
    const queued = await this.runQueue.enqueueTogether(tasks, 'manual', asked);
    this.worker.wake();
    const reportsOf = async ({ id, task }: (typeof queued)[number]): Promise<RunReport[]> =>
      this.reports(await finishedRun(db, id, { leases: this.runQueue.leases }), task, snapshot, visitor);
    return (await inTurn(queued, reportsOf)).flat();
  }

  async reportsOf(id: string, snapshot: ConfigSnapshot, visitor: Visitor): Promise<RunReport[]> {
    const { db } = this.store;
    const run = await new RunRepository(db).findOneBy({ id });
    if (!run || snapshot.access.ofTask(run.taskId) === 'none') throw new NotFound('There is no such run.');
    return this.reports(
      run,
      (await new TaskRepository(db).findOneByOrFail({ id: run.taskId })).name,
      snapshot,
      visitor,
    );
  }

  /** Returns whether the run finished within the time. It goes on either way. */
  async runBriefly(task: string, timeout: number, asked: AskedFor = {}): Promise<boolean> {
    const signal = AbortSignal.timeout(timeout);
    const id = await this.runQueue.enqueue(task, 'manual', asked);
    this.worker.wake();
    try {
      const meanwhile = async (): Promise<void> => signal.throwIfAborted();
      await finishedRun(this.store.db, id, { meanwhile, leases: this.runQueue.leases });
      return true;
    } catch (error) {
      if (error === signal.reason) return false;
      throw error;
    }
  }

  private reports(run: Run, task: string, { access, config }: ConfigSnapshot, visitor: Visitor): Promise<RunReport[]> {
    return reportsOfRun(this.store.db, run, task, (result) =>
      access.ofCheck(result.checkId) === 'none' ? [] : asSeenBy(visitor, access, result, config.tasks.get(task)),
    );
  }
}
