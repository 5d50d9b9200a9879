import { Injectable } from '@nestjs/common';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { selectable } from '../../definitions/select-tasks.js';
import { hasWindows } from '../../definitions/windows.js';
import { taskStatusAt } from '../../monitor/tasks/task-status.js';
import { TaskRepository, type TaskActivity } from '../../monitor/tasks/task.repository.js';
import { groupBy } from '../../support/collections.js';
import { Clock } from '../../support/time.js';
import { scheduleInWords } from '../shell/schedule-words.js';
import type { TaskSummary } from './dto.js';

const STRIP_RUNS = 30;

@Injectable()
export class TaskQueries {
  constructor(
    private readonly stored: TaskRepository,
    private readonly clock: Clock,
  ) {}

  /** Without their recent runs, which take long to read for many tasks. */
  briefs(tasks: RegisteredTask[]): Promise<Omit<TaskSummary, 'strip'>[]> {
    return this.summaries(tasks, 0);
  }

  async summaries(tasks: RegisteredTask[], runs = STRIP_RUNS): Promise<TaskSummary[]> {
    const ids = tasks.map(({ id }) => id);
    const byId = new Map((await this.stored.activity(ids, runs)).map((one) => [one.id, one]));
    const statusOf = taskStatusAt(this.clock.now());
    return tasks.map(({ id, task }) => {
      const { options, timezone } = task;
      const { nextSlot, recent, lastRun } = byId.get(id) as TaskActivity;
      const counts = [...groupBy(recent, ({ status }) => status)].map(([status, runs]) => `${runs.length} ${status}`);
      const strip = { runs: recent, summary: `Recent runs: ${counts.join(', ') || 'none'}` };
      const { owner, source, table } = options;
      return {
        id,
        ...selectable(task),
        hasWindows: hasWindows(task),
        owner,
        source,
        table,
        schedule: scheduleInWords(options.schedule),
        status: statusOf(options, timezone, lastRun),
        nextSlot,
        lastRun,
        strip,
      };
    });
  }
}
