import type { Check, Task } from '../definitions/config.js';
import { placeholdersIn } from '../metrics/placeholders.js';
import { valuesOfType } from '../options/registry.js';
import { distinct } from '../support/collections.js';

/** The fields that a check reads, by name. */
export function fieldsOfCheck({ options }: Check, { metrics }: Task): string[] {
  const sql = [
    ...valuesOfType(options, 'sql'),
    ...valuesOfType(options, 'metric').map((name) => metrics[String(name)] ?? ''),
  ];
  const named = sql
    .flatMap((text) => placeholdersIn(String(text)).map(({ name }) => name))
    .filter((name) => name !== 'table');
  return distinct([...valuesOfType(options, 'field').map(String), ...named]);
}

/** Everything that decides a check's results. A change to it is a new version. */
export function specOf(check: Check, task: Task): object {
  const { source, table, query, where } = task.options;
  const only = <T>(all: Record<string, T>, names: unknown[]): Record<string, T> | undefined => {
    const entries = Object.entries(all).filter(([name]) => names.includes(name));
    return entries.length ? Object.fromEntries(entries) : undefined;
  };
  const fields = fieldsOfCheck(check, task);
  return {
    rule: { kind: check.kind.name, ...check.options },
    on: { source, table, query, where },
    fields: only(task.naming.fields, fields),
    bind: only({ ...task.naming.bind, ...check.bind }, fields),
    metrics: only(task.metrics, valuesOfType(check.options, 'metric')),
  };
}
