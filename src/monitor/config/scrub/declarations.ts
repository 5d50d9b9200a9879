import { posix } from 'node:path';
import { fieldsSaying, sensitiveColumns } from '../../../definitions/bind/sensitive.js';
import type { Config } from '../../../definitions/config.js';
import type { Binding } from '../../../fields/bound-table.js';
import { looseName, overlap } from '../../../fields/columns.js';
import { distinct } from '../../../support/collections.js';
import { globMatcher } from '../../../support/glob.js';

/** A column that is sensitive: in one table, through a binding, or by its name in all. */
export interface Declaration {
  column: string;
  source?: string;
  table?: string;
}

export function declarationsOf({ root, knownTables }: Config): Declaration[] {
  return [
    ...distinct(fieldsSaying(true, root.fields).map(looseName)).map((column) => ({ column })),
    ...knownTables.flatMap(({ source, table, query, bound }) =>
      bound.map((column) => ({ column, source, table: table ?? query })),
    ),
  ];
}

const keyOf = ({ column, source, table }: Declaration): string => JSON.stringify([column, source, table]);

export function addedTo(before: Declaration[], after: Declaration[]): Declaration[] {
  const known = new Set(before.map(keyOf));
  return after.filter((declaration) => !known.has(keyOf(declaration)));
}

/** Tells whether a field of one table, under these bindings, is read from any of the declared columns. */
export function testFor(
  declarations: Declaration[],
  on: { source?: string; table?: string; query?: string },
  bind: Record<string, Binding>,
): (field: string) => boolean {
  const own = posix.normalize(on.table ?? on.query ?? '');
  const isOwn = (table: string): boolean => posix.normalize(table) === own || (!on.query && globMatcher(table)(own));
  const isHere = ({ source, table }: Declaration): boolean =>
    table === undefined || (source === on.source && isOwn(table));
  const declared = declarations.filter(isHere);
  return (field) =>
    sensitiveColumns({ [field]: { sensitive: true } }, [bind]).some((name) =>
      declared.some(({ column }) => overlap(name, column)),
    );
}
