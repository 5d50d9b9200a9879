import type { EventType } from '../../actions/notice.js';
import type { Status } from '../../support/status.js';

export type Trouble = 'warn' | 'fail' | 'error';

export interface IncidentState {
  status: Trouble;
  /** Runs in a row that did not pass. */
  streak: number;
  /** The statuses for which an event has fired. */
  announced: Trouble[];
  openedAt: Date | null;
  toldAt: Date | null;
  acknowledgedBy: string | null;
  closedAt: Date | null;
}

export interface Sighting {
  status: Status;
  hasNewViolations?: boolean;
  silenced?: boolean;
}

export interface Policy {
  openAfter: number;
  /** In milliseconds. */
  remindAfter: number;
}

interface Step {
  /** Undefined if there is no incident, or it went away before it opened. */
  incident?: IncidentState;
  event?: EventType;
}

const OPENINGS = { warn: 'warned', fail: 'failed', error: 'error' } as const;

/** What one result does to its incident, and what there is to tell. */
export function step(
  before: IncidentState | undefined,
  { status, hasNewViolations, silenced }: Sighting,
  now: Date,
  policy: Policy,
): Step {
  if (status === 'skip') return { incident: before };
  if (status === 'pass') {
    return before?.openedAt
      ? { incident: { ...before, closedAt: now }, event: before.toldAt ? 'resolved' : undefined }
      : {};
  }

  const streak = (before?.streak ?? 0) + 1;
  // Once it can be checked again, the next error is news.
  const announced = (before?.announced ?? []).filter((told) => told !== 'error' || status === 'error');
  const openedAt = before?.openedAt ?? (streak >= policy.openAfter ? now : null);
  const incident = {
    toldAt: null,
    acknowledgedBy: null,
    closedAt: null,
    ...before,
    status,
    streak,
    announced,
    openedAt,
  };
  if (!openedAt || silenced) return { incident };

  const isNews = !announced.includes(status) && !(status === 'warn' && announced.includes('fail'));
  if (isNews) {
    const acknowledgedBy = status === 'fail' ? null : incident.acknowledgedBy;
    return {
      incident: { ...incident, announced: [...announced, status], toldAt: now, acknowledgedBy },
      event: OPENINGS[status],
    };
  }
  if (hasNewViolations) return { incident, event: 'newViolations' };
  const isOverdue =
    !incident.acknowledgedBy && now.getTime() - (incident.toldAt ?? openedAt).getTime() >= policy.remindAfter;
  return isOverdue ? { incident: { ...incident, toldAt: now }, event: 'reminder' } : { incident };
}
