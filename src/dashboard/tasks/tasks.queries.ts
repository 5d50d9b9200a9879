import { Injectable } from '@nestjs/common';
import cronstrue from 'cronstrue';
import { hasWindows } from '../../definitions/windows.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { RegisteredTask } from '../../monitor/config/register.js';
import type { Run } from '../../monitor/entities.js';
import { taskStatusAt, type TaskStatus } from '../../monitor/tasks/task-status.js';
import { select } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { groupBy } from '../../support/collections.js';
import { NotFound } from '../../support/errors.js';
import type { Status } from '../../support/status.js';
import { Clock } from '../../support/time.js';
import { didYouMean } from '../../support/wording.js';

export interface TaskSummary {
  id: number;
  name: string;
  /** Its entry in the config, which may stand for many tables. */
  definition: string;
  hasWindows: boolean;
  owner?: string;
  source: string;
  table?: string;
  schedule: string;
  status: TaskStatus;
  nextSlot: Date | null;
  lastRun?: Pick<Run, 'id' | 'status' | 'startedAt' | 'finishedAt' | 'files'>;
  strip: { summary: string; runs: { status: Status; at: string }[] };
}

type Stored = NonNullable<TaskSummary['lastRun']> & {
  taskId: number;
  nextSlot: Date | null;
  recent: TaskSummary['strip']['runs'] | null;
};

const STRIP_RUNS = 30;

export function scheduleInWords(schedule: string | undefined): string {
  if (!schedule) return 'On demand';
  try {
    return cronstrue.toString(schedule, { use24HourTimeFormat: true, verbose: /^\d+ \d+ \* \* \*$/.test(schedule) });
  } catch {
    return schedule;
  }
}

@Injectable()
export class TaskQueries {
  constructor(
    private readonly store: Store,
    private readonly live: ConfigService,
    private readonly clock: Clock,
  ) {}

  require(name: string): RegisteredTask {
    const registered = this.live.tasks.get(name);
    if (!registered)
      throw new NotFound(`There is no enabled task "${name}". ${didYouMean(name, this.live.tasks.keys())}`);
    return registered;
  }

  async summaries(tasks = [...this.live.tasks.values()]): Promise<TaskSummary[]> {
    const rows = await select<Stored>(
      this.store.db,
      `select t.id as task_id, t.next_slot, r.id, r.status, r.started_at, r.finished_at, r.files, (
         select json_agg(json_build_object('status', status, 'at', started_at) order by seq) from (
           select seq, status, started_at from runs where task_id = t.id and state = 'done' and trigger <> 'backfill' order by seq desc limit ${STRIP_RUNS}) last
       ) as recent
       from tasks t left join runs r on r.id = t.last_run_id where t.id = any($1)`,
      [tasks.map(({ id }) => id)],
    );
    const stored = new Map(rows.map((row) => [row.taskId, row]));
    const statusOf = taskStatusAt(this.clock.now());
    return tasks.map(({ id, task }) => {
      const { name, definition, options, timezone } = task;
      const { nextSlot, recent, taskId: _, ...run } = stored.get(id) as Stored;
      const lastRun = run.id ? run : undefined;
      const counts = [...groupBy(recent ?? [], ({ status }) => status)].map(
        ([status, runs]) => `${runs.length} ${status}`,
      );
      const strip = { runs: recent ?? [], summary: `Recent runs: ${counts.join(', ') || 'none'}` };
      const { owner, source, table } = options;
      return {
        id,
        name,
        definition,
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
