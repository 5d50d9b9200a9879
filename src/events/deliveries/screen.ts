import { troublesIn, type IncidentEvent, type Notice } from '../../actions/notice.js';
import type { Delivery } from './entities.js';
import { aheadOf, isMisleading, type Hearer } from './hearers.js';
import type { Standing } from './standing.js';

interface Screened {
  due: IncidentEvent[];
  /** Until a silence ends, or `follows` has gone out. */
  held: IncidentEvent[];
  follows: string | null;
}

/** Whether the notice has a recovery that someone must not get now, of an incident that it does not tell of in itself. */
export function hearsOnlyTheEnd(notice: Notice, standings: Map<number, Standing>, hearer: Hearer): boolean {
  const opened = new Set(troublesIn(notice));
  const ended = notice.events.flatMap(({ incident }) => (opened.has(incident) ? [] : (standings.get(incident) ?? [])));
  return ended.some((standing) => isMisleading(hearer, standing) || aheadOf(hearer, standing.id));
}

/** The events to send now, and those to hold. The rest are no longer worth telling. */
export function screened(
  { notice, isLate }: Pick<Delivery, 'notice' | 'isLate'>,
  standings: Map<number, Standing>,
  /** The one person or channel that it is for, if it is a message to one. */
  hearer?: Hearer,
): Screened {
  const outcome: Screened = { due: [], held: [], follows: null };
  const opened = new Set<number>();
  for (const event of notice.events) {
    const [standing, isRecovery] = [standings.get(event.incident), event.event === 'resolved'];
    if (isLate && (isRecovery ? standing?.hasReopened : standing?.isOver)) continue;
    if (!isRecovery) opened.add(event.incident);
    const isOnlyTheEnd = hearer && standing && !opened.has(event.incident);
    const ahead = isOnlyTheEnd ? aheadOf(hearer, event.incident) : undefined;
    if (isOnlyTheEnd && !ahead && isMisleading(hearer, standing)) continue;
    outcome.follows ??= ahead?.id ?? null;
    (ahead || standing?.isHeld ? outcome.held : outcome.due).push(event);
  }
  return outcome;
}
