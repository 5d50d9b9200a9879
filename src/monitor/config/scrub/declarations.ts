import { posix } from 'node:path';
import { fieldsSaying, sensitiveColumns } from '../../../definitions/bind/sensitive.js';
import type { Config } from '../../../definitions/config.js';
import type { Binding } from '../../../fields/bound-table.js';
import { looseName, overlap } from '../../../fields/columns.js';
import { taintedNames } from '../../../fields/taint.js';
import { lastPartOf } from '../../../sql/dialect.js';
import { UNKNOWN_SYNTAX } from '../../../sql/lexer.js';
import { wordsIn } from '../../../sql/placeholders.js';
import { distinct } from '../../../support/collections.js';
import { globMatcher } from '../../../support/glob.js';

/** A column that is sensitive: in one table, through a binding, or by its name in all. */
export interface Declaration {
  column: string;
  source?: string;
  table?: string;
  /** Whether it holds for that very table or query alone, and not for others that read it. */
  isExact?: boolean;
}

export function declarationsOf({ root, knownTables }: Config): Declaration[] {
  return [
    ...distinct(fieldsSaying(true, root.fields).map(looseName)).map((column) => ({ column })),
    ...knownTables.flatMap(({ source, table, query, bound }) =>
      bound.map((column) => ({ column, source, table: table ?? query, isExact: !table })),
    ),
  ];
}

/** Declarations, and the sources of the config, by whose syntax a query is read as its runs read it. */
export interface Declared {
  declarations: Declaration[];
  sources: Config['sources'];
}

const keyOf = ({ column, source, table }: Declaration): string => JSON.stringify([column, source, table]);

export function addedTo(before: Declaration[], after: Declaration[]): Declaration[] {
  const known = new Set(before.map(keyOf));
  return after.filter((declaration) => !known.has(keyOf(declaration)));
}

interface Place {
  source?: string;
  table?: string;
  query?: string;
}

function reads({ table = '', query }: Place, declared: string): boolean {
  const name = posix.normalize(declared);
  if (!query) return name === posix.normalize(table) || globMatcher(declared)(posix.normalize(table));
  const words = wordsIn(query, UNKNOWN_SYNTAX);
  return words.has(name.toLowerCase()) || words.has(lastPartOf(name)) || query.includes(`'${name}'`);
}

/** Tells whether a field of one table or query, under these bindings, is read from any of the declared columns. */
export function testFor(
  { declarations, sources }: Declared,
  on: Place,
  bind: Record<string, Binding>,
): (field: string) => boolean {
  const isHere = ({ source, table, isExact }: Declaration): boolean =>
    table === undefined || (source === on.source && (isExact ? table === (on.table ?? on.query) : reads(on, table)));
  const declared = declarations.filter(isHere).map(({ column }) => column);
  const { syntax } = sources.get(String(on.source))?.type ?? { syntax: UNKNOWN_SYNTAX };
  const columns = on.query ? taintedNames(on.query, declared, syntax) : declared;
  return (field) =>
    sensitiveColumns({ [field]: { sensitive: true } }, [bind]).some((name) =>
      columns.some((column) => overlap(name, column)),
    );
}
