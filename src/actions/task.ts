import { Text } from '../options/decorators.js';
import { didYouMean } from '../support/wording.js';
import type { ActionType } from './action.js';

class RunTaskOptions {
  @Text('The task to run.', { required: true }) task!: string;
}

export const task: ActionType<RunTaskOptions> = {
  name: 'task',
  summary: 'Runs another task.',
  Options: RunTaskOptions,
  defaultWhen: ['failed'],
  timeout: () => '1m',
  starts: (options) => options.task,
  problems: ({ task: name }, { taskNames }) =>
    taskNames.includes(name)
      ? []
      : [{ path: ['task'], message: `names the unknown task "${name}". ${didYouMean(name, taskNames)}` }],
  async deliver(_, options, { id, enqueue }) {
    await enqueue(options.task, `delivery ${id}`);
  },
};
