import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Store } from '../../store/store.js';
import { Clock } from '../../support/time.js';
import { dueSlots } from '../tasks/slots.js';
import { TaskRepository, type DueTask } from '../tasks/task.repository.js';
import type { Run, RunState } from './entities.js';
import { RunRepository } from './run.repository.js';

const TASKS_AT_ONCE = 200;

/** Turns slots that have come into runs. Each task's next slot is in the store, so none is lost or taken twice. */
@Injectable()
export class Scheduler {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  async queueDue(): Promise<void> {
    let taken: number;
    do {
      taken = await this.store.transaction(async (db) => {
        const now = this.clock.now();
        const tasks = await new TaskRepository(db).lockDue(now, TASKS_AT_ONCE);
        const planned = tasks.map((task) => ({ id: task.id, ...runsFor(task, now) }));
        await new RunRepository(db).queue(planned.flatMap(({ runs }) => runs));
        await new TaskRepository(db).updateEach(planned.map(({ id, next }) => ({ id, nextSlot: next })));
        return tasks.length;
      });
    } while (taken === TASKS_AT_ONCE);
  }
}

function runsFor(task: DueTask, now: Date): { runs: Partial<Run>[]; next: Date } {
  const { slot, missed, missedMore, next } = dueSlots(task, task.nextSlot, now);
  const run = (time: Date, state: RunState, note: string | null): Partial<Run> => ({
    id: randomUUID(),
    taskId: task.id,
    cause: `slot ${task.id} ${time.toISOString()}`,
    trigger: 'schedule',
    state,
    slot: time,
    dueAt: now,
    note,
  });
  const noteOf = (time: Date): string =>
    missedMore && time === missed.at(-1)
      ? `Assay was not running, for this slot and all up to ${slot.toISOString()}`
      : 'Assay was not running';
  const latest = task.isBusy ? run(slot, 'skipped', 'The run before it had not finished') : run(slot, 'queued', null);
  return { runs: [...missed.map((time) => run(time, 'missed', noteOf(time))), latest], next };
}
