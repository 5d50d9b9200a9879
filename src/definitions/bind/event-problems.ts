import { dataRowOptions } from '../../actions/action.js';
import { looseName } from '../../fields/columns.js';
import type { Problem } from '../../options/read.js';
import type { SourceDefinition } from '../../sources/source.js';
import { circleIn } from '../../support/circle.js';
import type { Task } from '../config.js';
import { fieldsOfCheck } from './check-fields.js';

/** Faults that show only when tasks and their actions are seen together. */
export function eventProblems(tasks: Task[], sources: ReadonlyMap<string, SourceDefinition>): Problem[] {
  const startedBy = (task: Task): string[] =>
    task.subscriptions.flatMap(({ action }) => action.type.starts?.(action.options) ?? []);
  const circle = circleIn(new Map(tasks.map((task) => [task.name, startedBy(task)])));
  const at = (task: string, message: string): Problem => ({ path: ['tasks', task, 'events'], message });
  const problems = tasks.flatMap((task) => outputFaults(task, sources).map((message) => at(task.name, message)));
  if (circle?.[0])
    problems.push(at(circle[0], `would run tasks in a circle: ${circle.join(' → ')}. Remove one of these actions.`));
  return problems;
}

function outputFaults(task: Task, sources: ReadonlyMap<string, SourceDefinition>): string[] {
  const source = sources.get(task.options.source);
  const { table } = task.options;
  // The table's own columns are known only once it is open, so a run checks this again.
  const known = [
    ...task.options.key,
    ...Object.keys(task.options.bind),
    ...task.checks.flatMap((check) => fieldsOfCheck(check, task)),
  ];

  return task.subscriptions.flatMap(({ action, when }) => {
    const rows = dataRowOptions(action);
    const written = rows?.columns ? Object.values(rows.columns).map(({ column = '' }) => column) : known;
    const sensitive = written.find((name) => task.naming.sensitiveColumns.includes(looseName(name)));
    return [
      source &&
        table &&
        action.type.output?.hits(action.options, source, table, action.baseDir) &&
        `fires "${action.name}", which would write to the very data that this task checks.`,
      rows &&
        when.some((type) => type === 'resolved' || type === 'reminder') &&
        `fires "${action.name}" on resolved or reminder, but data rows are written during the run, before those are known.`,
      rows &&
        !rows.sensitive &&
        sensitive &&
        `fires "${action.name}", whose rows include the sensitive "${sensitive}". Give the action "sensitive: mask" or "sensitive: reveal".`,
    ].filter((fault): fault is string => !!fault);
  });
}
