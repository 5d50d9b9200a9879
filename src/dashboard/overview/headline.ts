import type { TaskStatus } from '../../monitor/tasks/task-status.js';

interface Headline {
  status: TaskStatus;
  sentence: string;
}

export const WORST_FIRST: TaskStatus[] = ['error', 'fail', 'stale', 'warn', 'new', 'skip', 'pass'];

const PHRASES: Record<Exclude<TaskStatus, 'pass'>, [one: string, several: string]> = {
  error: ['could not be fully checked', 'could not be fully checked'],
  fail: ['is failing', 'are failing'],
  stale: ['is overdue', 'are overdue'],
  warn: ['has warnings', 'have warnings'],
  new: ['has not run yet', 'have not run yet'],
  skip: ['had nothing to judge', 'had nothing to judge'],
};

/** The answer to "is anything wrong now?". It is green only if every task has a current pass. */
export function headlineOf(
  tasks: { name: string; status: TaskStatus }[],
  isStalled: boolean,
  isFiltered = false,
): Headline {
  if (isStalled)
    return { status: 'stale', sentence: 'The scheduler has stalled, so these results may be out of date.' };
  if (!tasks.length) return { status: 'new', sentence: isFiltered ? 'No task matches.' : 'There are no tasks yet.' };
  const troubles = WORST_FIRST.flatMap((status) => {
    const names = tasks.filter((task) => task.status === status).map(({ name }) => name);
    if (status === 'pass' || !names.length) return [];
    const subject = names.length > 2 ? `${names.length} tasks` : names.join(' and ');
    return { status, phrase: `${subject} ${PHRASES[status][names.length > 1 ? 1 : 0]}` };
  });
  const [worst] = troubles;
  if (!worst)
    return {
      status: 'pass',
      sentence:
        tasks.length > 1
          ? `All ${tasks.length} ${isFiltered ? 'matching ' : ''}tasks pass.`
          : `${tasks[0]?.name} passes.`,
    };
  return { status: worst.status, sentence: `${troubles.map(({ phrase }) => phrase).join('; ')}.` };
}
