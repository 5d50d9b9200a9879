import type { IncidentEvent, EventType } from '../../actions/notice.js';
import { groupBy } from '../../support/collections.js';
import type { Delivery } from './entities.js';

/** How an incident stands at the moment when a notice about it is to go out. */
export interface Standing {
  id: number;
  isSilenced: boolean;
  isClosed: boolean;
  /** Whether its subject is in trouble again, in a later incident. */
  hasReopened: boolean;
  /** The deliveries that have told this action of it, other than of its recovery. */
  openings: Pick<Delivery, 'messageId' | 'recipient' | 'state'>[];
}

/** Whether it was to be told, and never was. Without a recipient, this is about the action as a whole. */
export function hasMissed({ openings }: Standing, recipient = ''): boolean {
  const messages = [...groupBy(openings, ({ messageId }) => messageId).values()];
  const isLost = (copies: Standing['openings']): boolean =>
    copies.some((copy) => [recipient, ''].includes(copy.recipient) && ['dead', 'dismissed'].includes(copy.state));
  return messages.length > 0 && messages.every(isLost);
}

/** The events to send now, and those to hold until a silence ends. The rest are no longer worth telling. */
export function screened(
  { notice, isLate, recipient }: Pick<Delivery, 'notice' | 'isLate' | 'recipient'>,
  standings: Map<number, Standing>,
  isMessage: boolean,
): { due: IncidentEvent[]; held: IncidentEvent[] } {
  const isOutdated = (event: EventType, standing: Standing): boolean =>
    event === 'resolved'
      ? (isLate && standing.hasReopened) || (isMessage && hasMissed(standing, recipient))
      : isLate && standing.isClosed;
  const dropped = new Set<number>();
  const live = notice.events.filter(({ event, incident }) => {
    const standing = standings.get(incident);
    // Nor does a recovery follow a failure that this very notice leaves out.
    const isDropped =
      !!standing && (isOutdated(event, standing) || (dropped.has(incident) && standing.openings.length < 2));
    if (isDropped) dropped.add(incident);
    return !isDropped;
  });
  const isSilenced = ({ incident }: IncidentEvent): boolean => !!standings.get(incident)?.isSilenced;
  return { due: live.filter((event) => !isSilenced(event)), held: live.filter(isSilenced) };
}
