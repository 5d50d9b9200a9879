import { randomUUID } from 'node:crypto';
import type { ActionDefinition } from '../../actions/action.js';
import type { Notice } from '../../actions/notice.js';
import { type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { worst } from '../../support/status.js';
import { DeliveryRepository } from './delivery.repository.js';

const MOST_MERGED = 1000;

/** Puts a notice in the outbox, within the caller's transaction. Returns its message id. */
export async function post(
  db: Db,
  { name: action, type, options }: ActionDefinition,
  notice: Notice,
  now: Date,
): Promise<string> {
  const wait = notice.summary ? 0 : (type.groupWait?.(options) ?? 0);
  const deliveries = new DeliveryRepository(db);
  const waiting = wait ? await deliveries.lockWaiting(action, now) : undefined;
  if (waiting && waiting.notice.results.length < MOST_MERGED) {
    await deliveries.updateEach([{ id: waiting.id, notice: merged(waiting.notice, notice) }]);
    return waiting.id;
  }
  const [id, dueAt] = [randomUUID(), new Date(now.getTime() + wait)];
  const atMostOnce = type.atMostOnce?.(options) ?? false;
  await deliveries.insertAll([
    { id, messageId: id, action, notice, atMostOnce, state: 'queued', createdAt: now, dueAt },
  ]);
  return id;
}

function merged(first: Notice, next: Notice): Notice {
  return {
    ...first,
    ...(first.task !== next.task && { owner: null, link: first.link.replace(/tasks\/[^/]*$/, '') }),
    status: worst([first.status, next.status]),
    fired: distinct([...first.fired, ...next.fired]),
    events: [...first.events, ...next.events],
    results: [...first.results, ...next.results],
  };
}
