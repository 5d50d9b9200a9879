import { combined, type Tally } from '../../monitor/results/scores.js';
import type { TaskStatus } from '../../monitor/tasks/task-status.js';
import { distinct, groupBy } from '../../support/collections.js';
import { TaskSummary } from '../tasks/dto.js';
import { headlineOf } from './headline.js';

export const GROUPINGS = ['owner', 'tag'] as const;
export type Grouping = (typeof GROUPINGS)[number];

type ListedTask = Pick<TaskSummary, 'id' | 'name' | 'status' | 'owners' | 'tags'>;

interface TaskGroup<T> {
  /** Undefined for the tasks that have none. */
  name?: string;
  status: TaskStatus;
  sentence: string;
  score: number | null;
  count: number;
  /** The worst of those that do not pass. */
  tasks: T[];
}

const SHOWN_OF_EACH = 5;

/** A task is in the group of each of its owners, or tags. The tasks must be worst first, and so then are the groups. */
export function taskGroups<T extends ListedTask>(
  tasks: T[],
  by: Grouping,
  todayOf: (task: T) => Tally | undefined,
): TaskGroup<T>[] {
  const members = tasks.flatMap((task) => {
    const names = by === 'owner' ? task.owners : task.tags;
    return (names.length ? distinct(names) : [undefined]).map((name) => ({ name, task }));
  });
  return [...groupBy(members, ({ name }) => name)].map(([name, own]) => {
    const all = own.map(({ task }) => task);
    const { score } = combined(all.flatMap((task) => todayOf(task) ?? []));
    const troubled = all.filter(({ status }) => status !== 'pass');
    return { name, ...headlineOf(all, false), score, count: all.length, tasks: troubled.slice(0, SHOWN_OF_EACH) };
  });
}
