import type { Task } from '../../definitions/config.js';
import { planScans, scanSql, type AggregateQuery } from '../../sources/scan.js';
import { messageOf } from '../../support/errors.js';
import { planTask, type PlanOptions } from './plan-task.js';

const comment = (text: string): string => `-- ${text.replace(/\s+/g, ' ')}`;

/** The statements that a run would measure with, each under the names of its rules. */
export async function explain(task: Task, options: PlanOptions): Promise<{ sql: string; isComplete: boolean }> {
  const planned = await planTask(task, options).catch((error: Error) => error);
  if (planned instanceof Error) return { sql: comment(`${task.name}: ${messageOf(planned)}`), isComplete: false };
  const names = new Map<AggregateQuery, string>();
  const faults: string[] = [];
  for (const { check, plan } of planned.checks) {
    if (plan instanceof Error) faults.push(comment(`${task.name}: ${check.name}: ${messageOf(plan)}`));
    else names.set(plan.query, check.name);
  }
  const scans = planScans([...names.keys()]).map(
    (scan) => `${comment(`${task.name}: ${scan.map((query) => names.get(query)).join(', ')}`)}\n${scanSql(scan)};`,
  );
  return { sql: [...scans, ...faults].join('\n\n'), isComplete: !faults.length };
}
