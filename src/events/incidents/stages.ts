import type { EventType, Outcome } from '../../actions/notice.js';
import type { Evaluation } from '../../engine/result.js';
import { groupBy, distinctBy } from '../../support/collections.js';
import { milliseconds } from '../../support/time.js';
import { announce, outcomeOf } from './announce.js';
import type { Silence } from './entities.js';
import { joinsOf } from './join.js';
import { OPENINGS, type Trouble } from './news.js';
import type { Observation } from './observation.js';
import { type RunContext, observe } from './observe.js';
import { type OpenIncidents } from './open-incidents.js';
import type { Announcement } from './route.js';
import { troublesOf, type Sighted } from './sighted.js';
import { labelOf, type Policy } from './step.js';
import { keyOf } from './subject.js';
import { isSuppressed } from './suppress.js';
import type { UpstreamIncident } from './upstream.js';

/** What a run's results have done to its incidents. */
interface Stepped {
  /** With the results that stand for recoveries. */
  evaluations: Evaluation[];
  outcomes: Outcome[];
  announcements: Announcement[];
}

/** What else the store knows that bears on a run's incidents. */
interface Around {
  silences: Silence[];
  upstream: UpstreamIncident[];
}

/** Takes a run through observe, suppress, join, step and announce. `route` follows. None does any I/O. */
export function stepIncidents(
  evaluations: Evaluation[],
  incidents: OpenIncidents,
  { silences, upstream }: Around,
  context: RunContext,
): Stepped {
  const open = incidents.all();
  const observed = evaluations.map((evaluation) => ({ evaluation, ...observe(evaluation, open, context) }));
  const all = observed.flatMap(({ observations }) => observations);
  const bySubject = groupBy(all, ({ subject }) => keyOf(subject));
  const sighted = distinctBy([...all.map(({ subject }) => subject), ...open], keyOf).map((subject) => ({
    subject,
    incident: incidents.of(subject),
    observations: lastOfEach(bySubject.get(keyOf(subject)) ?? []),
    isSilenced: isSuppressed(subject, context.registered.id, silences),
  }));
  const joins = joinsOf(sighted, upstream, context);
  const policy = policyOf(evaluations, context);
  const announcements = sighted.flatMap((one) => {
    const { subject, observations } = one;
    const join = joins.get(one);
    const isSilenced = one.isSilenced || !!join?.leader?.isSilenced;
    const wasError = one.incident?.status === 'error';
    if (join?.isReleased) incidents.release(subject);
    const { incident, events } = incidents.see(subject, observations, { ...policy, isSilenced });
    if (!incident) return [];
    const mayTell = !!incident.toldAt && !isSilenced;
    // Other tasks' actions may have heard of a lost source, and this task's not yet.
    const outage = subject.source && mayTell && observations.find(({ status }) => status === 'error');
    if (outage && !events.length) events.push(['error', outage]);
    const retold = join?.isReleased && mayTell ? retelling(one, wasError, events) : [];
    return [...events, ...retold].map((told) => ({
      ...announce(...told, incident, context),
      join,
      isRetold: retold.includes(told),
    }));
  });
  for (const [{ subject }, { leader, upstream }] of joins)
    incidents.join(subject, leader ? incidents.of(leader.subject) : upstream);
  return {
    evaluations: observed.map(({ evaluation, results }) => ({ ...evaluation, results })),
    outcomes: observed.flatMap(({ evaluation, results }) =>
      results.map((result) => outcomeOf(result, evaluation, context)),
    ),
    announcements,
  };
}

/** What was told under another's name, and is still wrong. */
function retelling(one: Sighted, wasError: boolean, events: [EventType, Observation][]): [EventType, Observation][] {
  const same = troublesOf(one).filter(
    (seen) => (seen.status === 'error') === wasError && !events.some(([, other]) => other === seen),
  );
  return (wasError ? same.slice(-1) : same).map((seen) => [OPENINGS[seen.status as Trouble], seen]);
}

function policyOf(evaluations: Evaluation[], { registered, coverage }: RunContext): Policy {
  const { openAfter, remindAfter } = registered.task.options;
  // Nothing is given up by a run that could not look.
  const hasLooked = evaluations.some(({ rows }) => rows !== undefined);
  const horizon = hasLooked ? (coverage.horizon ?? horizonOf(evaluations)) : undefined;
  return { openAfter, remindAfter: milliseconds(remindAfter), isRecut: coverage.isRecut, horizon };
}

/** What is not bound to a window may be seen with each, and then the last sight counts. */
const lastOfEach = (observations: Observation[]): Observation[] =>
  distinctBy(observations.toReversed(), labelOf).reverse();

/** The rows of earlier runs are given up once new ones have come, unless the ledger speaks for them. */
const horizonOf = ([only]: Evaluation[]): number | undefined =>
  only?.rows ? only.increment?.partition.start?.toMillis() : undefined;
