import { DateTime } from 'luxon';
import type { IncidentEvent, Notice } from '../../actions/notice.js';
import { dependenciesOf } from '../../definitions/dependencies.js';
import { checkIdsOf, registeredCheck, type RegisteredTask } from '../../definitions/registered-task.js';
import type { Evaluation } from '../../engine/result.js';
import { post, type About } from '../../events/deliveries/post.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import { withoutKnownCauses } from '../../events/incidents/one-cause.js';
import { withoutCopies } from '../../events/incidents/one-copy.js';
import { OpenIncidents } from '../../events/incidents/open-incidents.js';
import { hearersOfOutage, route, type Announcement, type RunNews } from '../../events/incidents/route.js';
import { SilenceRepository } from '../../events/incidents/silence.repository.js';
import { stepIncidents } from '../../events/incidents/stages.js';
import { WHOLE_STORE } from '../../store/scope.js';
import { lock, type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { taskPath } from '../../support/links.js';
import { worst } from '../../support/status.js';
import { plural } from '../../support/wording.js';
import { ResultRepository } from '../results/result.repository.js';
import { CheckRepository } from '../tasks/check.repository.js';
import type { FinishedRun } from './finished-run.js';
import { SharedMessages } from './shared-messages.js';

/** Moves the task's incidents on, and posts what actions should hear. Returns the evaluations with any recoveries. */
export async function notify(db: Db, finished: FinishedRun): Promise<Evaluation[]> {
  const { registered, config, now } = finished;
  const repository = new IncidentRepository(db);
  const isLinked = dependenciesOf(config).isLinked(registered.task.name);
  // Two tasks that fail for one cause must each see what the other has told.
  if (isLinked) await lock(db, 'joined incidents');
  const sources = await sourcesConcerned(repository, finished.evaluations);
  // A rule may have been removed while the run was going.
  const removed = await new CheckRepository(db).retiredAmong(checkIdsOf(registered));
  const incidents = new OpenIncidents(await repository.lockOpen(checkIdsOf(registered), sources), now);
  const silences = await new SilenceRepository(db).inForce(now, WHOLE_STORE);
  const joined = incidents.all().flatMap(({ joinedTo }) => joinedTo ?? []);
  const upstream = isLinked ? await repository.upstreamOf(registered.id, joined, now) : [];

  const { evaluations, outcomes, announcements } = stepIncidents(
    finished.evaluations,
    incidents,
    { silences, upstream },
    finished,
  );
  for (const incident of incidents.all())
    if (removed.some((id) => id === incident.checkId)) incidents.retire(incident, 'The rule was removed or disabled');
  await repository.saveChanges(incidents.takeChanges());
  for (const announcement of announcements)
    Object.assign(announcement.event, await storedFactsOf(db, announcement, finished));

  const news = { heading: headingOf(finished, evaluations), results: outcomes, announcements };
  const others = sources.length ? [...config.tasks.values()].flatMap(({ subscriptions }) => subscriptions) : [];
  const shared =
    isLinked && announcements.length ? await SharedMessages.open(db, announcements, finished) : new SharedMessages();
  const routed = route(news, registered.task.subscriptions, others).flatMap((one) =>
    withoutKnownCauses(one, announcements, shared.sharingOf(one).waiting?.notice),
  );
  for (const [action, notice] of routed) {
    const own = withoutCopies([action, notice], routed);
    const messageId = own
      ? await post(db, action, own, aboutOf(own, registered), now, shared.sharingOf([action, own]))
      : null;
    for (const { event, incident } of announcements)
      if (notice.events.includes(event)) incidents.markTold(incident, action.name, event.event, messageId);
  }
  for (const announcement of announcements)
    for (const action of hearersOfOutage(announcement, registered.task.subscriptions, others))
      incidents.markToldFor(announcement.incident, action, registered.id);
  await repository.saveChanges(incidents.takeChanges());
  return evaluations;
}

function aboutOf({ events, results }: Notice, { id, checks }: RegisteredTask): About {
  return {
    taskIds: [id],
    checkIds: distinct([...events, ...results].flatMap(({ rule }) => checks.get(rule)?.id ?? [])),
  };
}

/** Those that the run has lost, and those with an incident that it has reached. */
async function sourcesConcerned(repository: IncidentRepository, evaluations: Evaluation[]): Promise<string[]> {
  const reached = evaluations.flatMap((evaluation) => evaluation.reached);
  return distinct([
    ...evaluations.flatMap(({ results }) => results.flatMap(({ unreachable }) => unreachable ?? [])),
    ...(await repository.troubledSources()).filter((source) => reached.includes(source)),
  ]);
}

/** What an event can say only once its incident is saved. */
async function storedFactsOf(
  db: Db,
  { event, incident, join }: Announcement,
  { config, baseUrl, coverage: { horizon } }: FinishedRun,
): Promise<Partial<IncidentEvent>> {
  const [isOver, upstream] = [event.event === 'resolved', join?.upstream];
  const joinedTo = upstream?.id ?? incident.joinedTo ?? undefined;
  const left =
    isOver && horizon !== undefined && event.window
      ? await new ResultRepository(db).unmendedBefore(incident.checkId, incident.label, new Date(horizon))
      : 0;
  const downstream =
    isOver || upstream || incident.source ? [] : dependenciesOf(config).allOf(event.task, 'downstream');
  return {
    incident: incident.id,
    joinedTo,
    incidentLink: `${baseUrl}/incidents/${joinedTo ?? incident.id}`,
    upstream: upstream && { task: upstream.task, rule: upstream.rule, message: upstream.message },
    downstream: downstream.length ? downstream : undefined,
    ...(left && { note: `${plural(left, 'older window was', 'older windows were')} left unmended.` }),
  };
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
