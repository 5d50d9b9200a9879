import type { Notice, Outcome } from '../../../actions/notice.js';
import { maskOfShortened, NO_LABEL } from '../../../engine/judge/cells.js';
import { MASK_MARK, type Mask } from '../../../support/mask.js';

export const HIDDEN = 'Hidden, since its field has become sensitive';

/** What one rule has stored in clear, and must not keep. */
export interface Exposure {
  checkId: number;
  task: string;
  rule: string;
  hasLabels: boolean;
  relabel(label: string): string;
  /** Whether its value, and so its message, gives a sensitive value away. */
  hasValue: boolean;
  hasKeys: boolean;
  hasCauses: boolean;
}

/** A value that was stored shortened ends in the mask of the whole, which is what later runs will make of it. */
export const maskedOnce = (value: string, mask: Mask): string =>
  value.startsWith(MASK_MARK) ? value : (maskOfShortened(value) ?? mask(value));

const LABEL_PART = /(?:^|, )("(?:[^"\\]|\\.)*"(?=, |$)|.*?(?=, |$))/gs;

/** The label that the group has from now on. `isSensitive` has an entry for each of the fields that it groups by. */
export function maskedLabel(label: string, isSensitive: boolean[], mask: Mask): string {
  if (!label || !isSensitive.includes(true)) return label;
  const parts = isSensitive.length === 1 ? [label] : [...label.matchAll(LABEL_PART)].map(([, part = '']) => part);
  // A quoted part that was shortened has lost its closing quote.
  if (parts.length !== isSensitive.length) return label.startsWith(MASK_MARK) ? label : mask(label);
  const unquoted = (part: string): string => (/^"([^"\\]|\\.)*"$/.test(part) ? (JSON.parse(part) as string) : part);
  return parts
    .map((part, index) => (isSensitive[index] && part !== NO_LABEL ? maskedOnce(unquoted(part), mask) : part))
    .join(', ');
}

/** The exposures under the names that a notice has for them. `checkIds` is by incident, which outlasts a rename. */
function asNamedIn({ events }: Notice, exposures: Exposure[], checkIds: Map<number, number>): Exposure[] {
  const named = events.flatMap(({ incident, task, rule, joinedTo, upstream }) => [
    { incident, task, rule },
    ...(joinedTo && upstream ? [{ incident: joinedTo, task: upstream.task, rule: upstream.rule }] : []),
  ]);
  return named.flatMap(({ incident, ...names }) =>
    exposures.filter(({ checkId }) => checkId === checkIds.get(incident)).map((one) => ({ ...one, ...names })),
  );
}

export function maskedNotice(notice: Notice, current: Exposure[], checkIds: Map<number, number>): Notice {
  const exposures = [...asNamedIn(notice, current, checkIds), ...current];
  const exposureOf = (outcome: Pick<Outcome, 'task' | 'rule'>): Exposure | undefined =>
    exposures.find(({ task, rule }) => task === outcome.task && rule === outcome.rule);
  function masked<T extends Outcome>(outcome: T): T {
    const exposure = exposureOf(outcome);
    if (!exposure) return outcome;
    const group = outcome.group && exposure.relabel(outcome.group);
    const link = group === outcome.group ? outcome.link : outcome.link.replace(/\?group=.*/, '');
    return { ...outcome, group, link, ...(exposure.hasValue && { value: null, message: HIDDEN }) };
  }
  const { events, results, summary } = notice;
  const items = summary?.items.map((item) => {
    const exposure = exposures.find(({ task, rule }) => `${item.heading} [`.startsWith(`${task}: ${rule} [`));
    if (!exposure) return item;
    const heading = item.heading.replace(/(?<= \[).*(?=\]$)/s, (label) => exposure.relabel(label));
    return { ...item, heading, message: exposure.hasValue ? HIDDEN : item.message };
  });
  return {
    ...notice,
    events: events.map((event) => {
      const { hasKeys, hasCauses, hasValue } = exposureOf(event) ?? {};
      const { keys, causes, upstream } = event;
      return {
        ...masked(event),
        keys: hasKeys ? [] : keys,
        causes: hasCauses || hasValue ? undefined : causes,
        upstream: upstream && exposureOf(upstream)?.hasValue ? { ...upstream, message: HIDDEN } : upstream,
      };
    }),
    results: results.map(masked),
    summary: summary && items && { ...summary, items },
  };
}
