import { namesOf } from '../../fields/columns.js';
import type { Path, Problem } from '../../options/read.js';
import { circleIn } from '../../support/circle.js';
import type { Task } from '../config.js';
import { requireKnown } from './library.js';
import { mayGive } from './table-patterns.js';

/** Names in `dependsOn` that stand for no task, and circles. */
export function dependencyProblems(tasks: Task[]): Problem[] {
  const problems: Problem[] = [];
  const names = new Set(namesOf(tasks));
  const pathOf = (task: string): Path => ['tasks', task, 'dependsOn'];
  const entriesOf = ({ name, options }: Task): string[] =>
    options.dependsOn.flatMap((wanted) => {
      const entry = names.has(wanted) ? wanted : tasks.find((task) => mayGive(task, wanted))?.name;
      if (entry === undefined) requireKnown(wanted, names, 'task', pathOf(name), problems);
      return entry ?? [];
    });
  const circle = circleIn(new Map(tasks.map((task) => [task.name, entriesOf(task)])));
  if (circle?.[0])
    problems.push({
      path: pathOf(circle[0]),
      message: `goes in a circle: ${circle.join(' → ')}. Remove one of these.`,
    });
  return problems;
}
