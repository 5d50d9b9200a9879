import { nameParts } from '../../sql/dialect.js';
import { possibleTablesIn } from '../../sql/tables-read.js';
import { distinct } from '../../support/collections.js';
import type { Opened } from './same-table.js';

/**
 * The SQL behind a table's views and generated columns, and every name that may be a table below it. Names go without
 * their schemas, which errs toward too many.
 */
export async function lineageOf({
  source,
  request,
}: Pick<Opened, 'source' | 'request'>): Promise<{ definitions: (string | null)[]; tables: string[] }> {
  const { table = '', query } = request;
  const wordsOf = (sql: string | null): string[] => possibleTablesIn(sql ?? '', source.dialect.syntax);
  const definitions: (string | null)[] = [];
  const tables: string[] = [];
  for (let names = query ? wordsOf(query) : nameParts(table.toLowerCase()).slice(-1); names.length;) {
    tables.push(...names);
    const found = (await source.derivations?.(names, table)) ?? [];
    definitions.push(...found);
    names = distinct(found.flatMap(wordsOf)).filter((word) => !tables.includes(word));
  }
  return { definitions, tables };
}
