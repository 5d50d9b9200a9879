import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { insertAll, select } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { Clock } from '../../support/time.js';
import type { Run, RunState } from '../entities.js';
import { dueSlots, type Timetable } from '../tasks/slots.js';

interface DueTask extends Timetable {
  id: number;
  nextSlot: Date;
  isBusy: boolean;
}

const TASKS_AT_ONCE = 200;

// A run that a crash interrupted does not count: it is for an older slot, and must not displace this one.
const DUE_TASKS = `select t.id, t.schedule, t.timezone, t.next_slot, exists (
    select from runs r where r.task_id = t.id and r.trigger = 'schedule'
      and (r.state = 'running' or (r.state = 'queued' and r.attempts = r.retries))
  ) as is_busy
  from tasks t where t.next_slot <= $1 limit ${TASKS_AT_ONCE} for no key update skip locked`;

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
        const tasks = await select<DueTask>(db, DUE_TASKS, [now]);
        if (!tasks.length) return 0;
        const planned = tasks.map((task) => runsFor(task, now));
        await insertAll(
          db,
          'runs',
          planned.flatMap(({ runs }) => runs),
          'on conflict (cause) do nothing',
        );
        await db.query(
          'update tasks set next_slot = due.slot from unnest($1::int[], $2::timestamptz[]) due (id, slot) where tasks.id = due.id',
          [tasks.map(({ id }) => id), planned.map(({ next }) => next.toISOString())],
        );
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
