import { DateTime } from 'luxon';
import type { Task } from '../../definitions/config.js';
import { type RegisteredTask, checkIdsOf, registeredCheck } from '../../definitions/registered-task.js';
import { hasWindows } from '../../definitions/windows.js';
import type { Evaluation } from '../../engine/result.js';
import type { Db } from '../../store/sql.js';
import { groupBy, distinct, sum } from '../../support/collections.js';
import { HAS_ROWS } from '../../support/status.js';
import { CheckDayRepository } from './check-day.repository.js';
import { type PooledResult, ResultRepository } from './result.repository.js';
import { type DayOfRule, type Tally, tally, dayOfRule, type Scorable } from './scores.js';
import { TaskDayRepository } from './task-day.repository.js';

/** What one day's score is made of. */
interface Day {
  evaluations: Evaluation[];
  /** By rule. */
  stored: Map<string, DayOfRule>;
  /** Where a day has several windows or runs of new rows: the last verdicts on all of them. */
  pooled?: PooledResult[];
}

/** A window belongs to its own day, in the task's zone. */
export const zoneOfScores = (task: Task, zone: string): string => (hasWindows(task) ? task.timezone : zone);

/** Scores the days that a run's results stand for, once those are stored. Returns the tally of the last. */
export async function saveScores(
  db: Db,
  registered: RegisteredTask,
  evaluations: Evaluation[],
  zone: string,
): Promise<Tally> {
  const { id: taskId, task } = registered;
  const startOf = (at: Date): DateTime => DateTime.fromJSDate(at, { zone: zoneOfScores(task, zone) }).startOf('day');
  const dayAt = ({ at }: { at: Date }): string => String(startOf(at).toISODate());
  const [first, last] = [evaluations[0], evaluations.at(-1)] as [Evaluation, Evaluation];
  const checkDays = new CheckDayRepository(db);

  const isComplete = last.window === null && !last.increment && last.status !== 'error';
  const found = isComplete ? [] : await checkDays.between(checkIdsOf(registered), dayAt(first), dayAt(last));
  const stored = groupBy(found, ({ day }) => day);
  const span = [startOf(first.at).toJSDate(), startOf(last.at).plus({ days: 1 }).toJSDate()] as const;
  const isPooled = task.options.window?.size === 'hour' || !!last.increment;
  const pooled = isPooled
    ? groupBy(await new ResultRepository(db).pooled(checkIdsOf(registered), ...span), dayAt)
    : undefined;

  const days = [...groupBy(evaluations, dayAt)].map(([day, some]) => {
    const before = new Map(stored.get(day)?.map(({ rule, ...scores }) => [rule, scores]));
    const rules = scoresOf({ evaluations: some, stored: before, pooled: pooled && (pooled.get(day) ?? []) });
    const results = some.flatMap((evaluation) => evaluation.results);
    const unchecked = distinct(results.filter(({ status }) => status === 'error').map(({ rule }) => rule)).length;
    const moved = (key: 'new' | 'fixed'): number => sum(results.map(({ violations }) => violations?.[key] ?? 0));
    return { day, rules, tally: tally(rules, unchecked), newRows: moved('new'), fixedRows: moved('fixed') };
  });
  await checkDays.record(
    days.flatMap(({ day, rules }) =>
      [...rules].map(([rule, { score, rawScore, failed }]) => ({
        checkId: registeredCheck(registered, rule).id,
        day,
        score,
        rawScore,
        failed,
      })),
    ),
  );
  await new TaskDayRepository(db).record(
    days.map(({ day, tally: own, newRows, fixedRows }) => ({ taskId, day, ...own, newRows, fixedRows })),
  );
  return (days.at(-1) as (typeof days)[number]).tally;
}

/** A rule that could not be checked, or was not, keeps the score that the day had. */
function scoresOf({ evaluations, stored, pooled }: Day): Map<string, DayOfRule> {
  const { results, cleared } = evaluations.at(-1) as Evaluation;
  const scores = new Map(stored);
  for (const rule of cleared.filter((name) => stored.has(name))) scores.set(rule, dayOfRule([PASSED]));
  const whole = results.filter(({ isWhole }) => isWhole).map(({ rule }) => rule);
  const parts = pooled && withPassingWindows(pooled.filter(({ rule }) => !whole.includes(rule)));
  const judged = parts ? [...parts, ...results.filter(({ isWhole }) => isWhole)] : results;
  for (const [rule, own] of groupBy(judged, (result) => result.rule))
    if (!stored.has(rule) || own.every(({ status }) => status !== 'error')) scores.set(rule, dayOfRule(own));
  return scores;
}

const PASSED: Scorable = { status: 'pass', checked: null, failed: null };

/** A window that has rows leaves no result to say so. */
function withPassingWindows(pooled: PooledResult[]): (Scorable & { rule: string })[] {
  const countOf = (some: PooledResult[]): number => distinct(some.map(({ at }) => +at)).length;
  const told = countOf(pooled.filter(({ rule }) => rule === HAS_ROWS));
  return told && told < countOf(pooled)
    ? [...pooled, { ...PASSED, rule: HAS_ROWS, count: countOf(pooled) - told }]
    : pooled;
}
