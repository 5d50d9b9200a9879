import type { Check, Task } from '../definitions/config.js';
import { valuesOfType } from '../options/registry.js';
import { fieldsOfCheck } from '../definitions/check-fields.js';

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
