import { namesOf } from '../fields/columns.js';
import { distinct, groupBy } from '../support/collections.js';
import { HAS_ROWS } from '../support/status.js';
import { firstSentence, listed, plural, shortened, withGroup } from '../support/wording.js';
import { rootOf, type EventType, type IncidentEvent } from './notice.js';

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
    const ownFault = last.upstream && !isOver(last) ? last.incident : rootOf(last);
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
  const isLed = ({ last }: Finding): boolean =>
    !!last.upstream &&
    findings.some((other) => other.last.incident === last.joinedTo && isOver(other.last) === isOver(last));
  const leading = findings.filter((one) => !isLed(one));
  // Those of other owners are affected too, though the message has no finding of theirs.
  const followers = distinct([
    ...tasksOf(findings.filter(isLed)),
    ...leading.flatMap(({ last }) => last.affected ?? []),
  ]);
  const first = leading[0]?.last;
  if (!first) return undefined;
  const tasks = listed(tasksOf(leading), 3);
  const below = followers.length ? [`${plural(followers.length, 'task')} downstream too`] : [];
  if (isOver(first)) return `${tasks}: ${[...happenings(leading), ...below].join('; ')}`;
  if (isOneFault(first, leading)) return withAside(`${tasks}: ${inOwnWords(first)}`, below);
  const elsewhere = tasksOf(leading).slice(1);
  const others = elsewhere.length ? [`also in ${listed(elsewhere, 3)}`] : [];
  return withAside(`${first.task}: ${inOwnWords(first)}`, [...happenings(leading), ...others, ...below]);
}

const tasksOf = (findings: Finding[]): string[] => distinct(findings.map(({ last }) => last.task));
const withAside = (text: string, aside: string[]): string => (aside.length ? `${text} (${aside.join('; ')})` : text);

function inOwnWords({ upstream, message }: IncidentEvent): string {
  const sentence = shortened(firstSentence(upstream?.message ?? message), LONGEST_FINDING);
  return upstream ? `affected by ${upstream.task}: ${sentence}` : sentence;
}

/** Whether the first finding says it all, so that the names of rules would only be in the way. */
function isOneFault(first: IncidentEvent, findings: Finding[]): boolean {
  const isPartOfIt = (event: IncidentEvent): boolean =>
    rootOf(event) === rootOf(first) && event.event !== 'reminder' && !isOver(event);
  return (
    (!!first.upstream || first.status === 'error' || first.rule === HAS_ROWS) &&
    findings.every(({ events }) => events.every(isPartOfIt))
  );
}

/** "a, b failed", "3 rules resolved". */
function happenings(findings: Finding[]): string[] {
  const named = findings.flatMap(({ events, last, alike }) => {
    const rules = distinct([last, ...alike].map(({ rule }) => rule)).length;
    const name = rules > 1 ? plural(rules, 'rule') : shortened(alike.length ? last.rule : withGroup(last), 50);
    return events.map((event) => ({ name, word: wordOf(event) }));
  });
  return [...groupBy(named, ({ word }) => word)].map(([word, same]) => `${listed(distinct(namesOf(same)), 2)} ${word}`);
}
