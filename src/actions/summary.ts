import { causeInWords } from '../support/cause.js';
import { distinct } from '../support/collections.js';
import type { Status } from '../support/status.js';
import { spanInWords } from '../support/time.js';
import { firstSentence, listed, windowInWords, withGroup } from '../support/wording.js';
import { findingsIn, titleOf, wordOf } from './findings.js';
import type { IncidentEvent, Notice, Outcome, Summary, SummaryItem } from './notice.js';

const MOST_ITEMS = 100;
const STATUS_WORDS: Record<Status, string> = {
  error: 'could not be checked',
  fail: 'failed',
  warn: 'warned',
  pass: 'passed',
  skip: 'skipped',
};

export function summarize(notice: Notice): Summary {
  if (notice.summary) return notice.summary;
  const findings = findingsIn(notice.events);
  const tasks = distinct([notice.task, ...[...notice.events, ...notice.results].map(({ task }) => task)]);
  const headingOf = (outcome: Outcome): string => (tasks.length > 1 ? `${outcome.task}: ` : '') + withGroup(outcome);
  const told = new Set(notice.events.map(headingOf));
  const items = [
    ...findings.flatMap(({ events, last, alike }) =>
      events.map((event) => ({
        ...itemOf(event, headingOf(event), wordOf(event), [
          ...linesOf(event),
          ...(event === last ? reachOf(last, alike) : []),
        ]),
        causes: causesOf(event),
        link: event.incidentLink ?? event.link,
        runbook: event.event === 'resolved' ? undefined : event.runbook,
      })),
    ),
    ...notice.results
      .filter((result) => !told.has(headingOf(result)))
      .map((result) => itemOf(result, headingOf(result), STATUS_WORDS[result.status], [])),
  ];
  const links = distinct(notice.events.map(({ incidentLink }) => incidentLink));
  return {
    title: (titleOf(findings) ?? `${listed(tasks, 3)}: run ${STATUS_WORDS[notice.status]}`).replace(/\s+/g, ' '),
    items: items.slice(0, MOST_ITEMS),
    more: Math.max(0, items.length - MOST_ITEMS),
    link: (links.length === 1 && links[0]) || notice.link,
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

function causesOf(told: IncidentEvent): string[] {
  const { event, upstream, causes = [] } = told;
  const above =
    upstream && event !== 'resolved'
      ? [`Likely cause, upstream in ${upstream.task}: ${firstSentence(upstream.message)}.`]
      : [];
  return [...above, ...causes.map((cause) => causeInWords(cause, told))];
}

/** What else has gone wrong with it, or may. */
function reachOf({ downstream = [], affected = [] }: IncidentEvent, alike: IncidentEvent[]): string[] {
  const names = (label: string, some: string[]): string[] => (some.length ? [`${label}: ${listed(some, 20)}.`] : []);
  return [
    ...names('The same for', alike.map(withGroup)),
    ...names('Affected downstream', affected),
    ...names(
      affected.length ? 'Also downstream' : 'Downstream',
      downstream.filter((task) => !affected.includes(task)),
    ),
  ];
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
