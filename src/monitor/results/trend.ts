import { groupBy, sum } from '../../support/collections.js';
import { DAY } from '../../support/time.js';
import { Span, type DayScore } from './dto.js';
import { combined, type Tally } from './scores.js';

/** A task that runs weekly or monthly keeps its last score in between. */
export const CARRIED_DAYS = 35;

export const dayNumber = (day: string): number => Date.parse(day) / DAY;
export const dayOf = (number: number): string => new Date(number * DAY).toISOString().slice(0, 10);

/** A task's tallies, by the number of their day within a span. */
export type TalliesByDay = Record<number, [total: number, scored: number, unchecked: number]>;

export function carriedForward(byDay: TalliesByDay, length: number): (Tally | undefined)[] {
  const tallies: (Tally | undefined)[] = [];
  let last: { day: number; tally: Tally } | undefined;
  for (let day = -CARRIED_DAYS; day < length; day++) {
    const own = byDay[day];
    if (own) last = { day, tally: { total: own[0], scored: own[1], unchecked: own[2] } };
    if (day >= 0) tallies.push(last && day - last.day <= CARRIED_DAYS ? last.tally : undefined);
  }
  return tallies;
}

/** The tally of some tasks on one day of a span, and the day of their next. */
export type CarriedTally = Tally & { first: number; next: number | null };

export function trendOf(tallies: CarriedTally[], { from, to }: Span): DayScore[] {
  if (!tallies.length) return [];
  const days = Array.from({ length: dayNumber(to) - dayNumber(from) + 1 }, (): Tally[] => []);
  for (const tally of tallies) {
    const end = Math.min(tally.next ?? Infinity, tally.first + CARRIED_DAYS + 1);
    for (let day = tally.first; day < end; day++) days[day]?.push(tally);
  }
  return days.map((own, index) => ({ day: dayOf(dayNumber(from) + index), ...combined(own) }));
}

export interface Flow {
  day: string;
  new: number;
  fixed: number;
}

/** `first` counts days from `from`. */
export function flowOf(parts: (Omit<Flow, 'day'> & { first: number })[], from: string): Flow[] {
  const byDay = [...groupBy(parts, ({ first }) => first)].filter(([day]) => day >= 0).sort(([a], [b]) => a - b);
  return byDay.map(([day, own]) => ({
    day: dayOf(dayNumber(from) + day),
    new: sum(own.map((part) => part.new)),
    fixed: sum(own.map(({ fixed }) => fixed)),
  }));
}

export interface RunTally {
  taskId: number;
  at: Date;
  tally: Tally;
}

/**
 * The score after each run. Every task counts from the start, with its first tally, so that only the data moves it. `idle`
 * are the tallies of the tasks that have none of the runs.
 */
export function trendByRun(runs: RunTally[], idle: Tally[]): { at: Date; score: number | null }[] {
  const byTask = groupBy(runs, ({ taskId }) => taskId);
  const latest = new Map([...byTask].map(([taskId, [first]]) => [taskId, first.tally]));
  const scoreAt = (at: Date): { at: Date; score: number | null } => ({
    at,
    score: combined([...latest.values(), ...idle]).score,
  });
  return runs.flatMap((run, index) => {
    if (index && byTask.get(run.taskId)?.[0] === run) return [];
    latest.set(run.taskId, run.tally);
    return scoreAt(run.at);
  });
}
