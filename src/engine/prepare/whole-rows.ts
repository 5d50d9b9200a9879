import type { Task } from '../../definitions/config.js';
import { otherTablesOf } from '../../definitions/bind/dated.js';
import { ROW } from '../../fields/bound-table.js';
import { valuesOfType } from '../../options/registry.js';

/** The table's alias by itself, or DuckDB's `columns(…)`. A false alarm only costs some speed. */
const ALL_COLUMNS = new RegExp(`\\b${ROW}\\b(?!"?\\.[\\w"])|\\bcolumns\\s*\\(`, 'i');

/** All the SQL that users have written for a task. */
export function sqlOfTask({ options, naming, metrics, checks }: Task): string[] {
  const others = checks.flatMap(otherTablesOf);
  const bindings = [naming, ...checks, ...others].flatMap(({ bind = {} }) => Object.values(bind));
  const texts = [
    ...[options, ...checks.map((check) => check.options), ...others].flatMap((one) => valuesOfType(one, 'sql')),
    ...bindings.flatMap(({ sql }) => sql ?? []),
    ...Object.values(metrics),
  ];
  return texts.map(String);
}

/** Whether a user's SQL reads columns without naming them, and so must find no others than the table's own. */
export function readsWholeRows(task: Task): boolean {
  return task.checks.some(({ kind }) => kind.readsWholeTable) || sqlOfTask(task).some((text) => ALL_COLUMNS.test(text));
}
