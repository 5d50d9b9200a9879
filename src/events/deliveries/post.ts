import { randomUUID } from 'node:crypto';
import type { ActionDefinition } from '../../actions/action.js';
import type { Notice } from '../../actions/notice.js';
import { type Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { worst } from '../../support/status.js';
import { DeliveryRepository, type Waiting } from './delivery.repository.js';

const MOST_MERGED = 1000;

/** For a message about tasks that depend on each other. */
export interface Sharing {
  /** One that waits, and has the same root. */
  waiting?: Waiting;
  awaitedRuns?: string[];
}

export type About = Record<'taskIds' | 'checkIds', number[]>;

/** Puts a notice in the outbox, within the caller's transaction. Returns its message id. */
export async function post(
  db: Db,
  { name: action, type, options }: ActionDefinition,
  notice: Notice,
  about: About,
  now: Date,
  sharing: Sharing = {},
): Promise<string> {
  const wait = notice.summary ? 0 : (type.groupWait?.(options) ?? 0);
  const deliveries = new DeliveryRepository(db);
  const waiting = sharing.waiting ?? (wait ? await deliveries.lockWaiting(action, now) : undefined);
  const runs = distinct([waiting, sharing].flatMap((one) => one?.awaitedRuns ?? []));
  const awaitedRuns = runs.length ? runs : null;
  if (waiting && waiting.notice.results.length < MOST_MERGED) {
    const [taskIds, checkIds] = [
      waiting.taskIds && distinct([...waiting.taskIds, ...about.taskIds]),
      waiting.checkIds && distinct([...waiting.checkIds, ...about.checkIds]),
    ];
    await deliveries.updateEach([
      { id: waiting.id, notice: merged(waiting.notice, notice), taskIds, checkIds, awaitedRuns },
    ]);
    return waiting.id;
  }
  const [id, dueAt] = [randomUUID(), new Date(now.getTime() + wait)];
  const atMostOnce = type.atMostOnce?.(options) ?? false;
  await deliveries.insertAll([
    { id, messageId: id, action, notice, ...about, atMostOnce, awaitedRuns, state: 'queued', createdAt: now, dueAt },
  ]);
  return id;
}

function merged(first: Notice, next: Notice): Notice {
  return {
    ...first,
    ...(first.task !== next.task && { link: first.link.replace(/tasks\/[^/]*$/, '') }),
    owner: first.owner === next.owner ? first.owner : null,
    status: worst([first.status, next.status]),
    fired: distinct([...first.fired, ...next.fired]),
    events: [...first.events, ...next.events],
    results: [...first.results, ...next.results],
  };
}
