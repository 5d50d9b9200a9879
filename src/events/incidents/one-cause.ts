import { isNamedIn } from '../../actions/action.js';
import { rootOf, withEvents, type Notice } from '../../actions/notice.js';
import { OPENINGS } from './news.js';
import type { Announcement, Routed } from './route.js';

/**
 * A message without what its readers know already, if they have heard that the table upstream is lost: that a task has begun to
 * fail with it, or lacks another window too. A lesser fault upstream may be a coincidence, and spares nobody a message.
 * `waiting` is one about that fault which has not gone out yet.
 */
export function withoutKnownCauses(
  [action, notice]: Routed,
  announcements: Announcement[],
  waiting?: Notice,
): Routed[] {
  const known = announcements.flatMap(({ event, join }) => {
    const upstream = join?.upstream;
    if (
      !upstream?.isTableLost ||
      !isNamedIn(action, upstream.heardBy) ||
      waiting?.events.some((one) => rootOf(one) === upstream.id)
    )
      return [];
    // What its readers have heard may have come while this task still passed. With `openAfter`, a spread is some runs ago.
    if (join?.isFresh && upstream.change !== 'opened') return [];
    const isOpening = Object.values<string>(OPENINGS).includes(event.event);
    return isOpening && (join?.isFresh || event.window) ? event : [];
  });
  const rest = action.type.isMessage
    ? withEvents(
        notice,
        notice.events.filter((event) => !known.includes(event)),
      )
    : notice;
  return rest ? [[action, rest]] : [];
}
