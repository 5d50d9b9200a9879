import { readOptionsOf, type ReadOptions } from '../../sources/files/read-options.js';
import type { SourceDefinition } from '../../sources/source.js';
import { distinctBy } from '../../support/collections.js';
import type { KnownTable, Task } from '../config.js';
import { otherTablesOf } from './dated.js';
import { sensitiveColumns } from './sensitive.js';
import { inclusionsOf, isPattern } from './table-patterns.js';

/** The options that decide where a column starts and what it is called. */
export const cutOf = ({ encoding, delimiter, headerRow, records, widths }: ReadOptions): string =>
  JSON.stringify({ encoding, delimiter, headerRow, records, widths });

export function knownTablesOf(tasks: Task[], sources: ReadonlyMap<string, SourceDefinition>): KnownTable[] {
  const all = tasks.flatMap(({ options, naming, checks, origin }) => {
    const byName = sensitiveColumns(naming.fields, []);
    const known = (place: { source?: string; table?: string; query?: string }, columns: string[]): KnownTable => {
      const { source = options.source, table, query } = place;
      const bound = columns.filter((column) => !byName.includes(column));
      const isFiles = !sources.get(source)?.type.schemes;
      return { source, isFiles, table, query, read: readOptionsOf(place), bound, origin };
    };
    const own = options.tables ? inclusionsOf(options.tables) : [options.table];
    return [
      ...own.map((table) => ({
        ...known({ ...options, table }, naming.sensitiveColumns),
        among: table && isPattern(table) ? options.tables : undefined,
      })),
      ...checks
        .flatMap(otherTablesOf)
        .map((other) => known(other, sensitiveColumns(naming.fields, [other.bind ?? {}]))),
    ];
  });
  return distinctBy(all, (known) => JSON.stringify(known));
}
