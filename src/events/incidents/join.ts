import type { Task } from '../../definitions/config.js';
import { distinct, groupBy } from '../../support/collections.js';
import { HAS_ROWS, isFault, isTrouble, WELL_FORMED } from '../../support/status.js';
import { Incident } from './entities.js';
import type { Observation } from './observation.js';
import type { RunContext } from './observe.js';
import type { Subject } from './open-incidents.js';

/** An incident of a task upstream, which others have joined or may join. */
export interface UpstreamIncident extends Pick<Incident, 'id' | 'status' | 'message' | 'closedAt'> {
  taskId: number;
  task: string;
  rule: string;
  /** The actions that have heard of it, or of one that has joined it. */
  heardBy: string[];
  /** Whether it has opened, or spread, since the last run of the task that is looking. */
  isNew: boolean;
}

export interface Sighted {
  subject: Subject;
  /** As it stood before the run. */
  incident?: Incident;
  observations: Observation[];
  isSilenced: boolean;
}

/** What explains a subject's trouble. With neither, it stands alone. */
export interface Join {
  upstream?: UpstreamIncident;
  /** Another subject of the task, which has met the same fault. */
  leader?: Sighted;
  /** Whether it is still wrong, and what explained it no longer does. */
  isReleased?: boolean;
  /** Whether it has joined in this run. */
  isFresh?: boolean;
}

const badAmong = ({ observations }: Sighted): Observation[] =>
  observations.filter(({ status, isOldNews }) => status !== 'gone' && isTrouble(status) && !isOldNews);

/** The third stage: finds the subjects that have one cause. One that was in trouble before joins nothing. */
export function joinsOf(
  all: Sighted[],
  upstream: UpstreamIncident[],
  { registered, startedAt }: RunContext,
): Map<Sighted, Join> {
  const ofChecks = all.filter(({ subject }) => !subject.source);
  const faults = new Map(ofChecks.map((one) => [one, sharedFaultOf(badAmong(one), registered.task)]));
  const byId = new Map(ofChecks.map((one) => [one.incident?.id, one]));
  const explains = (cause: UpstreamIncident, one: Sighted): boolean =>
    // A run that began before the mend may have read what was still wrong.
    (!cause.closedAt || cause.closedAt > startedAt) &&
    (cause.status !== 'warn' || badAmong(one).every(({ status }) => status === 'warn'));

  function continued(one: Sighted): Join {
    const id = one.incident?.joinedTo;
    if (!id) return {};
    const [cause, leader] = [upstream.find((other) => other.id === id), byId.get(id)];
    if (!badAmong(one).length) return { upstream: cause, leader };
    if (cause && explains(cause, one)) return { upstream: cause };
    return leader && faults.get(one) && faults.get(one) === faults.get(leader) ? { leader } : { isReleased: true };
  }

  const joins = new Map(ofChecks.map((one) => [one, continued(one)]));
  const starting = new Set(
    ofChecks.filter((one) => badAmong(one).length && (!one.incident || joins.get(one)?.isReleased)),
  );
  const alike = groupBy(ofChecks, (one) => faults.get(one));
  const leaders = new Map(
    [...alike].map(([fault, some]) => [fault, fault ? leaderAmong(some, fault, starting, joins) : undefined]),
  );
  for (const one of starting) {
    const leader = leaders.get(faults.get(one));
    const cause =
      upstream.find((other) => other.isNew && explains(other, one)) ?? (leader && joins.get(leader)?.upstream);
    if (cause) joins.set(one, { ...joins.get(one), upstream: cause, isFresh: true });
    else if (leader && leader !== one) joins.set(one, { ...joins.get(one), leader, isFresh: true });
  }
  return joins;
}

/** What other rules may have met too: an error by its words, or an empty table. Undefined if any trouble is the rule's own. */
function sharedFaultOf(bad: Observation[], { checks }: Task): string | undefined {
  const faults = bad.map(({ status, result, evaluation }) => {
    if (status === 'error') return result.message;
    const isEmpty = evaluation.results.some((one) => one.rule === HAS_ROWS && isFault(one.status));
    const ignoresRows = checks.find(({ name }) => name === result.rule)?.kind.ignoresRows;
    // A window that is empty leaves the rest of the table as it was, only older.
    const isBeyond = result.isWhole && (evaluation.window ?? evaluation.increment) && result.dimension !== 'timeliness';
    return isEmpty && !ignoresRows && !isBeyond && result.rule !== WELL_FORMED ? HAS_ROWS : undefined;
  });
  return faults.includes(undefined) ? undefined : distinct(faults).join('\n');
}

/** A silence on the leader covers the rest, so one that was silenced for another reason does not lead. */
function leaderAmong(
  alike: Sighted[],
  fault: string,
  starting: Set<Sighted>,
  joins: Map<Sighted, Join>,
): Sighted | undefined {
  if (fault === HAS_ROWS) return alike.find(({ observations }) => observations[0]?.result.rule === HAS_ROWS);
  const hasHadIt = (one: Sighted): boolean => one.incident?.message === badAmong(one).at(-1)?.result.message;
  return (
    alike.map((one) => joins.get(one)?.leader).find(Boolean) ??
    alike.find((one) => !one.isSilenced && (starting.has(one) || hasHadIt(one))) ??
    alike.find((one) => starting.has(one))
  );
}
