import { originOf } from '../../fields/bindings.js';
import { looseName, mayBeCell } from '../../fields/columns.js';
import { distinct } from '../../support/collections.js';
import { fieldsOfCheck } from '../bind/check-fields.js';
import type { Check, Task } from '../config.js';

interface UnknownColumn {
  column: string;
  table: string;
  columns: string[];
}

/** The columns that tasks read and that their tables were not seen to have. `columnsOf` is undefined for a table never opened. */
export function unknownColumns(
  tasks: Iterable<Task>,
  columnsOf: (source: string, table: string) => string[] | undefined,
): UnknownColumn[] {
  return [...tasks].flatMap((task) => {
    const { source, table, key, window, segments, bind } = task.options;
    const columns = table && columnsOf(source, table);
    if (!table || !columns) return [];
    const known = new Set(columns.map(looseName));
    const behind = (fields: string[], bindings: Check['bind']): string[] =>
      fields.flatMap((field) => originOf(field, bindings).column ?? []);
    const read = [
      ...behind([...key, ...segments, ...(window ? [window.field] : [])], bind),
      ...task.checks.flatMap((check) => behind(fieldsOfCheck(check, task), { ...bind, ...check.bind })),
    ];
    // A member of a struct, the run's date, and a name that may be a cell are never listed.
    const mayExist = (column: string): boolean =>
      known.has(looseName(column)) ||
      known.has(looseName(column.replace(/\..*/s, ''))) ||
      column === 'date' ||
      mayBeCell(column);
    return distinct(read)
      .filter((column) => !mayExist(column))
      .map((column) => ({ column, table, columns }));
  });
}
