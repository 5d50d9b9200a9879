import type { Outcome } from '../../actions/notice.js';
import type { Evaluation } from '../../engine/result.js';
import { groupBy, distinctBy } from '../../support/collections.js';
import { milliseconds } from '../../support/time.js';
import { announce, outcomeOf } from './announce.js';
import type { Silence } from './entities.js';
import { joinsOf, type UpstreamIncident } from './join.js';
import type { Observation } from './observation.js';
import { type RunContext, observe } from './observe.js';
import { keyOf, type OpenIncidents } from './open-incidents.js';
import type { Announcement } from './route.js';
import { labelOf, type Policy } from './step.js';
import { isSuppressed } from './suppress.js';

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
    const join = joins.get(one) ?? {};
    const isSilenced = one.isSilenced || !!join.leader?.isSilenced;
    if (join.isReleased) incidents.release(subject);
    const { incident, events } = incidents.see(subject, observations, { ...policy, isSilenced });
    // Other tasks' actions may have heard of a lost source, and this task's not yet.
    const outage =
      subject.source && incident?.toldAt && !isSilenced && observations.find(({ status }) => status === 'error');
    if (outage && !events.length) events.push(['error', outage]);
    return incident
      ? events.map(([event, observation]) => ({ ...announce(event, incident, observation, context), join }))
      : [];
  });
  for (const [{ subject }, join] of joins) if (join.isFresh) incidents.join(subject, join);
  return {
    evaluations: observed.map(({ evaluation, results }) => ({ ...evaluation, results })),
    outcomes: observed.flatMap(({ evaluation, results }) =>
      results.map((result) => outcomeOf(result, evaluation, context)),
    ),
    announcements,
  };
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
