import { DateTime } from 'luxon';
import type { Config } from '../../definitions/config.js';
import { checkIdsOf, registeredCheck } from '../../definitions/registered-task.js';
import type { Evaluation } from '../../engine/result.js';
import { post } from '../../events/deliveries/post.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import type { RunContext } from '../../events/incidents/observe.js';
import { withoutCopies } from '../../events/incidents/one-copy.js';
import { OpenIncidents } from '../../events/incidents/open-incidents.js';
import { route, type RunNews } from '../../events/incidents/route.js';
import { SilenceRepository } from '../../events/incidents/silence.repository.js';
import { stepIncidents } from '../../events/incidents/stages.js';
import type { Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { taskPath } from '../../support/links.js';
import { worst } from '../../support/status.js';
import { plural } from '../../support/wording.js';
import { ResultRepository } from '../results/result.repository.js';
import { CheckRepository } from '../tasks/check.repository.js';
import type { Coverage } from './coverage.js';
import type { Run } from './entities.js';

export interface FinishedRun extends RunContext {
  run: Run;
  config: Config;
  evaluations: Evaluation[];
  coverage: Coverage;
  now: Date;
}

/** Moves the task's incidents on, and posts what actions should hear. Returns the evaluations with any recoveries. */
export async function notify(db: Db, finished: FinishedRun): Promise<Evaluation[]> {
  const { registered, config, now } = finished;
  const repository = new IncidentRepository(db);
  const reached = finished.evaluations.flatMap((evaluation) => evaluation.reached);
  const sources = distinct([
    ...finished.evaluations.flatMap(({ results }) => results.flatMap(({ unreachable }) => unreachable ?? [])),
    ...(await repository.troubledSources()).filter((source) => reached.includes(source)),
  ]);
  // A rule may have been removed while the run was going.
  const removed = await new CheckRepository(db).retiredAmong(checkIdsOf(registered));
  const incidents = new OpenIncidents(await repository.lockOpen(checkIdsOf(registered), sources), now);
  const silences = await new SilenceRepository(db).inForce(now);

  const { evaluations, outcomes, announcements } = stepIncidents(finished.evaluations, incidents, silences, finished);
  for (const incident of incidents.all())
    if (removed.some((id) => id === incident.checkId)) incidents.retire(incident, 'The rule was removed or disabled');
  await repository.saveChanges(incidents.takeChanges());

  for (const { event, incident } of announcements) {
    event.incident = incident.id;
    event.incidentLink = `${finished.baseUrl}/incidents/${incident.id}`;
    const { horizon } = finished.coverage;
    if (event.event !== 'resolved' || horizon === undefined || !event.window) continue;
    const left = await new ResultRepository(db).unmendedBefore(incident.checkId, incident.label, new Date(horizon));
    if (left) event.note = `${plural(left, 'older window was', 'older windows were')} left unmended.`;
  }
  const news = { heading: headingOf(finished, evaluations), results: outcomes, announcements };
  const others = sources.length ? [...config.tasks.values()].flatMap(({ subscriptions }) => subscriptions) : [];
  const routed = route(news, registered.task.subscriptions, others);
  for (const [action, notice] of routed) {
    const own = withoutCopies([action, notice], routed);
    const messageId = own ? await post(db, action, own, now) : null;
    for (const { event, incident } of announcements)
      if (notice.events.includes(event)) incidents.markTold(incident, action.name, event.event, messageId);
  }
  await repository.saveChanges(incidents.takeChanges());
  return evaluations;
}

/** A run that fills history tells nobody, and leaves what it has found in open incidents to the next run that does. */
export async function holdForTelling(db: Db, { registered, evaluations, now }: FinishedRun): Promise<void> {
  const repository = new IncidentRepository(db);
  const incidents = new OpenIncidents(await repository.lockOpen(checkIdsOf(registered), []), now);
  for (const { window, results } of evaluations)
    for (const { rule, group, isWhole } of results.filter(({ violations }) => violations?.new)) {
      const subject = { checkId: registeredCheck(registered, rule).id, source: null, label: group ?? '' };
      incidents.holdForTelling(subject, isWhole ? '' : String(window));
    }
  await repository.saveChanges(incidents.takeChanges());
}

function headingOf(
  { run, registered: { task }, baseUrl, startedAt }: FinishedRun,
  evaluations: Evaluation[],
): RunNews['heading'] {
  const time = task.options.window ? (evaluations.at(-1) as Evaluation).at : run.slot;
  return {
    task: task.name,
    owner: task.options.owner ?? null,
    run: run.id,
    status: worst(evaluations.map(({ status }) => status)),
    ranAt: startedAt.toISOString(),
    date: DateTime.fromJSDate(time, { zone: task.timezone }).toFormat('yyyy-MM-dd'),
    link: baseUrl + taskPath(task.name),
  };
}
