import { valuesOfType } from '../../options/registry.js';
import { placeholdersIn } from '../../sql/placeholders.js';
import { distinct } from '../../support/collections.js';
import type { Check, Task } from '../config.js';

/** The fields that a check reads, by name. */
export function fieldsOfCheck({ options }: Check, { metrics }: Pick<Task, 'metrics'>): string[] {
  const sql = [
    ...valuesOfType(options, 'sql'),
    ...valuesOfType(options, 'metric').map((name) => metrics[String(name)] ?? ''),
  ];
  const named = sql
    .flatMap((text) => placeholdersIn(String(text)).map(({ name }) => name))
    .filter((name) => name !== 'table');
  return distinct([...valuesOfType(options, 'field').map(String), ...named]);
}

/** Those that it judges, and does not only group by. */
export const judgedFields = (check: Check, task: Task): string[] =>
  fieldsOfCheck(check, task).filter((field) => !check.options.groupBy?.includes(field));
