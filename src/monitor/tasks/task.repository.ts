import { RepositoryOf } from '../../store/repository.js';
import type { Scope } from '../../store/scope.js';
import { storable } from '../../store/sql.js';
import type { Status } from '../../support/status.js';
import type { ColumnTypes } from './column-changes.js';
import { StoredTask } from './entities.js';
import type { Timetable } from './slots.js';

export interface DueTask extends Timetable {
  id: number;
  nextSlot: Date;
  isBusy: boolean;
}

// A run that a crash interrupted does not count: it is for an older slot, and must not displace this one.
const DUE_TASKS = `select t.id, t.schedule, t.timezone, t.next_slot, exists (
    select from runs r where r.task_id = t.id and r.trigger = 'schedule'
      and (r.state = 'running' or (r.state = 'queued' and r.attempts = r.retries))
  ) as is_busy
  from tasks t where t.next_slot <= $1 limit $2 for no key update skip locked`;

const IS_WITHIN = '($1::int[] is null or t.id = any($1))';

export interface TaskActivity {
  id: number;
  nextSlot: Date | null;
  lastRun: { id: string; status: Status; startedAt: Date; finishedAt: Date; files: string[] | null } | undefined;
  recent: { status: Status; at: string }[];
}

export class TaskRepository extends RepositoryOf(StoredTask) {
  lockDue(now: Date, limit: number): Promise<DueTask[]> {
    return this.rows(DUE_TASKS, now, limit);
  }

  /** Returns those that it had, if they were others. */
  async swapColumns(id: number, columns: ColumnTypes): Promise<ColumnTypes | null | undefined> {
    const sql = `update tasks t set columns = $2 from tasks old where t.id = $1 and old.id = $1 and t.columns is distinct from $2 returning old.columns`;
    return (await this.values<ColumnTypes | null>(sql, id, storable(columns)))[0];
  }

  retireOthers(ids: number[]): Promise<void> {
    return this.execute('update tasks set retired = true, next_slot = null where not retired and id <> all($1)', ids);
  }

  /** The first of the names that a task has. */
  async idOf(names: string[]): Promise<number | undefined> {
    return (
      await this.values<number>('select id from tasks where name = any($1) order by array_position($1, name)', names)
    )[0];
  }

  /** Whether the task has only ever filled history, and none of it later than this. */
  async hasNothingAfter(id: number, time: Date): Promise<boolean> {
    const sql = `select 1 from tasks t join runs r on r.id = t.last_run_id where t.id = $1
      and (r.trigger <> 'backfill' or exists (select from results where run_id = r.id and at > $2 and at < r.started_at))`;
    return !(await this.row(sql, id, time));
  }

  async activity(ids: number[], runs: number): Promise<TaskActivity[]> {
    const sql = `select t.id as task_id, t.next_slot, r.id, coalesce(r.task_status, r.status) as status, r.started_at, r.finished_at, r.files, (
        select coalesce(json_agg(json_build_object('status', status, 'at', started_at) order by seq), '[]') from (
          select seq, status, started_at from runs where task_id = t.id and state = 'done' and trigger <> 'backfill' order by seq desc limit $2) last
      ) as recent from tasks t left join runs r on r.id = t.last_run_id where t.id = any($1)`;
    type Found = Omit<TaskActivity, 'id'> & NonNullable<TaskActivity['lastRun']> & { taskId: number };
    const found = await this.rows<Omit<Found, 'lastRun'>>(sql, ids, runs);
    return found.map(({ taskId: id, nextSlot, recent, ...run }) => ({
      id,
      nextSlot,
      recent,
      lastRun: run.id ? run : undefined,
    }));
  }

  countBySource({ tasks }: Scope): Promise<{ source: string; tasks: number; lastRun: Date | null }[]> {
    const sql = `select source, count(*) as tasks, max(finished_at) as last_run
      from tasks t left join runs r on r.id = t.last_run_id where not retired and ${IS_WITHIN} group by 1`;
    return this.rows(sql, tasks);
  }

  /** Times are in seconds. */
  lastRuns({ tasks }: Scope): Promise<{ task: string; status: Status; finished: string; took: string }[]> {
    const sql = `select t.name as task, coalesce(r.task_status, r.status) as status, extract(epoch from r.finished_at) as finished,
      extract(epoch from r.finished_at - r.started_at) as took from tasks t join runs r on r.id = t.last_run_id where not t.retired and ${IS_WITHIN}`;
    return this.rows(sql, tasks);
  }
}
