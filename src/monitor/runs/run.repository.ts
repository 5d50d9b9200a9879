import { RepositoryOf } from '../../store/repository.js';
import type { RunTally } from '../results/trend.js';
import type { RunRow } from './dto.js';
import { Run } from './entities.js';

export const NEXT_RUN = `join tasks t on t.id = q.task_id
  where q.state = 'queued' and q.due_at <= $2 and t.source <> all($3) and (t.id = any($5) or t.retired) and ($4::uuid[] is null or q.id = any($4) or q.trigger = 'task')
    and not exists (select from runs other where other.task_id = q.task_id and other.state = 'running')
  order by q.seq limit 1`;

export class RunRepository extends RepositoryOf(Run) {
  /** A cause that has been used before queues nothing. */
  queue(runs: Partial<Run>[]): Promise<void> {
    return this.insertAll(runs, 'on conflict (cause) do nothing');
  }

  newest({ task, state }: { task?: string; state?: string }, limit: number, offset: number): Promise<RunRow[]> {
    const sql = `select r.id, t.name as task, trigger, state, status, slot, started_at, finished_at, note, (extract(epoch from finished_at - started_at) * 1000)::float8 as took
         from runs r join tasks t on t.id = r.task_id where ($1::text is null or t.name = $1) and ($2::text is null or state = $2)
         order by seq desc limit $3 offset $4`;
    return this.rows(sql, task, state, limit, offset);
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
