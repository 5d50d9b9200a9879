import { mapValues } from '../support/collections.js';
import type { Mask } from '../support/mask.js';
import type { Notice, Outcome } from './notice.js';

/** How messages treat the email addresses among keys and labels. */
export interface AddressPolicy {
  mask: Mask;
  /** The fields that say `sensitive: false`. */
  harmless: string[];
  groupFieldsOf(task: string, rule: string): string[] | undefined;
}

// The bounds are those of a real address, and keep the search linear.
const ADDRESS = /[\p{L}\p{N}.!#$%&'*+/=?^_`{|}~-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}[\p{L}\p{N}-]{1,62}/gu;

/** Keys, labels and segments may go out in a message. One that is an email address is personal, declared so or not. */
export function withoutAddresses(notice: Notice, policy: AddressPolicy): Notice {
  const { mask, harmless } = policy;
  const masked = (text: string): string => text.replace(ADDRESS, (address) => mask(address));
  const maskedKey = (key: string): string =>
    key.replace(ADDRESS, (address: string, start: number) =>
      harmless.some((field) => `, ${key.slice(0, start)}`.endsWith(`, ${field} `)) ? address : mask(address),
    );

  const maskedCell = (value: string | null, column: string): string | null =>
    value && !harmless.includes(column) ? masked(value) : value;

  function withoutLabel<T extends Outcome>(outcome: T): T {
    const { task, rule, group, link, message } = outcome;
    if (!group || masked(group) === group) return outcome;
    if (policy.groupFieldsOf(task, rule)?.every((field) => harmless.includes(field))) return outcome;
    return { ...outcome, group: masked(group), message: masked(message), link: link.replace(/\?group=.*/, '') };
  }

  const { events, results, summary } = notice;
  return {
    ...notice,
    events: events.map((event) => ({
      ...withoutLabel(event),
      keys: event.keys.map(maskedKey),
      upstream: event.upstream && { ...event.upstream, message: masked(event.upstream.message) },
      causes: event.causes?.map((cause) => ({ ...cause, where: mapValues(cause.where, maskedCell) })),
    })),
    results: results.map(withoutLabel),
    summary: summary && {
      ...summary,
      items: summary.items.map((item) => ({ ...item, heading: masked(item.heading) })),
    },
  };
}
