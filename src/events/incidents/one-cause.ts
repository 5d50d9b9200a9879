import { withEvents } from '../../actions/notice.js';
import { HAS_ROWS } from '../../support/status.js';
import type { Announcement, Routed } from './route.js';

/**
 * A message without what its readers have heard already, as part of an incident upstream: that a task has begun to fail
 * with it, and anything at all for as long as the table upstream is empty. `joinable` are the incidents of a message that has
 * not gone out yet.
 */
export function withoutKnownCauses(
  [action, notice]: Routed,
  announcements: Announcement[],
  joinable: number[],
): Routed[] {
  const known = announcements.flatMap(({ event, join: { upstream, isFresh } }) => {
    if (!upstream || event.event === 'resolved' || joinable.includes(upstream.id)) return [];
    const hasHeard = upstream.heardBy.some((name) => name === action.name || name === action.was);
    return hasHeard && (isFresh || upstream.rule === HAS_ROWS) ? event : [];
  });
  const rest = action.type.isMessage
    ? withEvents(
        notice,
        notice.events.filter((event) => !known.includes(event)),
      )
    : notice;
  return rest ? [[action, rest]] : [];
}
