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
  /** Whether its table, or a window of it, is empty or cannot be read at all. */
  isTableLost: boolean;
  /** The actions that have heard of it, or of one that has joined it. */
  heardBy: string[];
  /**
   * Since the last run of the task that is looking. It has `opened` also if it has come to stand for itself, or reached
   * a task in between. It has `spread` if it has got worse, lost another window, or taken in another rule of its task.
   */
  change: 'opened' | 'spread' | null;
}

// The label of an hour starts with that of its day.
const overlap = (a: string, b: string): boolean => a.startsWith(b) || b.startsWith(a);

/** Whether trouble that begins now joins it. The task has passed beside an older one, which must now share its window. */
export function newlyExplains(upstream: UpstreamIncident, seen: Observation): boolean {
  const { change, partitions } = upstream;
  const isShared = Object.keys(partitions).some((label) => overlap(label, labelOf(seen)));
  return (change === 'opened' || (change === 'spread' && isShared)) && mayExplain(upstream, seen);
}

/** Whether this kind of trouble may follow from it. */
function mayExplain({ status, kind, isTableLost }: UpstreamIncident, { status: own, result }: Observation): boolean {
  if (isTableLost) return true;
  // One rule that cannot be checked says nothing of the data.
  if (status === 'error') return own === 'error';
  const [theirs, ours] = [kind, result.kind].map((wanted) => RULE_KINDS.find(({ name }) => name === wanted));
  // Some bad rows neither change a table's columns, nor empty it.
  const isOfTable = own === 'error' || result.rule === HAS_ROWS || ours?.ignoresRows;
  return (status === 'fail' || own === 'warn') && !(theirs?.family === 'row' && isOfTable);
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
  return Object.keys(upstream.partitions).some((other) => (other ? overlap(other, label) : upstream.isTableLost));
}
