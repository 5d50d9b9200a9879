import { randomUUID } from 'node:crypto';
import type { ActionDefinition } from '../../actions/action.js';
import type { Notice } from '../../actions/notice.js';
import { insertAll, selectOne, storable, type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { worst } from '../../support/status.js';
import type { Delivery } from '../entities.js';

// One that has ever been tried keeps its content, since a receiver may already know its id.
const STILL_WAITING = `select id, notice from deliveries
  where action = $1 and recipient = '' and state = 'queued' and attempts = 0 and failing_since is null and due_at > $2
  order by seq desc limit 1 for update`;
const MOST_MERGED = 1000;

/** Puts a notice in the outbox, within the caller's transaction. Returns its message id. */
export async function post(
  db: Db,
  { name, type, options }: ActionDefinition,
  notice: Notice,
  now: Date,
): Promise<string> {
  const wait = notice.summary ? 0 : (type.groupWait?.(options) ?? 0);
  const waiting = wait ? await selectOne<Delivery>(db, STILL_WAITING, [name, now]) : undefined;
  if (waiting && waiting.notice.results.length < MOST_MERGED) {
    await db.query('update deliveries set notice = $2 where id = $1', [
      waiting.id,
      storable(merged(waiting.notice, notice)),
    ]);
    return waiting.id;
  }
  const id = randomUUID();
  const atMostOnce = type.atMostOnce?.(options) ?? false;
  await insertAll(db, 'deliveries', [
    {
      id,
      messageId: id,
      action: name,
      notice,
      atMostOnce,
      state: 'queued',
      createdAt: now,
      dueAt: new Date(now.getTime() + wait),
    },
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
