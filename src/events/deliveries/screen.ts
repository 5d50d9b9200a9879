import { troublesIn, type IncidentEvent, type Notice } from '../../actions/notice.js';
import type { Delivery } from './entities.js';

/** How an incident stands at the moment when a notice about it is to go out. */
export interface Standing {
  id: number;
  /** Whether it is silenced, or has come back in a silence and nobody has been told of that yet. */
  isHeld: boolean;
  /** Whether it was mended, or what it was about has gone. */
  isOver: boolean;
  /** Whether a later incident of its subject is open, and has been told. */
  hasReopened: boolean;
  told: string[];
  /** Those who were to hear of it, and never have. */
  missedBy: string[];
}

const hasMissed = ({ missedBy }: Standing, hearer: string): boolean => missedBy.includes(hearer.toLowerCase());

/** Whether the notice has the recovery of an incident that someone has missed, and does not tell of in itself. */
export function hearsOnlyTheEnd(notice: Notice, standings: Map<number, Standing>, hearer: string): boolean {
  const opened = new Set(troublesIn(notice));
  const ended = notice.events.flatMap(({ incident }) => (opened.has(incident) ? [] : (standings.get(incident) ?? [])));
  return ended.some((standing) => hasMissed(standing, hearer));
}

/** The events to send now, and those to hold until a silence ends. The rest are no longer worth telling. */
export function screened(
  { notice, isLate }: Pick<Delivery, 'notice' | 'isLate'>,
  standings: Map<number, Standing>,
  /** The one person or channel that it is for, if it is a message to one. */
  hearer?: string,
): { due: IncidentEvent[]; held: IncidentEvent[] } {
  const opened = new Set<number>();
  const live = notice.events.filter(({ event, incident }) => {
    const standing = standings.get(incident);
    if (!standing) return true;
    if (event !== 'resolved') return !(isLate && standing.isOver) && opened.add(incident);
    return !(isLate && standing.hasReopened) && (!hearer || opened.has(incident) || !hasMissed(standing, hearer));
  });
  const isHeld = ({ incident }: IncidentEvent): boolean => !!standings.get(incident)?.isHeld;
  return { due: live.filter((event) => !isHeld(event)), held: live.filter(isHeld) };
}
