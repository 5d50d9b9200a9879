import { isNamedIn } from '../../actions/action.js';
import { rootOf, withEvents, type Notice } from '../../actions/notice.js';
import { HAS_ROWS } from '../../support/status.js';
import { OPENINGS } from './news.js';
import type { Announcement, Routed } from './route.js';

/**
 * A message without what its readers have heard already, as part of an incident upstream: that a task has begun to fail with
 * it, or has another window that is empty there. `waiting` is a message about that which has not gone out yet.
 */
export function withoutKnownCauses(
  [action, notice]: Routed,
  announcements: Announcement[],
  waiting?: Notice,
): Routed[] {
  const known = announcements.flatMap(({ event, join }) => {
    const upstream = join?.upstream;
    if (!upstream || !isNamedIn(action, upstream.heardBy) || waiting?.events.some((one) => rootOf(one) === upstream.id))
      return [];
    const isOpening = Object.values<string>(OPENINGS).includes(event.event);
    return isOpening && (join.isFresh || (upstream.rule === HAS_ROWS && event.window)) ? event : [];
  });
  const rest = action.type.isMessage
    ? withEvents(
        notice,
        notice.events.filter((event) => !known.includes(event)),
      )
    : notice;
  return rest ? [[action, rest]] : [];
}
