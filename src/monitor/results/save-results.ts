import { In } from 'typeorm';
import { type RegisteredTask, registeredCheck } from '../../definitions/registered-task.js';
import { isGood } from '../../engine/history.js';
import { scoreOf, type Evaluation, type Result, type Sample } from '../../engine/result.js';
import { type Db } from '../../store/sql.js';
import { distinct, distinctBy } from '../../support/collections.js';
import { worstFirst } from '../../support/status.js';
import { CheckRepository } from '../tasks/check.repository.js';
import type { StoredResult } from './entities.js';
import { ResultRepository } from './result.repository.js';
import { SampleRepository } from './sample.repository.js';

/** Stores a run's results. */
export async function saveResults(
  db: Db,
  runId: string,
  registered: RegisteredTask,
  evaluations: Evaluation[],
): Promise<void> {
  const rows = evaluations.flatMap(({ at, window, results }) =>
    results.map((result) => ({ runId, at: result.at ?? at, windowStart: window, ...storedResult(result, registered) })),
  );
  await new ResultRepository(db).insertAll(rows);
}

function storedResult(result: Result, registered: RegisteredTask): Partial<StoredResult> {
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
    causes = null,
    rowsSql = null,
  } = result;
  const { bounds, state, counts, agreement, violations, isAbsent, excused, marked } = result;
  const { id: checkId, version } = registeredCheck(registered, rule);
  const detail = { bounds, state, counts, agreement, violations, isAbsent, excused, marked };
  const judged = { status, message, score: scoreOf(result), good: isGood(result), causes, rowsSql };
  return { checkId, version, label: group ?? '', checked, failed, accepted, value, columns, detail, ...judged };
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
