import { RULE_KINDS } from '../../rules/index.js';
import { HAS_ROWS } from '../../support/status.js';
import { Incident } from './entities.js';
import type { Observation } from './observation.js';
import { labelOf } from './step.js';

/** An incident of a task upstream, which others have joined or may join. */
export interface UpstreamIncident extends Pick<Incident, 'id' | 'status' | 'message' | 'partitions' | 'closedAt'> {
  taskId: number;
  task: string;
  rule: string;
  kind: string;
  /** The actions that have heard of it, or of one that has joined it. */
  heardBy: string[];
  /** Whether it has opened, or come to stand for itself, since the last run of the task that is looking. */
  isNew: boolean;
}

/** Whether trouble that begins now may follow from it. */
export function mayExplain({ status, kind }: UpstreamIncident, { status: own, result }: Observation): boolean {
  if (status === 'error') return true;
  const isOfSomeRows = RULE_KINDS.some(({ name, family }) => name === kind && family === 'row');
  // Some bad rows neither take a table or column away, nor empty it.
  return (status === 'fail' || own === 'warn') && !(isOfSomeRows && (own === 'error' || result.rule === HAS_ROWS));
}

/** Whether it explains what a run finds of an incident that has joined it: the same trouble, or a window that both have. */
export function stillExplains(
  upstream: UpstreamIncident,
  incident: Incident,
  seen: Observation,
  startedAt: Date,
): boolean {
  // A run that began before the mend may have read what was still wrong.
  if ((upstream.closedAt && upstream.closedAt <= startedAt) || !mayExplain(upstream, seen)) return false;
  const label = labelOf(seen);
  const isError = seen.status === 'error';
  if (isError !== (incident.status === 'error')) return false;
  if (label in incident.partitions)
    return !isError || upstream.status === 'error' || seen.result.message === incident.message;
  const isTableGone = upstream.status === 'error' || upstream.rule === HAS_ROWS;
  // The label of an hour starts with that of its day.
  return Object.keys(upstream.partitions).some((other) =>
    other ? other.startsWith(label) || label.startsWith(other) : isTableGone,
  );
}
