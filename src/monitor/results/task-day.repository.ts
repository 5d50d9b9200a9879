import { RepositoryOf } from '../../store/repository.js';
import type { DayScore, Span } from './dto.js';
import { TaskDay } from './entities.js';
import type { Tally } from './scores.js';
import { CARRIED_DAYS, carriedForward, dayNumber, trendOf, type TalliesByDay } from './trend.js';

export class TaskDayRepository extends RepositoryOf(TaskDay) {
  /** A day has the score of its last run, and the new and fixed rows of all. */
  record(days: TaskDay[]): Promise<void> {
    const added = (column: string): string => `task_days.${column} + excluded.${column}`;
    return this.upsertAll(days, { new_rows: added('new_rows'), fixed_rows: added('fixed_rows') });
  }

  /** For each task, its tally on each day of the span. */
  async talliesByTask(taskIds: number[], { from, to }: Span): Promise<Map<number, (Tally | undefined)[]>> {
    const sql = `select task_id, json_object_agg(day - $2::date, array[total, scored, unchecked]) as by_day
      from task_days where day between $2::date - ${CARRIED_DAYS} and $3::date and task_id = any($1) group by task_id`;
    const rows = await this.rows<{ taskId: number; byDay: TalliesByDay }>(sql, taskIds, from, to);
    return new Map(rows.map((row) => [row.taskId, carriedForward(row.byDay, dayNumber(to) - dayNumber(from) + 1)]));
  }

  async trend(taskIds: number[], span: Span): Promise<DayScore[]> {
    return trendOf([...(await this.talliesByTask(taskIds, span)).values()], span.from);
  }

  flow(taskIds: number[], { from, to }: Span): Promise<{ day: string; new: number; fixed: number }[]> {
    const sql = `select day::text, sum(new_rows)::bigint as new, sum(fixed_rows)::bigint as fixed from task_days
      where day between $1 and $2 and task_id = any($3) group by task_days.day order by task_days.day`;
    return this.rows(sql, from, to, taskIds);
  }
}
