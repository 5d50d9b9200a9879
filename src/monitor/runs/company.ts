import { causeOf } from '../../actions/notice.js';
import { DeliveryRepository, type Waiting } from '../../events/deliveries/delivery.repository.js';
import type { Company } from '../../events/deliveries/post.js';
import type { Announcement, Routed } from '../../events/incidents/route.js';
import type { Db } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import type { FinishedRun } from './notify.js';
import { RunRepository } from './run.repository.js';

/**
 * For a task that others depend on, or that depends on others: which message each of its own can join, and which runs that should
 * wait for. A message about the cause that has not gone yet learns here that this task is affected.
 */
export async function companyOf(
  db: Db,
  announcements: Announcement[],
  { run, registered, now }: FinishedRun,
): Promise<(routed: Routed) => Company> {
  if (!announcements.length) return () => ({});
  const deliveries = new DeliveryRepository(db);
  const waiting = await deliveries.lockWaitingAbout(distinct(announcements.map(({ event }) => causeOf(event))), now);
  const joined = announcements.flatMap(({ event, join }) =>
    join.upstream && event.event !== 'resolved' ? join.upstream.id : [],
  );
  for (const event of waiting.flatMap(({ notice }) => notice.events))
    if (joined.includes(event.incident)) event.affected = distinct([...(event.affected ?? []), registered.task.name]);
  if (joined.length) await deliveries.updateEach(waiting.map(({ id, notice }) => ({ id, notice })));

  const above = announcements.flatMap(({ join }) => join.upstream?.taskId ?? []);
  const pending = await new RunRepository(db).pendingBelow([registered.id, ...above]);
  // A command that has asked for a run does not carry out the schedule's.
  const awaitedRuns = pending
    .filter(({ trigger }) => run.trigger !== 'manual' || trigger !== 'schedule')
    .map(({ id }) => id);
  return ([action, { events }]) => {
    const causes = events.map(causeOf);
    if (!action.type.isMessage || !causes.length) return {};
    const isAlike = ({ action: name, notice }: Waiting): boolean =>
      name === action.name && notice.events.some((event) => causes.includes(causeOf(event)));
    return { waiting: waiting.findLast(isAlike), awaitedRuns };
  };
}
