import type { Cause } from '../support/cause.js';
import { distinct } from '../support/collections.js';
import type { Status } from '../support/status.js';

export const EVENT_TYPES = [
  'warned',
  'failed',
  'resolved',
  'newViolations',
  'reminder',
  'error',
  'passed',
  'run',
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** The events that are about an incident, and not about a run. */
export const INCIDENT_EVENTS = EVENT_TYPES.filter((type) => type !== 'passed' && type !== 'run');

/** What an action may know of a result: counts, metrics, keys and labels, and no other cell. */
export interface Outcome {
  task: string;
  rule: string;
  group: string | null;
  kind: string;
  dimension: string;
  version: number;
  status: Status;
  checked: number | null;
  failed: number | null;
  value: string | null;
  message: string;
  window: string | null;
  ranAt: string;
  link: string;
}

export interface IncidentEvent extends Outcome {
  event: EventType;
  incident: number;
  since: string;
  /** The incident that explains this one. */
  joinedTo?: number;
  /** The page of that incident, or else of its own. */
  incidentLink?: string;
  /** What that incident has found, if it is another task's. */
  upstream?: Pick<Outcome, 'task' | 'rule' | 'message'>;
  /** The tasks that depend on this one, and those of them that have failed with it so far. */
  downstream?: string[];
  affected?: string[];
  /** With only the values that the task's `segments` allow. */
  causes?: Cause[];
  /** The rule's own, or else its task's. So is the next. */
  owner?: string;
  runbook?: string;
  /** For a recovery: whether the rows still fail, and have only been accepted. */
  isAccepted?: boolean;
  description?: string;
  /** The first few failing rows, or for `newViolations` the first new ones. */
  keys: string[];
  note?: string;
}

/** All that one run has to tell one action. It is also the JSON that commands and webhooks get. */
export interface Notice {
  task: string;
  owner: string | null;
  run: string;
  status: Status;
  ranAt: string;
  /** The run's `{date}`. */
  date?: string;
  link: string;
  /** The types of event that fired the action. */
  fired: EventType[];
  events: IncidentEvent[];
  /** Every result, if `run` or `passed` fired; otherwise those of the events. */
  results: Outcome[];
  /** Set for a message that is not about one run: a digest, or a test. */
  summary?: Summary;
}

/** A notice as a person reads it, in a mail or a chat. */
export interface Summary {
  title: string;
  items: SummaryItem[];
  /** How many items were left out. */
  more: number;
  link: string;
}

export interface SummaryItem {
  heading: string;
  label: string;
  tone: Status;
  message: string;
  /** Where to look first. */
  causes?: string[];
  lines: string[];
  runbook?: string;
  link: string;
}

export function noticeOf(summary: Summary, now: Date): Notice {
  return {
    task: '',
    owner: null,
    run: '',
    status: 'skip',
    ranAt: now.toISOString(),
    link: summary.link,
    fired: [],
    events: [],
    results: [],
    summary,
  };
}

/** The notice with only these of its events. Undefined if nothing is left that fires its action. */
export function withEvents(notice: Notice, events: IncidentEvent[], keepsRun = true): Notice | undefined {
  if (keepsRun && events.length === notice.events.length) return notice;
  const ofRun = notice.fired.filter((type) => keepsRun && (type === 'run' || type === 'passed'));
  const keyOf = ({ task, rule, group }: Outcome): string => JSON.stringify([task, rule, group]);
  const left = new Set(events.map(keyOf));
  const results = notice.results.filter((result) => ofRun.length || left.has(keyOf(result)));
  const fired = [...distinct(events.map(({ event }) => event)), ...ofRun];
  const task = events.some((event) => event.task === notice.task) ? notice.task : (events[0]?.task ?? notice.task);
  return fired.length ? { ...notice, task, fired, events, results } : undefined;
}

/** The incidents of which it tells more than that they are over. */
export const troublesIn = ({ events }: Notice): number[] =>
  distinct(events.flatMap(({ event, incident }) => (event === 'resolved' ? [] : incident)));

/** The incident at the root of an event. */
export const rootOf = ({ joinedTo, incident }: IncidentEvent): number => joinedTo ?? incident;
