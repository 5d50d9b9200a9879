import { DateTime } from 'luxon';
import { may, type Role, type Visitor } from '../../auth/roles.js';
import { IncidentRow } from '../../events/incidents/dto.js';
import { Access } from '../../monitor/config/access/access.js';
import { readable } from '../../rules/set-rule.js';
import { cached, groupBy } from '../../support/collections.js';
import { rulePath, taskPath } from '../../support/links.js';
import { DAY, MINUTE, spanInWords } from '../../support/time.js';
import { asLabel, listed, percent, plural, windowInWords } from '../../support/wording.js';

interface Call {
  data: { root: { now: Date; zone: string; visitor?: Visitor; access: Access; query: Record<string, string> } };
  hash: Record<string, unknown>;
}

const WORDS: Record<string, string> = {
  pass: 'Pass',
  warn: 'Warning',
  fail: 'Fail',
  error: 'Error',
  skip: 'Skipped',
  stale: 'Stale',
  new: 'Not run yet',
};

/** The look and the word of each state. */
const BADGES: Record<string, Record<string, [status: string, word: string]>> = {
  delivery: {
    sent: ['pass', 'Sent'],
    dead: ['fail', 'Given up'],
    unknown: ['error', 'Unknown'],
    dismissed: ['skip', 'Dismissed'],
    queued: ['stale', 'Waiting'],
    held: ['skip', 'Held back'],
    running: ['new', 'Sending'],
  },
  job: { sent: ['pass', 'Succeeded'], dead: ['fail', 'Failed'], running: ['new', 'Running'] },
  run: {
    done: ['pass', 'Done'],
    missed: ['stale', 'Missed'],
    skipped: ['stale', 'Overlapped'],
    queued: ['new', 'Waiting'],
    running: ['new', 'Running'],
  },
  violation: {
    fixed: ['pass', 'Fixed'],
    accepted: ['skip', 'Accepted'],
    open: ['warn', 'Open'],
    new: ['fail', 'New'],
    returned: ['fail', 'Returned'],
  },
};

const inZone = (time: Date | string, { data }: Call): DateTime =>
  DateTime.fromJSDate(new Date(time), { zone: data.root.zone }).setLocale('en-GB');

const timeFormats = new Map<string, Intl.DateTimeFormat>();

/** A page may show a thousand times, and Luxon takes ten times as long for each. */
function inFull(
  time: Date | string | undefined,
  {
    data: {
      root: { zone },
    },
  }: Call,
): string {
  if (!time) return '';
  const style = { timeZone: zone, dateStyle: 'medium', timeStyle: 'medium' } as const;
  return cached(timeFormats, zone, () => new Intl.DateTimeFormat('en-GB', style)).format(new Date(time));
}

function relative(time: Date | string, call: Call): string {
  const span = call.data.root.now.getTime() - new Date(time).getTime();
  if (Math.abs(span) > 60 * DAY) return inZone(time, call).toFormat('d LLL yyyy');
  if (span >= 0 && span < MINUTE) return 'just now';
  return span < 0 ? `in ${spanInWords(-span)}` : `${spanInWords(span)} ago`;
}

/** Points for an SVG polyline of 100 by 24. The scale is at least one point high, so that noise stays flat. */
function sparkline(values: (number | null)[]): string {
  const known = values.filter((value) => value !== null);
  const top = Math.max(...known);
  const height = Math.max(1, top - Math.min(...known));
  const points = values.map((value, index) =>
    value === null
      ? ''
      : `${((100 * index) / Math.max(1, values.length - 1)).toFixed(1)},${(3 + (18 * (top - value)) / height).toFixed(1)}`,
  );
  return points.filter(Boolean).join(' ');
}

function badge(kind: string, state: string): object {
  const [status, word = state] = BADGES[kind]?.[state] ?? [];
  return { status, word };
}

function isOthers({ checkId, source }: IncidentRow, { data: { root } }: Call): boolean {
  return checkId ? root.access.ofCheck(checkId) !== 'full' : root.access.own.barredSources.includes(String(source));
}

export const HELPERS = {
  statusWord: (status: string): string => WORDS[status] ?? status,
  badge,
  deliveryBadge: (state: string, isJob: unknown): object =>
    badge(isJob === true && BADGES.job?.[state] ? 'job' : 'delivery', state),
  number: (value: number | string | null | undefined): string =>
    value === null || value === undefined ? '–' : readable(value),
  score: (value: number | null | undefined): string => (value === null || value === undefined ? '–' : percent(value)),
  signed: (value: number | null): string =>
    value === null ? '–' : Math.abs(value) < 0.005 ? '0.00' : `${value > 0 ? '+' : '−'}${Math.abs(value).toFixed(2)}`,
  direction: (value: number | null): string => (!value || Math.abs(value) < 0.005 ? 'flat' : value > 0 ? 'up' : 'down'),
  plural: (count: number, noun: string): string => plural(count, noun),
  time: inFull,
  date: (time: Date | string, call: Call): string => inZone(time, call).toFormat('d LLL yyyy'),
  day: (day: string): string => DateTime.fromISO(day, { locale: 'en-GB' }).toFormat('d LLL yyyy'),
  window: windowInWords,
  windowList: (labels: string[]): string =>
    `${labels.length > 1 ? 'Windows' : 'Window'} ${listed(labels.map(windowInWords))}`,
  sentence: asLabel,
  hasValues: (rows: { fields: unknown[]; proposed?: string }[]): boolean =>
    rows.some(({ fields, proposed }) => proposed || fields.some(Boolean)),
  proposes: (rows: { proposed?: string }[]): boolean => rows.some(({ proposed }) => proposed !== undefined),
  sides: (rows: { side: number }[]): object[] => [...groupBy(rows, ({ side }) => side).values()],
  iso: (time: Date | string): string => new Date(time).toISOString(),
  span: (span: number | null): string =>
    span === null ? '–' : span < 2000 ? `${(span / 1000).toFixed(1)} s` : spanInWords(span),
  relative,
  sparkline,
  json: (value: unknown): string => JSON.stringify(value),
  join: (items: unknown[] | null): string => items?.join(', ') ?? '',
  some: (items: string[]): string => listed(items),
  ordinal: (index: number): number => index + 1,
  eq: (a: unknown, b: unknown): boolean => a === b,
  // Handlebars passes its own options as the last argument.
  and: (...values: unknown[]): boolean => values.slice(0, -1).every(Boolean),
  or: (...values: unknown[]): boolean => values.slice(0, -1).some(Boolean),
  oneOf: (value: unknown, ...others: unknown[]): boolean => others.includes(value),
  list: (...values: unknown[]): unknown[] => values.slice(0, -1),
  /** A filter that is in force is always among its choices, so that none works unseen. */
  including: (options: unknown[] | undefined, chosen: unknown): unknown[] =>
    typeof chosen !== 'string' || !chosen || options?.includes(chosen) ? (options ?? []) : [...(options ?? []), chosen],
  not: (value: unknown): boolean => !value,
  present: (value: unknown): boolean => value !== null && value !== undefined,
  /** Columns that Assay adds start with an underscore, to keep them apart from the table's own. */
  plainName: (name: string): string => String(name).replace(/^_/, ''),
  url: encodeURIComponent,
  taskPath,
  rulePath: (task: string, rule: string, group: unknown): string =>
    rulePath(task, rule, typeof group === 'string' ? group : null),
  may: (role: Role, { data }: Call): boolean => may(data.root.visitor, role),
  isOthers,
  mayHandle: (incident: IncidentRow, call: Call): boolean =>
    may(call.data.root.visitor, 'steward') && !isOthers(incident, call),
  /** The current filters, with some of them changed. */
  withQuery({ data, hash }: Call): string {
    const entries = Object.entries({ ...data.root.query, page: undefined, ...hash }).filter(
      ([, value]) => value !== undefined && value !== '',
    );
    return `?${new URLSearchParams(entries.map(([key, value]) => [key, String(value)])).toString()}`;
  },
};
