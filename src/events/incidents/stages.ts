import type { Outcome } from '../../actions/notice.js';
import type { Evaluation } from '../../engine/result.js';
import { milliseconds } from '../../support/time.js';
import { announce, outcomeOf } from './announce.js';
import type { Silence } from './entities.js';
import { type RunContext, observe } from './observe.js';
import type { OpenIncidents } from './open-incidents.js';
import type { Announcement } from './route.js';
import { isSuppressed } from './suppress.js';

/** What a run's results have done to its incidents. */
interface Stepped {
  /** With the results that stand for recoveries. */
  evaluations: Evaluation[];
  outcomes: Outcome[];
  announcements: Announcement[];
}

/** Takes each window in turn through observe, suppress, step and announce. `route` follows. None does any I/O. */
export function stepIncidents(
  evaluations: Evaluation[],
  incidents: OpenIncidents,
  silences: Silence[],
  context: RunContext,
): Stepped {
  const { id: taskId, task } = context.registered;
  const policy = { openAfter: task.options.openAfter, remindAfter: milliseconds(task.options.remindAfter) };
  const stepped: Stepped = { evaluations: [], outcomes: [], announcements: [] };
  for (const evaluation of evaluations) {
    const { results, observations, vanished } = observe(evaluation, incidents.all(), context);
    for (const incident of vanished) incidents.retire(incident, 'The group no longer has any rows');
    for (const observation of observations) {
      const { subject, result } = observation;
      const silenced = isSuppressed(subject, taskId, silences);
      const { incident, event } = incidents.see(
        subject,
        { ...result, silenced, hasNewViolations: !!result.violations?.new },
        policy,
      );
      // Other tasks' actions may have heard of a lost source, and this task's not yet.
      const isOutage = subject.source && result.status === 'error' && incident?.toldAt && !silenced;
      const fired = event ?? (isOutage ? 'error' : undefined);
      if (incident && fired) stepped.announcements.push(announce(fired, incident, observation, evaluation, context));
    }
    stepped.evaluations.push({ ...evaluation, results });
    for (const result of results) stepped.outcomes.push(outcomeOf(result, evaluation, context));
  }
  return stepped;
}
