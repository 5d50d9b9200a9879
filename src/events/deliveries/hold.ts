import { randomUUID } from 'node:crypto';
import { In } from 'typeorm';
import type { Notice } from '../../actions/notice.js';
import type { Db } from '../../store/sql.js';
import { IncidentEntryRepository } from '../incidents/incident-entry.repository.js';
import { DeliveryRepository } from './delivery.repository.js';
import type { Delivery } from './entities.js';

/**
 * Takes the events that are held out of a delivery, into one that waits. It is a message of its own, since a receiver
 * may drop a second one with the same id.
 */
export async function holdApart(
  db: Db,
  delivery: Delivery,
  held: Pick<Delivery, 'notice' | 'follows'>,
  rest: Notice,
): Promise<void> {
  const { action, recipient, addressed, atMostOnce, createdAt, dueAt, taskIds, checkIds } = delivery;
  const [id, deliveries] = [randomUUID(), new DeliveryRepository(db)];
  const copy = { action, recipient, addressed, atMostOnce, createdAt, dueAt, taskIds, checkIds };
  await deliveries.insertAll([{ id, messageId: id, ...copy, ...held, state: 'held', isLate: true }]);
  await deliveries.updateEach([{ id: delivery.id, notice: rest }]);
  const incidentId = In(held.notice.events.map(({ incident }) => incident));
  if (!recipient)
    await new IncidentEntryRepository(db).update({ messageId: delivery.messageId, incidentId }, { messageId: id });
}
