import type { Task } from '../../definitions/config.js';
import { otherTablesOf } from '../../definitions/bind/dated.js';
import { namesOf } from '../../fields/columns.js';
import { placeholdersIn, wordsIn } from '../../sql/placeholders.js';
import { ROW, type Binding } from '../../fields/bound-table.js';
import { memoized } from '../../support/collections.js';
import { valuesOfType } from '../../options/registry.js';

/** The table's alias by itself, or DuckDB's `columns(…)`. A false alarm only costs some speed. */
const ALL_COLUMNS = new RegExp(`\\b${ROW}\\b(?!"?\\.[\\w"])|\\bcolumns\\s*\\(`, 'i');

function bindingsOf({ naming, checks }: Task): Binding[] {
  return [naming, ...checks, ...checks.flatMap(otherTablesOf)].flatMap(({ bind = {} }) => Object.values(bind));
}

/** All the SQL that users have written for a task. */
export function sqlOfTask(task: Task): string[] {
  const { options, metrics, checks } = task;
  const all = [options, ...checks.map((check) => check.options), ...checks.flatMap(otherTablesOf)];
  return [
    ...all.flatMap((one) => valuesOfType(one, 'sql').map(String)),
    ...bindingsOf(task).flatMap(({ sql }) => sql ?? []),
    ...Object.values(metrics),
  ];
}

/** Whether a user's SQL reads columns without naming them, and so must find no others than the table's own. */
export const readsWholeRows = memoized(
  (task: Task): boolean =>
    task.checks.some(({ kind }) => kind.readsWholeTable) || sqlOfTask(task).some((text) => ALL_COLUMNS.test(text)),
);

/** Every name by which a task may mean a column. */
export const namesIn = memoized((task: Task): string[] => {
  const { options, naming } = task;
  const texts = sqlOfTask(task).filter((text) => text !== options.query);
  return [
    ...(naming.expected ?? []),
    ...valuesOfType(options, 'field').map(String),
    ...bindingsOf(task).flatMap(({ column, of }) => column ?? of ?? []),
    ...texts.flatMap((text) => [...wordsIn(text), ...namesOf(placeholdersIn(text))]),
  ];
});
