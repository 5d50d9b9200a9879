import { reachesOwner } from '../../actions/action.js';
import { withEvents, type Notice } from '../../actions/notice.js';
import { distinct } from '../../support/collections.js';
import type { Routed } from './route.js';

/**
 * An owner's mail, without the events that another mail of the same run takes to the same address. It is addressed to the
 * owners of what is left.
 */
export function withoutCopies([action, notice]: Routed, all: Routed[]): Notice | undefined {
  if (!action.ownerAddress) return notice;
  const sent = new Set(
    all.flatMap(([other, { events }]) => (other !== action && reachesOwner(other, action) ? events : [])),
  );
  const events = notice.events.filter((event) => !sent.has(event));
  const owner = distinct(events.flatMap((event) => event.owner ?? [])).join(', ') || null;
  return withEvents({ ...notice, owner }, events);
}
