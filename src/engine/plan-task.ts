import { DateTime } from 'luxon';
import type { Check, Task } from '../definitions/config.js';
import type { Cell, Scope } from '../metrics/scope.js';
import type { Plan, PlanContext } from '../rules/kind.js';
import type { OpenSources } from '../sources/open-sources.js';
import { UserError } from '../support/errors.js';
import { listed } from '../support/wording.js';
import { openOther, openTask, scopeOfCheck } from './open-table.js';

export interface PlanSetting {
  sources: OpenSources;
  now: Date;
  /** The time that the run is for, if it starts late. `{date}` comes from it. */
  slot?: Date;
  wholeRows?: boolean;
}

export interface PlannedCheck {
  check: Check;
  /** An error here spoils this check alone. */
  plan: Plan | Error;
  groups: Cell[];
  /** The sources that it got to read. */
  reached: string[];
}

export interface PlannedTask {
  scope: Scope;
  checks: PlannedCheck[];
}

/** Opens the task's table and asks each rule what it needs. Throws if the table itself cannot be opened. */
export async function planTask(
  task: Task,
  { sources, now: time, slot = time, wholeRows = false }: PlanSetting,
): Promise<PlannedTask> {
  const now = DateTime.fromJSDate(time, { zone: task.timezone });
  const date = DateTime.fromJSDate(slot, { zone: task.timezone });
  const scope = await openTask(task, sources, date);

  async function planCheck(check: Check): Promise<PlannedCheck> {
    const reached: string[] = [];
    const context: PlanContext = {
      now,
      wholeRows,
      metrics: task.metrics,
      scratch: () => sources.scratchFor(scope.source),
      async open(other) {
        const opened = await openOther(other, task, sources, date);
        const { malformed } = opened.table.table;
        if (malformed?.count)
          throw new UserError(`${other.table} is not well formed: ${listed(malformed.places, 3, malformed.count)}.`);
        reached.push(opened.source.settings.name);
        return opened;
      },
    };
    try {
      const own = await scopeOfCheck(scope, check);
      return { check, plan: await check.kind.plan(check.options, own, context), groups: own.groups, reached };
    } catch (error) {
      return { check, plan: error as Error, groups: [], reached };
    }
  }
  return { scope, checks: await Promise.all(task.checks.map(planCheck)) };
}
