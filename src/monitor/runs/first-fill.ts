import { randomUUID } from 'node:crypto';
import { IsNull, Not } from 'typeorm';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { dueWindows, timeWindowOf, type Window } from '../../definitions/windows.js';
import type { Db } from '../../store/sql.js';
import { TaskWindowRepository } from '../tasks/task-window.repository.js';
import { Run } from './entities.js';
import { FILL_BEFORE, RunRepository } from './run.repository.js';

/** The run that fills in a task's history before this one, if its `window` has `fill` and no window has been read yet. */
export async function fillBefore(
  db: Db,
  run: Run,
  { id: taskId, task }: RegisteredTask,
): Promise<Partial<Run> | undefined> {
  const count = timeWindowOf(task)?.fill;
  if (!count || run.range) return undefined;
  const cause = FILL_BEFORE + run.id;
  if (await new TaskWindowRepository(db).existsBy({ taskId, rows: Not(IsNull()) })) return undefined;
  if (await new RunRepository(db).existsBy({ cause })) return undefined;
  const windows = dueWindows(task, run.slot, count) as [Window, Window];
  const range = { from: windows[0].label, to: (windows.at(-2) as Window).label };
  return {
    id: randomUUID(),
    taskId,
    trigger: 'backfill',
    range,
    cause,
    state: 'queued',
    slot: run.slot,
    dueAt: run.dueAt,
  };
}
