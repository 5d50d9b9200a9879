import type { Task } from '../definitions/config.js';
import { NO_ROWS } from '../metrics/row-access.js';
import { planScans, shownSql, type AggregateQuery } from '../sources/scan.js';
import { attempt, messageOf } from '../support/errors.js';
import { planTask, type PlannedTask } from './plan/plan-task.js';
import { prepareTask, type PrepareOptions } from './prepare/prepare-task.js';

/** The plan of a task, to be looked at and not run. Nothing is copied or measured for it. */
export async function previewPlan(task: Task, options: PrepareOptions): Promise<PlannedTask> {
  return planTask(await prepareTask(task, options, NO_ROWS));
}

const comment = (text: string): string => `-- ${text.replace(/\s+/g, ' ')}`;

/** The statements that a run would measure with, each under the names of its rules. */
export async function explain(task: Task, options: PrepareOptions): Promise<{ sql: string; isComplete: boolean }> {
  const planned = await attempt(() => previewPlan(task, options));
  if (!planned.ok) return { sql: comment(`${task.name}: ${messageOf(planned.error)}`), isComplete: false };

  const names = new Map<AggregateQuery, string>();
  const faults: string[] = [];
  for (const { check, plan } of planned.value.checks) {
    if (plan.ok) names.set(plan.value.query, check.name);
    else faults.push(comment(`${task.name}: ${check.name}: ${messageOf(plan.error)}`));
  }
  const scans = planScans([...names.keys()]).map(
    (scan) => `${comment(`${task.name}: ${scan.map((query) => names.get(query)).join(', ')}`)}\n${shownSql(scan)};`,
  );
  return { sql: [...scans, ...faults].join('\n\n'), isComplete: !faults.length };
}
