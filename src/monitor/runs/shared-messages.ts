import { rootOf } from '../../actions/notice.js';
import { DeliveryRepository, type Waiting } from '../../events/deliveries/delivery.repository.js';
import type { Sharing } from '../../events/deliveries/post.js';
import type { Announcement, Routed } from '../../events/incidents/route.js';
import type { Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import type { FinishedRun } from './finished-run.js';
import { RunRepository } from './run.repository.js';

/** The messages about one root incident that the runs of several tasks contribute to, as one of those runs finds them. */
export class SharedMessages {
  constructor(
    private readonly waiting: Waiting[] = [],
    private readonly awaitedRuns: string[] = [],
  ) {}

  /** Locks those that have not gone out yet, and tells them if this task is affected. */
  static async open(
    db: Db,
    announcements: Announcement[],
    { run, registered, now }: FinishedRun,
  ): Promise<SharedMessages> {
    const deliveries = new DeliveryRepository(db);
    const waiting = await deliveries.lockWaitingAbout(distinct(announcements.map(({ event }) => rootOf(event))), now);
    const joined = announcements.flatMap(({ event }) =>
      event.upstream && event.event !== 'resolved' ? rootOf(event) : [],
    );
    for (const event of waiting.flatMap(({ notice }) => notice.events))
      if (joined.includes(event.incident)) event.affected = distinct([...(event.affected ?? []), registered.task.name]);
    if (joined.length) await deliveries.updateEach(waiting.map(({ id, notice }) => ({ id, notice })));

    const above = announcements.flatMap(({ join }) => join?.upstream?.taskId ?? []);
    const pending = await new RunRepository(db).pendingBelow([registered.id, ...above]);
    // A command that has asked for a run does not carry out the schedule's.
    const awaited = pending.filter(({ trigger }) => run.trigger === 'schedule' || trigger !== 'schedule');
    return new SharedMessages(
      waiting,
      awaited.map(({ id }) => id),
    );
  }

  sharingOf([action, { events }]: Routed): Sharing {
    const roots = events.map(rootOf);
    if (!action.type.isMessage || !roots.length) return {};
    const isAlike = (one: Waiting): boolean =>
      one.action === action.name && one.notice.events.some((event) => roots.includes(rootOf(event)));
    return { waiting: this.waiting.findLast(isAlike), awaitedRuns: this.awaitedRuns };
  }
}
