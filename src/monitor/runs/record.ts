import { DateTime } from 'luxon';
import type { Config } from '../../definitions/config.js';
import type { Evaluation } from '../../engine/result.js';
import { post } from '../../events/deliveries/post.js';
import type { Silence } from '../../events/entities.js';
import { IncidentBook } from '../../events/incidents/incident-book.js';
import { Observer, type RunContext } from '../../events/incidents/observer.js';
import { route } from '../../events/incidents/route.js';
import { select, type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { taskPath } from '../../support/links.js';
import { worst } from '../../support/status.js';
import { rememberColumns } from '../authoring/catalogue.service.js';
import { Run, StoredTask } from '../entities.js';
import { remainingNote } from '../results/earlier-windows.js';
import { saveEvidence, saveResults } from '../results/save-results.js';

export interface FinishedRun extends RunContext {
  run: Run;
  config: Config;
  evaluations: Evaluation[];
  checkedUntil?: Date;
  now: Date;
}

/** Writes results, incident changes and outgoing events. They share the caller's transaction, so all or none are kept. */
export async function record(db: Db, finished: FinishedRun): Promise<void> {
  const { run, registered, config, startedAt, now } = finished;
  // A run that fills history tells nobody, and is not the task's present state.
  const evaluations = run.range ? finished.evaluations : await tell(db, finished);
  const latest = evaluations.at(-1) as Evaluation;
  await saveResults(db, run.id, registered, evaluations, config.timezone);
  const status = worst(evaluations.map((evaluation) => evaluation.status));
  await db.update(Run, run.id, {
    status,
    startedAt,
    finishedAt: now,
    files: latest.files ? distinct(evaluations.flatMap(({ files = [] }) => files)) : null,
    note: null,
  });
  if (run.range) return;
  await saveEvidence(db, registered, latest);
  const { source, table } = registered.task.options;
  if (table && latest.columns?.length) await rememberColumns(db, source, table, latest.columns);
  await db.update(StoredTask, registered.id, { lastRunId: run.id, checkedUntil: finished.checkedUntil });
}

async function tell(db: Db, finished: FinishedRun): Promise<Evaluation[]> {
  const { run, registered, config, baseUrl, startedAt, now } = finished;
  const { task, checks } = registered;
  const unreachable = finished.evaluations.flatMap(({ results }) =>
    results.flatMap((result) => result.unreachable ?? []),
  );
  const reached = finished.evaluations.flatMap((evaluation) => evaluation.reached);
  const troubled = await select<{ source: string }>(
    db,
    'select source from incidents where closed_at is null and source = any($1)',
    [reached],
  );
  // A rule may have been removed while the run was going.
  const removed = await select<{ id: number }>(db, 'select id from checks where id = any($1) and retired', [
    [...checks.values()].map(({ id }) => id),
  ]);
  const sources = distinct([...unreachable, ...troubled.map(({ source }) => source)]);
  const book = await IncidentBook.load(
    db,
    [...checks.values()].map(({ id }) => id),
    sources,
    now,
  );

  const observer = new Observer(
    book,
    finished,
    await select<Silence>(db, 'select * from silences where until > $1', [now]),
  );
  const evaluations = finished.evaluations.map((evaluation) => observer.observe(evaluation));
  for (const incident of book.all())
    if (removed.some(({ id }) => id === incident.checkId)) book.retire(incident, 'The rule was removed or disabled');
  await book.save();

  const status = worst(evaluations.map((evaluation) => evaluation.status));
  const heading = {
    task: task.name,
    owner: task.options.owner ?? null,
    run: run.id,
    status,
    ranAt: startedAt.toISOString(),
    date:
      DateTime.fromJSDate(task.options.window ? (evaluations.at(-1)?.at ?? run.slot) : run.slot, {
        zone: task.timezone,
      }).toISODate() ?? undefined,
    link: baseUrl + taskPath(task.name),
  };
  const { announcements, outcomes } = observer;
  for (const { event, incident } of announcements) {
    event.incident = incident.id;
    if (event.event === 'resolved' && event.window && event.checked !== null)
      event.note = await remainingNote(db, incident, event, outcomes);
  }
  const others = sources.length ? [...config.tasks.values()].flatMap(({ subscriptions }) => subscriptions) : [];
  for (const [action, notice] of route({ heading, results: outcomes, announcements }, task.subscriptions, others)) {
    const messageId = await post(db, action, notice, now);
    for (const { event, incident } of announcements)
      if (notice.events.includes(event)) book.markTold(incident, action.name, event.event, messageId);
  }
  await book.save();
  return evaluations;
}
