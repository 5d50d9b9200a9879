import { DateTime } from 'luxon';
import { isGood } from '../../engine/history.js';
import { scoreOf, type Evaluation } from '../../engine/result.js';
import { insertAll, storable, type Db } from '../../store/sql.js';
import { groupBy, sum } from '../../support/collections.js';
import type { RegisteredTask } from '../config/register.js';
import { ruleScore, tally } from './scores.js';

// A `real` would round a score just short of 100 up to it.
const belowPerfect = (score: number | null): number | null =>
  score !== null && score < 100 ? Math.min(score, 99.9999) : score;

/** Stores a run's results, and the scores of the days that they stand for. */
export async function saveResults(
  db: Db,
  runId: string,
  { id: taskId, checks }: RegisteredTask,
  evaluations: Evaluation[],
  timezone: string,
): Promise<void> {
  const idOf = (rule: string): number | undefined => checks.get(rule)?.id;
  const rows = evaluations.flatMap(({ at, window, results }) =>
    results.map((result) => {
      const {
        rule,
        group,
        status,
        checked,
        failed,
        accepted = null,
        value,
        message,
        columns,
        bounds,
        state,
        counts,
        agreement,
        violations,
      } = result;
      const identity = {
        runId,
        checkId: idOf(rule),
        version: checks.get(rule)?.version,
        label: group ?? '',
        at,
        windowStart: window,
      };
      const detail = { bounds, state, counts, agreement, violations, isAbsent: result.isAbsent };
      return {
        ...identity,
        status,
        checked,
        failed,
        accepted,
        value,
        message,
        columns,
        detail,
        score: scoreOf(result),
        good: isGood(result),
      };
    }),
  );
  await insertAll(db, 'results', rows);

  const ofDay = groupBy(evaluations, ({ at }) => DateTime.fromJSDate(at, { zone: timezone }).toISODate());
  const lastOfDay = [...ofDay].map(([day, some]) => [day, some.at(-1)?.results ?? []] as const);
  const checkDays = lastOfDay.flatMap(([day, results]) =>
    [...groupBy(results, ({ rule }) => rule)].map(([rule, groups]) => ({
      checkId: idOf(rule),
      day,
      score: belowPerfect(ruleScore(groups)),
      rawScore: belowPerfect(ruleScore(groups.map((result) => ({ ...result, accepted: 0 })))),
      failed: sum(groups.map(({ failed }) => failed ?? 0)),
    })),
  );
  await insertAll(
    db,
    'check_days',
    checkDays,
    'on conflict (day, check_id) do update set (score, raw_score, failed) = (excluded.score, excluded.raw_score, excluded.failed)',
  );
  const taskDays = lastOfDay.map(([day, results]) => {
    const moved = (ofDay.get(day) ?? []).flatMap((evaluation) =>
      evaluation.results.flatMap(({ violations }) => violations ?? []),
    );
    return {
      taskId,
      day,
      ...tally(results),
      newRows: sum(moved.map((rows) => rows.new)),
      fixedRows: sum(moved.map(({ fixed }) => fixed)),
    };
  });
  await insertAll(
    db,
    'task_days',
    taskDays,
    `on conflict (day, task_id) do update set (total, scored, unchecked) = (excluded.total, excluded.scored, excluded.unchecked),
    new_rows = task_days.new_rows + excluded.new_rows, fixed_rows = task_days.fixed_rows + excluded.fixed_rows`,
  );
}

/** Keeps the SQL and the failing rows of the latest evaluation, in place of the earlier ones. */
export async function saveEvidence(db: Db, { checks }: RegisteredTask, { results }: Evaluation): Promise<void> {
  const idOf = (rule: string): number | undefined => checks.get(rule)?.id;
  const measured = results.filter(({ status }) => status !== 'error');
  await db.query('delete from samples where check_id = any($1)', [measured.map(({ rule }) => idOf(rule))]);
  await insertAll(
    db,
    'samples',
    measured
      .filter(({ sample }) => sample)
      .map(({ rule, group, sample }) => ({ checkId: idOf(rule), label: group ?? '', sample })),
  );
  const statements = new Map(measured.map(({ rule, sql }) => [rule, { id: idOf(rule), sql }]));
  await db.query(
    `update checks set sql = new.sql from json_to_recordset($1) as new (id int, sql text)
     where checks.id = new.id and checks.sql is distinct from new.sql`,
    [storable([...statements.values()])],
  );
}
