import { nameParts } from '../../sql/dialect.js';
import { possibleTablesIn } from '../../sql/tables-read.js';
import type { Opened } from './same-table.js';

/** Names go without their schemas, which errs toward too many. */
interface Lineage {
  /** The SQL behind its views and generated columns. */
  definitions: (string | null)[];
  /** Every name in those, or in the query, that may be a table's. */
  below: string[];
}

export async function lineageOf({ source, request }: Pick<Opened, 'source' | 'request'>): Promise<Lineage> {
  const { table = '', query } = request;
  const namesIn = (sql?: string | null): string[] => possibleTablesIn(sql ?? '', source.dialect.syntax);
  const definitions: (string | null)[] = [];
  const below = new Set(namesIn(query));
  const asked: string[] = [];
  for (let names = query ? [...below] : nameParts(table.toLowerCase()).slice(-1); names.length;) {
    asked.push(...names);
    const found = (await source.derivations?.(names, table, asked)) ?? [];
    definitions.push(...found);
    for (const name of found.flatMap(namesIn)) below.add(name);
    names = [...below].filter((name) => !asked.includes(name));
  }
  return { definitions, below: [...below] };
}
