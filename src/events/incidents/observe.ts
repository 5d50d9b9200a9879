import { type RegisteredTask, registeredCheck } from '../../definitions/registered-task.js';
import { BUILT_INS, type Identity, BLANK } from '../../engine/judge/built-in.js';
import type { Evaluation, Result } from '../../engine/result.js';
import { groupBy } from '../../support/collections.js';
import type { Incident } from './entities.js';
import type { Subject } from './open-incidents.js';

export interface RunContext {
  registered: RegisteredTask;
  baseUrl: string;
  startedAt: Date;
}

/** What one evaluation has to say about one subject. */
export interface Observation {
  subject: Subject;
  result: Result;
  /** The checks that it concerns: one, or all that an unreachable source has stopped. */
  checks: string[];
}

interface Observed {
  /** With a passing result for each built-in check that has recovered. */
  results: Result[];
  observations: Observation[];
  /** The incidents of groups that are no longer there. */
  vanished: Incident[];
}

/** The first stage: turns results into observations, given the incidents that are open. */
export function observe(evaluation: Evaluation, open: Incident[], { registered, startedAt }: RunContext): Observed {
  const byCheck = groupBy(open, ({ checkId }) => checkId);
  const openOf = (rule: string): Incident[] => byCheck.get(registeredCheck(registered, rule).id) ?? [];
  const ofCheck = (result: Result): Observation => {
    const subject = { checkId: registeredCheck(registered, result.rule).id, source: null, label: result.group ?? '' };
    return { subject, result, checks: [result.rule] };
  };

  const recovered = Object.values(BUILT_INS)
    .filter(({ rule }) => evaluation.cleared.includes(rule) && openOf(rule).length)
    .map((identity) => passing(identity, 'The data is there and readable again'));
  const results = [...evaluation.results, ...recovered];
  const observations: Observation[] = [];
  const vanished: Incident[] = [];
  for (const [rule, groups] of groupBy(
    results.filter(({ unreachable }) => !unreachable),
    (result) => result.rule,
  )) {
    observations.push(...groups.map(ofCheck));
    for (const incident of unseen(openOf(rule), groups)) {
      // A rule with groups reports an error without one. That incident ends when groups come back.
      if (incident.label || incident.status !== 'error') vanished.push(incident);
      else
        observations.push(
          ofCheck({ ...passing(groups[0] as Result, 'The rule can be checked again'), sample: undefined }),
        );
    }
  }
  return { results, observations: [...observations, ...ofSources(evaluation, open, startedAt)], vanished };
}

const passing = (identity: Identity, message: string): Result => ({ ...identity, ...BLANK, status: 'pass', message });

function unseen(open: Incident[], groups: Result[]): Incident[] {
  const wasJudged = groups.some(({ status, group }) => group !== null || (status !== 'error' && status !== 'skip'));
  const labels = new Set(groups.map(({ group }) => group ?? ''));
  return wasJudged ? open.filter(({ label }) => !labels.has(label)) : [];
}

function ofSources({ results, reached }: Evaluation, open: Incident[], startedAt: Date): Observation[] {
  const ofSource = (
    source: string,
    status: 'error' | 'pass',
    message: string,
    stopped: Result[] = [],
  ): Observation => ({
    subject: { checkId: null, source, label: '' },
    result: { ...BLANK, rule: `source ${source}`, kind: 'source', dimension: 'timeliness', status, message },
    checks: stopped.map(({ rule }) => rule),
  });
  const lost = [...groupBy(results, ({ unreachable }) => unreachable)].flatMap(([source, stopped]) =>
    source ? ofSource(source, 'error', (stopped[0] as Result).message, stopped) : [],
  );
  // A long run may have reached the source before it went away.
  const back = reached.filter((name) => !open.some(({ source, seenAt }) => source === name && seenAt > startedAt));
  return [...lost, ...back.map((source) => ofSource(source, 'pass', `Source "${source}" can be reached again`))];
}
