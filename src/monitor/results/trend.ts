import { select, type Db } from '../../store/sql.js';
import { DAY } from '../../support/time.js';
import { combined, type Tally } from './scores.js';

export interface DayScore extends Tally {
  day: string;
  score: number | null;
}

/** A task that runs weekly or monthly keeps its last score in between. */
const CARRIED_DAYS = 35;

export const dayNumber = (day: string): number => Date.parse(day) / DAY;
export const dayOf = (number: number): string => new Date(number * DAY).toISOString().slice(0, 10);

interface TaskDays {
  taskId: number;
  days: number[];
  totals: number[];
  scored: number[];
  unchecked: number[];
}

/** For each task, its tally on each day from `from` to `to`. */
export async function talliesByTask(
  db: Db,
  taskIds: number[],
  from: string,
  to: string,
): Promise<Map<number, (Tally | undefined)[]>> {
  const rows = await select<TaskDays>(
    db,
    `select task_id, json_agg(day - $2::date) as days, json_agg(total) as totals, json_agg(scored) as scored, json_agg(unchecked) as unchecked
     from task_days where day between $2::date - ${CARRIED_DAYS} and $3::date and task_id = any($1) group by task_id`,
    [taskIds, from, to],
  );
  return new Map(rows.map((row) => [row.taskId, carriedForward(row, dayNumber(to) - dayNumber(from) + 1)]));
}

function carriedForward({ days, totals, scored, unchecked }: TaskDays, length: number): (Tally | undefined)[] {
  const positions = new Map(days.map((day, index) => [day, index]));
  const tallies: (Tally | undefined)[] = [];
  let last: { day: number; tally: Tally } | undefined;
  for (let day = -CARRIED_DAYS; day < length; day++) {
    const index = positions.get(day);
    if (index !== undefined)
      last = {
        day,
        tally: { total: totals[index] ?? 0, scored: scored[index] ?? 0, unchecked: unchecked[index] ?? 0 },
      };
    if (day >= 0) tallies.push(last && day - last.day <= CARRIED_DAYS ? last.tally : undefined);
  }
  return tallies;
}

/** The score of several tasks together, day by day. */
export function trendOf(tasks: (Tally | undefined)[][], from: string): DayScore[] {
  const first = dayNumber(from);
  return (tasks[0] ?? []).map((_, index) => ({
    day: dayOf(first + index),
    ...combined(tasks.flatMap((tallies) => tallies[index] ?? [])),
  }));
}
