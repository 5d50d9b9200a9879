import { lastPartOf } from '../../sql/dialect.js';
import { possibleTablesIn } from '../../sql/tables-read.js';
import { distinct } from '../../support/collections.js';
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
  const inQuery = namesIn(query);
  // All are asked for anew in each round, since a new one may be the schema of an old one.
  for (let names = query ? inQuery : [lastPartOf(table)]; ;) {
    const definitions = names.length ? ((await source.derivations?.(names, table)) ?? []) : [];
    const below = distinct([...inQuery, ...definitions.flatMap(namesIn)]);
    const all = distinct([...names, ...below]);
    if (all.length === names.length) return { definitions, below };
    names = all;
  }
}
