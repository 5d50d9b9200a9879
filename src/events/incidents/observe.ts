import type { Config } from '../../definitions/config.js';
import { type RegisteredTask, registeredCheck } from '../../definitions/registered-task.js';
import { BUILT_INS, BLANK, passing } from '../../engine/judge/built-in.js';
import type { Evaluation, Result } from '../../engine/result.js';
import { groupBy } from '../../support/collections.js';
import { HAS_ROWS } from '../../support/status.js';
import { ofEarlierRuns } from './earlier-runs.js';
import type { Incident } from './entities.js';
import type { Sighting } from './news.js';
import type { Observation } from './observation.js';
import type { Policy } from './step.js';

/** How far back a run answers for a task's windows. */
export interface Reach extends Pick<Policy, 'horizon' | 'isRecut'> {
  /** Faults that windows before this had already are nobody's news. In milliseconds. */
  newsFrom?: number;
}

export interface RunContext {
  registered: RegisteredTask;
  config: Pick<Config, 'teams'>;
  baseUrl: string;
  startedAt: Date;
  coverage: Reach;
}

interface Observed {
  /** With a passing result for each built-in check that has recovered. */
  results: Result[];
  observations: Observation[];
}

/** The first stage: turns results into observations, given the incidents that are open. */
export function observe(evaluation: Evaluation, open: Incident[], context: RunContext): Observed {
  const { registered, startedAt, coverage } = context;
  const byCheck = groupBy(open, ({ checkId }) => checkId);
  const own = partitionOf(evaluation);
  const windowOf = (result: Pick<Result, 'isWhole'>): Sighting['window'] => (result.isWhole ? undefined : own);
  const openOf = (rule: string): Incident[] => byCheck.get(registeredCheck(registered, rule).id) ?? [];
  // Rows that have gone from an empty window are likely to come back as they were.
  const isEmpty = evaluation.results.some(({ rule, status }) => rule === HAS_ROWS && status !== 'pass');
  const followed = new Set(
    evaluation.violations?.filter(({ carried, note }) => carried && !note).map(({ rule }) => rule),
  );
  const ofCheck = (result: Result, status: Sighting['status'] = result.status): Observation => {
    const subject = { checkId: registeredCheck(registered, result.rule).id, source: null, label: result.group ?? '' };
    const window = windowOf(result);
    return {
      ...{ subject, result, evaluation, window, checks: [result.rule], failed: result.failed },
      status: status === 'skip' && window && !isEmpty ? 'gone' : status,
      hasNewViolations: !!result.violations?.new,
      isInLedger: followed.has(result.rule),
      isOldNews: result.isKnown && !!window && window.start < (coverage.newsFrom ?? -Infinity),
    };
  };
  const recovered = Object.values(BUILT_INS).flatMap((identity): Result | [] => {
    const [incident] = evaluation.cleared.includes(identity.rule) ? openOf(identity.rule) : [];
    const result = passing(identity, 'The data is there and readable again');
    if (incident && '' in incident.partitions) return { ...result, isWhole: true };
    return own && incident?.partitions[own.label] ? result : [];
  });
  const results = [...evaluation.results, ...recovered];
  const observations: Observation[] = [];
  for (const [rule, groups] of groupBy(
    results.filter(({ unreachable }) => !unreachable),
    (result) => result.rule,
  )) {
    observations.push(...groups.map((result) => ofCheck(result)));
    const [first] = groups;
    const stand = {
      ...first,
      ...passing(first, 'The rule can be checked again'),
      sample: undefined,
      violations: undefined,
    };
    for (const { label, partitions } of unseen(openOf(rule), groups, !!windowOf(first) && !isEmpty)) {
      // A rule with groups reports an error without one. That incident ends when groups come back.
      const wasError = !label && (partitions[windowOf(first)?.label ?? ''] ?? partitions[''])?.status === 'error';
      observations.push(ofCheck({ ...stand, group: label || null }, wasError ? 'pass' : 'gone'));
    }
  }
  return {
    results,
    observations: [
      ...ofEarlierRuns(evaluation, registered, openOf),
      ...observations,
      ...ofSources(evaluation, open, startedAt),
    ],
  };
}

function partitionOf({ window, at, increment }: Evaluation): Sighting['window'] {
  if (increment)
    return { label: increment.partition.label, start: Number(increment.partition.start), isIncrement: true };
  return window === null ? undefined : { label: window, start: +at };
}

/** The incidents of groups that the results have nothing on. With `trustsSkip`, having no rows to check is such a result. */
function unseen(open: Incident[], groups: Result[], trustsSkip: boolean): Incident[] {
  const wasJudged = groups.some(
    ({ status, group }) => group !== null || (status !== 'error' && (trustsSkip || status !== 'skip')),
  );
  const labels = new Set(groups.map(({ group }) => group ?? ''));
  return wasJudged ? open.filter(({ label }) => !labels.has(label)) : [];
}

function ofSources(evaluation: Evaluation, open: Incident[], startedAt: Date): Observation[] {
  const { results, reached } = evaluation;
  const ofSource = (
    source: string,
    status: 'error' | 'pass',
    message: string,
    stopped: Result[] = [],
  ): Observation => ({
    subject: { checkId: null, source, label: '' },
    status,
    evaluation,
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
