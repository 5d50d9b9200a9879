import type { Delivery } from './entities.js';

interface Audience {
  /** Undefined for an action that has no recipients. */
  now?: string[];
  /** Those who get a copy of their own later. */
  apart: string[];
}

/** Who an attempt goes to. `current` are the action's recipients today, and `needsOwnCopy` picks some out. */
export function audienceOf(
  { recipient, addressed }: Pick<Delivery, 'recipient' | 'addressed'>,
  current: string[] | undefined,
  needsOwnCopy: (recipient: string) => boolean,
): Audience {
  if (!current) return { apart: [] };
  if (!recipient) return { now: current.filter((one) => !needsOwnCopy(one)), apart: current.filter(needsOwnCopy) };
  // An address that has left the config was mistyped, so its copy goes to those that have come since.
  return {
    now: current.includes(recipient) ? [recipient] : current.filter((one) => !addressed?.includes(one)),
    apart: [],
  };
}
