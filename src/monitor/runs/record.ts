import type { Evaluation } from '../../engine/result.js';
import { type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { worst } from '../../support/status.js';
import { saveEvidence, saveResults } from '../results/save-results.js';
import { CatalogueRepository } from '../tasks/catalogue.repository.js';
import { TaskRepository } from '../tasks/task.repository.js';
import { type FinishedRun, notify } from './notify.js';
import { RunRepository } from './run.repository.js';

/** Writes results, incident changes and outgoing events. They share the caller's transaction, so all or none are kept. */
export async function record(db: Db, finished: FinishedRun): Promise<void> {
  const { run, registered, config, startedAt, now } = finished;
  // A run that fills history tells nobody, and is not the task's present state.
  const evaluations = run.range ? finished.evaluations : await notify(db, finished);
  const latest = evaluations.at(-1) as Evaluation;
  await saveResults(db, run.id, registered, evaluations, config.timezone);
  const status = worst(evaluations.map((evaluation) => evaluation.status));
  await new RunRepository(db).update(run.id, {
    status,
    startedAt,
    finishedAt: now,
    files: latest.files ? distinct(evaluations.flatMap(({ files = [] }) => files)) : null,
    note: null,
  });
  if (run.range) return;
  await saveEvidence(db, registered, latest);
  const { source, table } = registered.task.options;
  if (table && latest.columns?.length) await new CatalogueRepository(db).rememberColumns(source, table, latest.columns);
  await new TaskRepository(db).update(registered.id, { lastRunId: run.id, checkedUntil: finished.checkedUntil });
}
