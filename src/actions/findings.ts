import { namesOf } from '../fields/columns.js';
import { distinct, groupBy } from '../support/collections.js';
import { HAS_ROWS } from '../support/status.js';
import { firstSentence, listed, plural, shortened, withGroup } from '../support/wording.js';
import { causeOf, type EventType, type IncidentEvent } from './notice.js';

export const EVENT_WORDS: Partial<Record<EventType, string>> = {
  error: 'could not be checked',
  failed: 'failed',
  newViolations: 'failed on new rows',
  warned: 'warned',
  reminder: 'still open',
  resolved: 'resolved',
};

export const wordOf = ({ event, isAccepted }: IncidentEvent): string =>
  isAccepted ? 'accepted' : String(EVENT_WORDS[event]);

/** What a message tells of one incident. */
export interface Finding {
  /** In the order in which they happened. */
  events: IncidentEvent[];
  last: IncidentEvent;
  /** The last events of other rules, where they say no more than this one. */
  alike: IncidentEvent[];
}

const LONGEST_FINDING = 120;

const isOver = ({ event }: IncidentEvent): boolean => event === 'resolved';

/** The worst first, then what only follows from a fault upstream, and then recoveries. */
export function findingsIn(events: IncidentEvent[]): Finding[] {
  const order = Object.keys(EVENT_WORDS);
  const rankOf = ({ last }: Finding): number =>
    order.indexOf(last.event) + order.length * (isOver(last) ? 2 : Number(!!last.upstream));
  const keyOf = ({ last }: Finding): string => {
    const ownFault = last.upstream && !isOver(last) ? last.incident : causeOf(last);
    return JSON.stringify([last.task, last.event, last.status === 'error' ? last.message : ownFault]);
  };
  const all = [...groupBy(events, ({ incident }) => incident).values()]
    .map((own): Finding => ({ events: own, last: own.at(-1) ?? own[0], alike: [] }))
    .sort((a, b) => Number(!!a.last.joinedTo) - Number(!!b.last.joinedTo));
  return [...groupBy(all, keyOf).values()]
    .map(([first, ...others]) => ({ ...first, alike: others.map(({ last }) => last) }))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

/** The worst finding in its own words, and then what has happened to which rules. Undefined without findings. */
export function titleOf(findings: Finding[]): string | undefined {
  const follows = ({ last }: Finding): boolean =>
    !!last.upstream &&
    findings.some((other) => other.last.incident === last.joinedTo && isOver(other.last) === isOver(last));
  const leading = findings.filter((finding) => !follows(finding));
  const tasksOf = (some: Finding[]): string[] => distinct(some.map(({ last }) => last.task));
  const [first, followers] = [leading[0]?.last, tasksOf(findings.filter(follows))];
  if (!first) return undefined;

  const named = leading.flatMap(({ events, alike }) =>
    events.map((event) => ({
      event,
      name: alike.length ? plural(alike.length + 1, 'rule') : shortened(withGroup(event), 50),
    })),
  );
  const parts = [...groupBy(named, ({ event }) => wordOf(event))].map(
    ([word, same]) => `${listed(distinct(namesOf(same)), 2)} ${word}`,
  );
  const below = followers.length ? [`${plural(followers.length, 'task')} downstream too`] : [];
  const tasks = listed(tasksOf(leading), 3);
  if (isOver(first)) return `${tasks}: ${[...parts, ...below].join('; ')}`;

  const { upstream, rule, status } = first;
  const finding = upstream
    ? `affected by ${upstream.task}: ${shortened(firstSentence(upstream.message), LONGEST_FINDING)}`
    : shortened(firstSentence(first.message), LONGEST_FINDING);
  const isOneFault =
    (!!upstream || status === 'error' || rule === HAS_ROWS) &&
    named.every(({ event }) => causeOf(event) === causeOf(first) && event.event !== 'reminder' && !isOver(event));
  const elsewhere = tasksOf(leading).slice(1);
  const aside = isOneFault
    ? below
    : [...parts, ...(elsewhere.length ? [`also in ${listed(elsewhere, 3)}`] : []), ...below];
  return `${isOneFault ? tasks : first.task}: ${finding}${aside.length ? ` (${aside.join('; ')})` : ''}`;
}
