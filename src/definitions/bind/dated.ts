import { valuesOfType } from '../../options/registry.js';
import type { OtherTable } from '../../rules/options.js';
import { hasRunDate, readsRunDate, seemsToReadRunDate } from '../../sql/run-date.js';
import { memoized } from '../../support/collections.js';
import type { Check, Task } from '../config.js';

/** SQL in which `{date}` may be the run's date or a field, with the table that decides which. */
interface Condition {
  sql: string;
  check?: Check;
  /** Undefined for the task's own table. */
  other?: OtherTable;
}

export const otherTablesOf = ({ options }: Check): OtherTable[] => valuesOfType(options, 'table') as OtherTable[];

export function conditionsOf({ options, checks }: Task): Condition[] {
  const all = checks.flatMap((check) => [
    { sql: check.options.where, check },
    { sql: (check.options as { query?: string }).query, check },
    ...otherTablesOf(check).map((other) => ({ sql: other.where, other })),
  ]);
  return [{ sql: options.where }, ...all].filter((one): one is Condition => !!one.sql && hasRunDate(one.sql));
}

/** Whether a table that the task reads is chosen by the run's date. */
export function hasDatedTable({ options, checks }: Task): boolean {
  return [options, ...checks.flatMap(otherTablesOf)].some(
    ({ table = '', query = '' }) => hasRunDate(table) || readsRunDate(query, false),
  );
}

/** Whether each run reads other data, as far as the config alone can tell. */
export const seemsDated = memoized(
  (task: Task): boolean => hasDatedTable(task) || conditionsOf(task).some(({ sql }) => seemsToReadRunDate(sql)),
);

/** In a task that does read other data on each run: whether its own rows or these checks' may be among them. */
export const readsByDate = (task: Task, checks: Check[]): boolean =>
  hasDatedTable({ ...task, checks }) || conditionsOf({ ...task, checks }).length > 0;
