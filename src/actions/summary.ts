import { distinct, groupBy } from '../support/collections.js';
import type { Status } from '../support/status.js';
import { spanInWords } from '../support/time.js';
import { listed, shortened, windowInWords, withGroup } from '../support/wording.js';
import type { EventType, IncidentEvent, Notice, Outcome, Summary, SummaryItem } from './notice.js';

const MOST_ITEMS = 100;
export const EVENT_WORDS: Partial<Record<EventType, string>> = {
  error: 'could not be checked',
  failed: 'failed',
  newViolations: 'failed on new rows',
  warned: 'warned',
  reminder: 'still open',
  resolved: 'resolved',
};
const STATUS_WORDS: Record<Status, string> = {
  error: 'could not be checked',
  fail: 'failed',
  warn: 'warned',
  pass: 'passed',
  skip: 'skipped',
};

const wordOf = ({ event, isAccepted }: IncidentEvent): string => (isAccepted ? 'accepted' : String(EVENT_WORDS[event]));

export function summarize(notice: Notice): Summary {
  if (notice.summary) return notice.summary;
  const order = Object.keys(EVENT_WORDS);
  // The events of one incident stay in the order in which they happened.
  const byIncident = groupBy(notice.events, ({ incident }) => incident);
  const rankOf = (own: IncidentEvent[]): number => order.findIndex((type) => type === own.at(-1)?.event);
  const events = [...byIncident.values()].sort((a, b) => rankOf(a) - rankOf(b)).flat();
  const tasks = distinct([notice.task, ...[...events, ...notice.results].map(({ task }) => task)]);
  const headingOf = (outcome: Outcome): string => (tasks.length > 1 ? `${outcome.task}: ` : '') + withGroup(outcome);
  const told = new Set(events.map(headingOf));
  const items = [
    ...events.map((event) => ({
      ...itemOf(event, headingOf(event), wordOf(event), linesOf(event)),
      link: event.incidentLink ?? event.link,
      runbook: event.event === 'resolved' ? undefined : event.runbook,
    })),
    ...notice.results
      .filter((result) => !told.has(headingOf(result)))
      .map((result) => itemOf(result, headingOf(result), STATUS_WORDS[result.status], [])),
  ];
  const parts = [...groupBy(events, wordOf)].map(
    ([word, same]) => `${listed(distinct(same.map((event) => shortened(withGroup(event), 50))), 2)} ${word}`,
  );
  return {
    title: `${listed(tasks, 3)}: ${parts.join('; ') || `run ${STATUS_WORDS[notice.status]}`}`.replace(/\s+/g, ' '),
    items: items.slice(0, MOST_ITEMS),
    more: Math.max(0, items.length - MOST_ITEMS),
    link: (byIncident.size === 1 && events[0]?.incidentLink) || notice.link,
  };
}

function itemOf(
  { status, message, link, window }: Outcome,
  heading: string,
  label: string,
  lines: string[],
): SummaryItem {
  return {
    heading,
    label,
    tone: status,
    message,
    lines: window ? [`Window: ${windowInWords(window)}`, ...lines] : lines,
    link,
  };
}

function linesOf({ event, description, keys, note, since, ranAt }: IncidentEvent): string[] {
  const span = spanInWords(Math.max(0, Date.parse(ranAt) - Date.parse(since)));
  return [
    description,
    keys.length ? `${event === 'newViolations' ? 'First new rows' : 'First rows'}: ${keys.join('; ')}` : undefined,
    note,
    event === 'resolved' ? `It lasted ${span}.` : undefined,
    event === 'reminder' || event === 'newViolations' ? `It has been open for ${span}.` : undefined,
  ].filter((line) => line !== undefined);
}
