import { Injectable } from '@nestjs/common';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { dueWindows, lookbackOf, timeWindowOf, type Window } from '../../definitions/windows.js';
import { TaskWindowRepository } from '../../monitor/tasks/task-window.repository.js';
import { Clock } from '../../support/time.js';
import { plural } from '../../support/wording.js';
import { LAYOUTS, stateOf, type Calendar, calendarOf } from './calendar.js';
import type { WindowRow } from './dto.js';

@Injectable()
export class WindowQueries {
  constructor(
    private readonly windows: TaskWindowRepository,
    private readonly clock: Clock,
  ) {}

  /** The task's recent windows, checked or not, oldest first. They reach at least as far back as its lookback. */
  async recent({ id, task }: RegisteredTask): Promise<WindowRow[]> {
    const window = timeWindowOf(task);
    if (!window) return [];
    const all = dueWindows(task, this.clock.now(), Math.max(LAYOUTS[window.size].count - 1, lookbackOf(window))) as [
      Window,
    ];
    const stored = await this.windows.since(id, all[0].start.toJSDate());
    const byLabel = new Map(stored.map((found) => [found.label, found]));
    return all.map(({ label, start }) => {
      const found = byLabel.get(label);
      const { rows = null, checks = 0, checkedAt = null } = { ...found };
      return { label, start: start.toJSDate(), state: stateOf(found), rows, checks, checkedAt };
    });
  }

  async calendar(registered: RegisteredTask): Promise<(Calendar & { lookback: string }) | undefined> {
    const window = timeWindowOf(registered.task);
    if (!window) return undefined;
    const calendar = calendarOf(await this.recent(registered), window.size, registered.task.timezone);
    return { ...calendar, lookback: lookbackOf(window) ? plural(lookbackOf(window), window.size) : '' };
  }
}
