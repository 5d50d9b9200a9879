import { judgedFields } from '../../definitions/bind/check-fields.js';
import type { Check, Task } from '../../definitions/config.js';
import { originOf } from '../../fields/bindings.js';
import { looseName, overlap } from '../../fields/columns.js';
import type { CatalogueEntry } from '../../monitor/tasks/entities.js';
import { placeholdersIn, wordsIn } from '../../sql/placeholders.js';
import { groupBy } from '../../support/collections.js';
import { valuesOfType } from '../../options/registry.js';

export interface TableCoverage {
  /** The first that reads the table. */
  task: Task;
  /** Undefined until a run has opened it. */
  columns?: string[];
  unwatched: string[];
}

/** The columns that a task's rules judge or that its window goes by, in loose spelling. */
function columnsReadBy(task: Task): string[] {
  const { checks, options } = task;
  const ofField = (field: string, bind: Check['bind'] = {}): string[] => {
    const { column = field, sql } = originOf(field, { ...options.bind, ...bind });
    return sql ? namedIn(sql, bind) : [column];
  };
  const namedIn = (sql: string, bind: Check['bind']): string[] => [
    ...wordsIn(sql),
    ...placeholdersIn(sql).map(({ name }) => originOf(name, { ...options.bind, ...bind }).column ?? name),
  ];
  const ofChecks = checks.flatMap((check) => [
    ...judgedFields(check, task).flatMap((field) => ofField(field, check.bind)),
    ...valuesOfType(check.options, 'sql')
      .filter((sql) => sql !== check.options.where)
      .flatMap((sql) => namedIn(String(sql), check.bind)),
  ]);
  return [...ofChecks, ...(options.window ? ofField(options.window.field) : [])].map(looseName);
}

/** Without `fields`, these compare every column. */
const readsAll = ({ checks }: Task): boolean =>
  checks.some(
    ({ kind, options }) => ['reconcile', 'unchanged'].includes(kind.name) && !valuesOfType(options, 'field').length,
  );

/** Each table that has a task, with the columns that no rule of any of its tasks reads. */
export function coverageOfTables(tasks: Task[], catalogue: CatalogueEntry[]): TableCoverage[] {
  const placeOf = (source: string, table?: string): string => JSON.stringify([source, table]);
  const known = new Map(catalogue.map(({ source, name, columns }) => [placeOf(source, name), columns ?? undefined]));
  const onTables = tasks.filter(({ options }) => options.table);
  return [...groupBy(onTables, ({ options }) => placeOf(options.source, options.table))].map(([place, same]) => {
    const [columns, read] = [known.get(place), new Set(same.flatMap(columnsReadBy))];
    const isRead = (column: string): boolean => [...read].some((name) => overlap(name, looseName(column)));
    return {
      task: same[0],
      columns,
      unwatched: same.some(readsAll) ? [] : (columns ?? []).filter((column) => !isRead(column)),
    };
  });
}
