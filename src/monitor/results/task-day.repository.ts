import { RepositoryOf } from '../../store/repository.js';
import { distinct } from '../../support/collections.js';
import type { DayScore, Span } from './dto.js';
import { TaskDay } from './entities.js';
import type { Tally } from './scores.js';
import {
  CARRIED_DAYS,
  carriedForward,
  dayNumber,
  flowOf,
  trendOf,
  type CarriedTally,
  type Flow,
  type TalliesByDay,
} from './trend.js';

export class TaskDayRepository extends RepositoryOf(TaskDay) {
  /** A day has the score of its last run, and the new and fixed rows of all. */
  async record(days: Omit<TaskDay, 'nextDay'>[]): Promise<void> {
    const added = (column: string): string => `task_days.${column} + excluded.${column}`;
    await this.upsertAll(days, { new_rows: added('new_rows'), fixed_rows: added('fixed_rows') });
    const [first] = days.map(({ day }) => day).sort();
    if (first) await this.linkFrom(first, distinct(days.map(({ taskId }) => taskId)));
  }

  /** Gives each day its next, after this one or later ones have been added. An older day is carried no further anyway. */
  linkFrom(day: string, taskIds: number[]): Promise<void> {
    const sql = `update task_days d set next_day = t.next from (
        select task_id, day, lead(day) over (partition by task_id order by day) as next
        from task_days where task_id = any($1) and day >= $2::date - ${CARRIED_DAYS}
      ) t where (d.day, d.task_id) = (t.day, t.task_id) and d.task_id = any($1) and d.next_day is distinct from t.next`;
    return this.execute(sql, taskIds, day);
  }

  /** For each task, its tally on each day of the span. */
  async talliesByTask(taskIds: number[], { from, to }: Span): Promise<Map<number, (Tally | undefined)[]>> {
    const sql = `select task_id, json_object_agg(day - $2::date, array[total, scored, unchecked]) as by_day
      from task_days where day between $2::date - ${CARRIED_DAYS} and $3::date and task_id = any($1) group by task_id`;
    const rows = await this.rows<{ taskId: number; byDay: TalliesByDay }>(sql, taskIds, from, to);
    return new Map(rows.map((row) => [row.taskId, carriedForward(row.byDay, dayNumber(to) - dayNumber(from) + 1)]));
  }

  /** The score of several tasks together, day by day, and the rows that came to fail or were fixed on each day that has a run. */
  async trend(taskIds: number[], { from, to }: Span): Promise<{ scores: DayScore[]; flow: Flow[] }> {
    const sql = `select day - $2::date as first, next_day - $2::date as next, sum(total) as total, sum(scored) as scored, sum(unchecked) as unchecked,
        sum(new_rows::float8) as new, sum(fixed_rows::float8) as fixed
      from task_days where day between $2::date - ${CARRIED_DAYS} and $3::date and task_id = any($1) group by day, next_day`;
    const days = await this.rows<CarriedTally & Omit<Flow, 'day'>>(sql, taskIds, from, to);
    return { scores: trendOf(days, { from, to }), flow: flowOf(days, from) };
  }
}
