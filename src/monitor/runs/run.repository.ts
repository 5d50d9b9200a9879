import { In } from 'typeorm';
import { RepositoryOf } from '../../store/repository.js';
import type { Scope } from '../../store/scope.js';
import type { RunTally } from '../results/trend.js';
import type { RunRow } from './dto.js';
import { Run } from './entities.js';

/** With the id of a run, the cause of one that it waits for. */
export const FILL_BEFORE = 'fill before ';

const mayStart = (run: string): string => `($4::uuid[] is null or ${run}.id = any($4) or ${run}.trigger = 'task'
  or ${run}.cause in (select '${FILL_BEFORE}' || unnest($4)))`;

// Only for a run that is as old as itself, so that a task which runs all the time starves nobody. A run that someone has
// asked for does not wait for the schedule's, which may be waiting for a file.
const IS_AHEAD = `up.task_id = any(t.upstream) and up.task_id = any($5) and up.trigger <> 'backfill' and (up.seq < q.seq or up.slot <= q.slot)
  and (up.state = 'running' or (up.state = 'queued' and ${mayStart('up')} and q.trigger in ('schedule', up.trigger)))`;
const IS_ABOUT_TO_BE_QUEUED = "q.trigger = 'schedule' and up.id = any(t.upstream) and up.next_slot <= q.slot";

// Both are read once. The planner expects a short queue, and would search for each of a thousand runs that fall due together.
const BUSY_TASKS = "array(select task_id from runs where state = 'running')";
const WAITING_FILLS = `select cause from runs where state = 'queued' and cause like '${FILL_BEFORE}%'`;

/** Its parameters, from $2: the time, the sources that are busy, the only runs that may start, and the tasks in the config. */
export const NEXT_RUN = `join tasks t on t.id = q.task_id
  where q.state = 'queued' and q.due_at <= $2 and t.source <> all($3) and (t.id = any($5) or t.retired) and ${mayStart('q')}
    and q.task_id <> all(${BUSY_TASKS}) and '${FILL_BEFORE}' || q.id not in (${WAITING_FILLS})
    and (t.upstream = '{}' or q.trigger = 'backfill'
      or not (exists (select from runs up where ${IS_AHEAD}) or exists (select from tasks up where ${IS_ABOUT_TO_BE_QUEUED})))
  order by q.seq limit 1`;

export class RunRepository extends RepositoryOf(Run) {
  /** A cause that has been used before queues nothing. */
  queue(runs: Partial<Run>[]): Promise<void> {
    return this.insertAll(runs, 'on conflict (cause) do nothing');
  }

  /** The runs that are still to check anything downstream of these tasks. */
  pendingBelow(taskIds: number[]): Promise<Pick<Run, 'id' | 'trigger'>[]> {
    const sql = `select r.id, r.trigger from runs r join tasks t on t.id = r.task_id
      where r.state in ('queued', 'running') and r.trigger <> 'backfill' and t.upstream && $1`;
    return this.rows(sql, taskIds);
  }

  /** A task's last runs that began before a moment, or at it. The newest is first. */
  lastBefore(taskId: number, moment: Date, limit: number): Promise<Run[]> {
    const sql = `select * from runs where task_id = $1 and state = 'done' and trigger <> 'backfill' and started_at <= $2 order by seq desc limit $3`;
    return this.rows(sql, taskId, moment, limit);
  }

  async countUnfinished({ tasks }: Scope): Promise<number> {
    const sql =
      "select count(*) from runs where state in ('queued', 'running') and ($1::int[] is null or task_id = any($1))";
    return (await this.onlyRow<{ count: number }>(sql, tasks)).count;
  }

  /** Those that have not started. */
  async withdraw(ids: string[]): Promise<void> {
    await this.delete({ id: In(ids), state: 'queued', attempts: 0 });
  }

  newest(
    { task, state }: { task?: string; state?: string },
    within: Scope,
    limit: number,
    offset: number,
  ): Promise<RunRow[]> {
    const sql = `select r.id, t.name as task, trigger, state, status, slot, started_at, finished_at, note, (extract(epoch from finished_at - started_at) * 1000)::float8 as took
         from runs r join tasks t on t.id = r.task_id where ($1::text is null or t.name = $1) and ($2::text is null or state = $2) and ($5::int[] is null or t.id = any($5))
      order by seq desc limit $3 offset $4`;
    return this.rows(sql, task, state, limit, offset, within.tasks);
  }

  /** The scores that the latest runs of these tasks have left, oldest first. */
  async tallies(taskIds: number[], limit: number): Promise<RunTally[]> {
    const sql = `select task_id, finished_at as at, tally from runs where task_id = any($1) and state = 'done' and tally is not null
      and trigger <> 'backfill' order by seq desc limit $2`;
    return (await this.rows<RunTally>(sql, taskIds, limit)).sort((a, b) => +a.at - +b.at);
  }

  async firstSlot(from: Date, end: Date): Promise<Date | undefined> {
    return (await this.row('select slot from runs where slot >= $1 and slot < $2 order by slot limit 1', from, end))
      ?.slot;
  }

  dropEmpty(from: Date, to: Date): Promise<void> {
    const sql = `delete from runs where slot >= $1 and slot < $2 and state not in ('queued', 'running')
  and not exists (select from results where run_id = runs.id) and id not in (select last_run_id from tasks where last_run_id is not null)`;
    return this.execute(sql, from, to);
  }
}
