import { DateTime } from 'luxon';
import { In } from 'typeorm';
import { type RegisteredTask, registeredCheck } from '../../definitions/registered-task.js';
import { isGood } from '../../engine/history.js';
import { scoreOf, type Evaluation, type Result, type Sample } from '../../engine/result.js';
import { type Db } from '../../store/sql.js';
import { distinct, distinctBy, groupBy, sum } from '../../support/collections.js';
import { worstFirst } from '../../support/status.js';
import { CheckRepository } from '../tasks/check.repository.js';
import { CheckDayRepository } from './check-day.repository.js';
import type { StoredResult, CheckDay, TaskDay } from './entities.js';
import { ResultRepository } from './result.repository.js';
import { SampleRepository } from './sample.repository.js';
import { ruleScore, tally } from './scores.js';
import { TaskDayRepository } from './task-day.repository.js';

// A `real` would round a score just short of 100 up to it.
const belowPerfect = (score: number | null): number | null =>
  score !== null && score < 100 ? Math.min(score, 99.9999) : score;

/** Stores a run's results, and the scores of the days that they stand for. */
export async function saveResults(
  db: Db,
  runId: string,
  registered: RegisteredTask,
  evaluations: Evaluation[],
  zone: string,
): Promise<void> {
  const rows = evaluations.flatMap(({ at, window, results }) =>
    results.map((result) => ({ runId, at: result.at ?? at, windowStart: window, ...storedResult(result, registered) })),
  );
  await new ResultRepository(db).insertAll(rows);
  const days = [...groupBy(evaluations, ({ at }) => DateTime.fromJSDate(at, { zone }).toFormat('yyyy-MM-dd'))];
  await new CheckDayRepository(db).upsertAll(days.flatMap(([day, some]) => checkDaysOf(day, some, registered)));
  await new TaskDayRepository(db).record(days.map(([day, some]) => taskDayOf(day, some, registered.id)));
}

function storedResult(result: Result, registered: RegisteredTask): Partial<StoredResult> {
  const { rule, group, status, checked, failed, accepted = null, value, message, columns } = result;
  const { bounds, state, counts, agreement, violations, isAbsent, excused } = result;
  const { id: checkId, version } = registeredCheck(registered, rule);
  const detail = { bounds, state, counts, agreement, violations, isAbsent, excused };
  const judged = { status, message, score: scoreOf(result), good: isGood(result) };
  return { checkId, version, label: group ?? '', checked, failed, accepted, value, columns, detail, ...judged };
}

const lastResults = (evaluations: Evaluation[]): Result[] => (evaluations.at(-1) as Evaluation).results;

function checkDaysOf(day: string, evaluations: Evaluation[], registered: RegisteredTask): CheckDay[] {
  return [...groupBy(lastResults(evaluations), ({ rule }) => rule)].map(([rule, groups]) => ({
    checkId: registeredCheck(registered, rule).id,
    day,
    score: belowPerfect(ruleScore(groups)),
    rawScore: belowPerfect(ruleScore(groups.map((result) => ({ ...result, accepted: 0 })))),
    failed: sum(groups.map(({ failed }) => failed ?? 0)),
  }));
}

function taskDayOf(day: string, evaluations: Evaluation[], taskId: number): TaskDay {
  const moved = evaluations.flatMap(({ results }) => results.flatMap(({ violations }) => violations ?? []));
  const [newRows, fixedRows] = [sum(moved.map((rows) => rows.new)), sum(moved.map(({ fixed }) => fixed))];
  return { taskId, day, ...tally(lastResults(evaluations)), newRows, fixedRows };
}

/** Keeps the SQL and the failing rows of a run, in place of the earlier ones. Of several windows, the newest that fails counts. */
export async function saveEvidence(db: Db, registered: RegisteredTask, evaluations: Evaluation[]): Promise<void> {
  const measured = evaluations.toReversed().flatMap(({ window, results }) =>
    results
      .filter(({ status }) => status !== 'error')
      .map((result) => ({
        ...result,
        window: result.isWhole ? null : window,
        id: registeredCheck(registered, result.rule).id,
      })),
  );
  const sampled = measured.filter(({ sample }) => sample).sort(worstFirst);
  const samples = new SampleRepository(db);
  await samples.delete({ checkId: In(distinct(measured.map(({ id }) => id))) });
  await samples.insertAll(
    distinctBy(sampled, ({ id, group }) => `${id} ${group}`).map(({ id, group, sample, window, failed }) => ({
      checkId: id,
      label: group ?? '',
      sample: { ...(sample as Sample), window, failed },
    })),
  );
  await new CheckRepository(db).keepSql(distinctBy(measured, ({ id }) => id).map(({ id, sql }) => ({ id, sql })));
}
