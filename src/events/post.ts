import { randomUUID } from 'node:crypto';
import { insertAll, type Db } from '../store/sql.js';
import type { ActionDefinition } from './action.js';
import type { Notice } from './notice.js';

/** Puts a notice in the outbox, within the caller's transaction. Returns its message id. */
export async function post(
  db: Db,
  { name, type, options }: ActionDefinition,
  notice: Notice,
  now: Date,
): Promise<string> {
  const id = randomUUID();
  const atMostOnce = type.atMostOnce?.(options) ?? false;
  await insertAll(db, 'deliveries', [
    { id, messageId: id, action: name, notice, atMostOnce, state: 'queued', createdAt: now, dueAt: now },
  ]);
  return id;
}
