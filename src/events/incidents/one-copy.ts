import type { ActionDefinition } from '../../actions/action.js';
import { withEvents, type Notice } from '../../actions/notice.js';
import { distinct } from '../../support/collections.js';
import type { Routed } from './route.js';

/**
 * An owner's mail, without the events that another mail of the same run takes to the same address. It is addressed to the
 * owners of what is left.
 */
export function withoutCopies([action, notice]: Routed, all: Routed[]): Notice | undefined {
  const { ownerAddress } = action;
  if (!ownerAddress) return notice;
  const reaches = ({ type, options }: ActionDefinition): boolean =>
    !!type.recipients?.(options).some((address) => address.toLowerCase() === ownerAddress);
  const sent = new Set(all.flatMap(([other, { events }]) => (other !== action && reaches(other) ? events : [])));
  const events = notice.events.filter((event) => !sent.has(event));
  const owner = distinct(events.flatMap((event) => event.owner ?? [])).join(', ') || null;
  return withEvents({ ...notice, owner }, events);
}
