import type { EventType } from '../../actions/notice.js';
import { worst } from '../../support/status.js';
import { type Trouble, type Troubled, type Sighting, Teller } from './news.js';

export interface IncidentState {
  /** That of its worst partition. */
  status: Trouble;
  /** Runs in a row that did not pass. */
  streak: number;
  /** The statuses for which an event has fired, in any partition. */
  announced: Trouble[];
  /** By label. It is open for as long as there are any. */
  partitions: Record<string, Troubled>;
  openedAt: Date | null;
  toldAt: Date | null;
  acknowledgedBy: string | null;
  closedAt: Date | null;
  /** `unmended` if its last window has left the lookback, and `retired` if what it was about has gone. */
  closure: 'resolved' | 'unmended' | 'retired' | null;
}

export interface Policy {
  openAfter: number;
  /** In milliseconds. */
  remindAfter: number;
  isSilenced?: boolean;
  /** Windows that start before this are given up. */
  horizon?: number;
  /** Whether windows are now cut in another way, so that any which the run has not seen are given up too. */
  isRecut?: boolean;
}

export interface Step<S> {
  /** Undefined if there is no incident, or it went away before it opened. */
  incident?: IncidentState;
  events: [EventType, S][];
  /** What has resolved it. */
  mend?: S;
}

const NO_INCIDENT = { streak: 0, announced: [], partitions: {}, openedAt: null, toldAt: null, acknowledgedBy: null };

export const labelOf = ({ window }: Sighting): string => window?.label ?? '';

/** What one run does to an incident, and what there is to tell. The sightings are oldest first. */
export function step<S extends Sighting>(
  before: IncidentState | undefined,
  all: S[],
  now: Date,
  policy: Policy,
): Step<S> {
  const earlier: Pick<IncidentState, keyof typeof NO_INCIDENT> = before ?? NO_INCIDENT;
  const known = knownTo(earlier.partitions, all);
  const sightings = all.filter((one) => one.status !== 'skip' && (known.has(labelOf(one)) || !one.isOldNews));
  const bad = sightings.filter((one): one is S & { status: Trouble } => one.status !== 'pass' && one.status !== 'gone');
  const mend = sightings.findLast((one) => {
    const was = known.get(labelOf(one))?.status;
    return was && (one.status === 'pass' || (one.status === 'gone' && was === 'error'));
  });
  if (!before && !bad.length) return { events: [] };

  const streak = earlier.streak + (bad.length && Math.max(1, bad.filter((one) => !known.has(labelOf(one))).length));
  const openedAt = earlier.openedAt ?? (streak >= policy.openAfter ? now : null);
  const teller = new Teller<S>(earlier.announced, !!openedAt && !policy.isSilenced);
  const partitions = new Map(known);
  for (const one of sightings) {
    if (one.status !== 'error' && one === sightings.at(-1)) teller.forgetError();
    if (one.status === 'pass' || one.status === 'gone') partitions.delete(labelOf(one));
    else partitions.set(labelOf(one), teller.see(one as S & { status: Trouble }, known.get(labelOf(one))));
  }
  const status = partitions.size ? worst([...partitions.values()].map((one) => one.status)) : before?.status;
  const byLabel = new Map(all.map((one) => [labelOf(one), one]));
  const isKept = (label: string, start = Infinity): boolean =>
    byLabel.get(label)?.isKept ??
    (start >= (policy.horizon ?? -Infinity) && !(policy.isRecut && label && !byLabel.has(label)));
  const aged = [...partitions].filter(([label, { start }]) => !isKept(label, start));
  for (const [label] of aged) partitions.delete(label);

  const { events, announced } = teller;
  const hasOpening = events.some(([event]) => event !== 'newViolations');
  const isWorse = announced.includes('fail') && !earlier.announced.includes('fail');
  const incident: IncidentState = {
    status: status as Trouble,
    streak,
    announced,
    partitions: Object.fromEntries(partitions),
    openedAt,
    toldAt: hasOpening ? now : earlier.toldAt,
    acknowledgedBy: isWorse ? null : earlier.acknowledgedBy,
    closedAt: null,
    closure: null,
  };
  if (partitions.size)
    return withReminder(
      { incident, events },
      bad.at(-1),
      now,
      teller.hasUnmuted ? { ...policy, remindAfter: 0 } : policy,
    );
  if (!openedAt) return { events: [] };
  // That a rule can be checked again does not mend what is given up in the same run.
  if (
    !mend ||
    bad.length ||
    (aged.some(([, one]) => one.status !== 'error') && known.get(labelOf(mend))?.status === 'error')
  )
    return { incident: { ...incident, closedAt: now, closure: aged.length ? 'unmended' : 'retired' }, events };
  return {
    incident: { ...incident, closedAt: now, closure: 'resolved' },
    events: incident.toldAt ? [['resolved', mend]] : [],
    mend,
  };
}

/** When a rule goes from windows to the whole table or back, what was known of the one stands for the other. */
function knownTo(partitions: IncidentState['partitions'], sightings: Sighting[]): Map<string, Troubled> {
  const [last, known] = [sightings.findLast(({ status }) => status !== 'skip'), Object.entries(partitions)];
  const heir = last && known.find(([label]) => !label !== !last.window)?.[1];
  return new Map(heir ? [[labelOf(last), heir]] : known);
}

function withReminder<S>(
  { incident, events }: Step<S> & { incident: IncidentState },
  bad: S | undefined,
  now: Date,
  policy: Policy,
): Step<S> {
  const since = incident.toldAt ?? incident.openedAt;
  const isOverdue = since && !incident.acknowledgedBy && !policy.isSilenced && +now - +since >= policy.remindAfter;
  return bad && isOverdue && !events.length
    ? { incident: { ...incident, toldAt: now }, events: [['reminder', bad]] }
    : { incident, events };
}
