import { type ActionDefinition, OWNER_MAIL } from '../../actions/action.js';
import { namesOf } from '../../fields/columns.js';
import { nearest } from '../../support/wording.js';
import type { Delivery } from './entities.js';
import type { Standing } from './standing.js';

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
  needsOwnCopy: (recipient: string) => boolean = () => false,
): Audience {
  if (!current) return { apart: [] };
  if (!recipient) return { now: current.filter((one) => !needsOwnCopy(one)), apart: current.filter(needsOwnCopy) };
  if (current.includes(recipient)) return { now: [recipient], apart: [] };
  // An address that has left the config was mistyped, so its copy goes to the likest of those that have come since.
  return {
    now: nearest(
      recipient,
      current.filter((one) => !addressed?.includes(one)),
    ).slice(0, 1),
    apart: [],
  };
}

/** The same for an owner's address, which is an action of its own: the likest one of that owner that has not been told. */
export function heirOf(
  { action, notice }: Delivery,
  actions: ActionDefinition[],
  standings: Standing[],
): ActionDefinition | undefined {
  const isNew = ({ name, owners = [] }: ActionDefinition): boolean =>
    notice.events.some(({ owner }) => owners.includes(String(owner))) &&
    !standings.some(({ told }) => told.includes(name));
  const [likest] = action.startsWith(OWNER_MAIL) ? nearest(action, namesOf(actions.filter(isNew))) : [];
  return actions.find(({ name }) => name === likest);
}
