import type { Evaluation } from '../../engine/result.js';
import { type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { worst } from '../../support/status.js';
import { saveEvidence, saveResults } from '../results/save-results.js';
import { saveScores } from '../results/save-scores.js';
import { CatalogueRepository } from '../tasks/catalogue.repository.js';
import { TaskRepository } from '../tasks/task.repository.js';
import { type FinishedRun, notify, holdForTelling } from './notify.js';
import { RunRepository } from './run.repository.js';

/** Writes results, incident changes and outgoing events. They share the caller's transaction, so all or none are kept. */
export async function record(db: Db, finished: FinishedRun): Promise<void> {
  const { run, registered, config, startedAt, now } = finished;
  if (run.range) await holdForTelling(db, finished);
  const evaluations = run.range ? finished.evaluations : await notify(db, finished);
  const latest = evaluations.at(-1) as Evaluation;
  await saveResults(db, run.id, registered, evaluations);
  const tally = await saveScores(db, registered, evaluations, config.timezone);
  const status = worst(evaluations.map((evaluation) => evaluation.status));
  await new RunRepository(db).update(run.id, {
    status,
    tally,
    newestStatus: run.range && latest.status,
    startedAt,
    finishedAt: now,
    files: latest.files ? distinct(evaluations.flatMap(({ files = [] }) => files)) : null,
    note: null,
  });
  await finished.coverage.advance(db, evaluations);
  // Filled history is the task's state only until it has run in earnest.
  if (run.range && !(await new TaskRepository(db).hasNothingAfter(registered.id, latest.at))) return;
  await saveEvidence(db, registered, run.range ? [latest] : evaluations);
  const { source, table } = registered.task.options;
  if (table && latest.columns?.length) await new CatalogueRepository(db).rememberColumns(source, table, latest.columns);
  await new TaskRepository(db).update(registered.id, { lastRunId: run.id });
}
