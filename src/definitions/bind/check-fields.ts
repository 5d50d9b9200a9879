import { namesOf } from '../../fields/columns.js';
import { valuesOfType } from '../../options/registry.js';
import { placeholdersIn } from '../../sql/placeholders.js';
import { distinct } from '../../support/collections.js';
import type { Check, Task } from '../config.js';

/** The fields that a check reads, by name. */
export function fieldsOfCheck({ options }: Check, { metrics }: Pick<Task, 'metrics'>): string[] {
  const ofMetrics = valuesOfType(options, 'metric').flatMap((name) => metrics[String(name)] ?? []);
  const placeholders = [...valuesOfType(options, 'sql'), ...ofMetrics].flatMap((text) => placeholdersIn(String(text)));
  const named = namesOf(placeholders).filter((name) => name !== 'table');
  return distinct([...valuesOfType(options, 'field').map(String), ...named]);
}

/** Those that it judges, and does not only group by. */
export const judgedFields = (check: Check, task: Task): string[] =>
  fieldsOfCheck(check, task).filter((field) => !check.options.groupBy?.includes(field));
