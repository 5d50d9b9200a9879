import type { TaskOptions } from '../../definitions/options.js';
import { cached } from '../../support/collections.js';
import type { Status } from '../../support/status.js';
import { DAY, milliseconds, MINUTE } from '../../support/time.js';
import { slotAfter } from './slots.js';
import type { TaskActivity } from './task.repository.js';

/** A status, or the reason why there is no current one. */
export type TaskStatus = Status | 'stale' | 'new';

const GRACE = 15 * MINUTE;
const ON_DEMAND_LIFE = 7 * DAY;

type LastRun = TaskActivity['lastRun'];

/** Judges many tasks at one moment. A good result goes stale once the next one is overdue. */
export function taskStatusAt(now: Date): (options: TaskOptions, timezone: string, last?: LastRun) => TaskStatus {
  const nextSlots = new Map<string, Date>();
  return ({ schedule, waitFor }, timezone, last) => {
    if (!last) return 'new';
    const finished = new Date(Math.floor(last.finishedAt.getTime() / MINUTE) * MINUTE + MINUTE - 1);
    const due = schedule
      ? cached(nextSlots, `${schedule} ${timezone} ${+finished}`, () =>
          slotAfter({ schedule, timezone }, finished),
        ).getTime()
      : finished.getTime() + ON_DEMAND_LIFE;
    const allowance =
      GRACE + (waitFor ? milliseconds(waitFor) : 0) + (last.finishedAt.getTime() - last.startedAt.getTime());
    return now.getTime() > due + allowance && last.status !== 'fail' && last.status !== 'error' ? 'stale' : last.status;
  };
}
