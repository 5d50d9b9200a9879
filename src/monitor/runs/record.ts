import { In, IsNull } from 'typeorm';
import { checkIdsOf } from '../../definitions/registered-task.js';
import type { Evaluation } from '../../engine/result.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import { type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { HAS_ROWS, worst, type Status } from '../../support/status.js';
import { saveEvidence, saveResults } from '../results/save-results.js';
import { saveScores } from '../results/save-scores.js';
import { CatalogueRepository } from '../tasks/catalogue.repository.js';
import { columnChanges } from '../tasks/column-changes.js';
import { TaskRepository } from '../tasks/task.repository.js';
import type { FinishedRun } from './finished-run.js';
import { notify, holdForTelling } from './notify.js';
import { RunRepository } from './run.repository.js';

/** Writes results, incident changes and outgoing events. They share the caller's transaction, so all or none are kept. */
export async function record(db: Db, finished: FinishedRun): Promise<void> {
  const { run, registered, config, startedAt, now } = finished;
  if (run.range) await holdForTelling(db, finished);
  const evaluations = run.range ? finished.evaluations : await notify(db, finished);
  const latest = evaluations.at(-1) as Evaluation;
  await saveResults(db, run.id, registered, evaluations);
  const tally = await saveScores(
    db,
    registered,
    run.range ? evaluations.map(withoutWholeTable) : evaluations,
    config.timezone,
  );
  const status = worst(evaluations.map((evaluation) => evaluation.status));
  await new RunRepository(db).update(run.id, {
    status,
    tally,
    taskStatus: run.range ? latest.status : latest.increment ? await withOpenIncidents(db, finished, status) : null,
    startedAt,
    finishedAt: now,
    files: latest.files ? distinct(evaluations.flatMap(({ files = [] }) => files)) : null,
    note: null,
    columnChanges: run.range ? null : await changesOfColumns(db, registered.id, latest),
  });
  await finished.coverage.advance(db, evaluations);
  // Filled history is the task's state only until it has run in earnest.
  if (run.range && !(await new TaskRepository(db).hasNothingAfter(registered.id, latest.at))) return;
  await saveEvidence(db, registered, run.range ? [latest] : evaluations);
  const { source, table } = registered.task.options;
  if (table && latest.columns?.length) await new CatalogueRepository(db).rememberColumns(source, table, latest.columns);
  await new TaskRepository(db).update(registered.id, { lastRunId: run.id });
}

async function changesOfColumns(db: Db, taskId: number, { columnTypes = {} }: Evaluation): Promise<string[] | null> {
  const before = Object.keys(columnTypes).length ? await new TaskRepository(db).swapColumns(taskId, columnTypes) : null;
  return before ? columnChanges(before, columnTypes) : null;
}

/** What the whole table is like today says nothing of a day that is filled in. */
const withoutWholeTable = (evaluation: Evaluation): Evaluation => ({
  ...evaluation,
  results: evaluation.results.filter(({ isWhole }) => !isWhole),
  cleared: evaluation.cleared.filter((rule) => rule === HAS_ROWS),
});

/** Good new rows do not make a task pass while earlier ones fail. */
async function withOpenIncidents(db: Db, { registered }: FinishedRun, status: Status): Promise<Status> {
  const open = await new IncidentRepository(db).findBy({ checkId: In(checkIdsOf(registered)), closedAt: IsNull() });
  return worst([status, ...open.map((incident) => incident.status)]);
}
