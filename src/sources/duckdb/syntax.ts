import { createHash } from 'node:crypto';
import { isRecord } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';

/** What a statement reads. */
export interface Reads {
  /** Table names as they are written, less those that the statement defines itself. */
  tables: readonly string[];
  /** The paths that it gives to functions such as `read_csv`. */
  paths: readonly string[];
}

// Some other table functions write files, or run SQL that they are given as text.
const HARMLESS = /^(range|generate_series|unnest|repeat|json_each|json_tree)$/;
const READERS = /^(read_(csv|json|ndjson)(_auto)?|read_parquet|parquet_scan)$/;

interface Node {
  type?: unknown;
  table_name?: string;
  schema_name?: string;
  function?: { function_name: string; arguments: unknown[] };
  class?: string;
  function_name?: string;
  literal?: { text: string };
  cte_map?: { map?: { key: string; value: unknown }[] };
  /** Of a recursive common table, which `right` may read. */
  cte_name?: string;
  right?: unknown;
}

const MOST_REMEMBERED = 10_000;
/** By digest, since a statement may be long and may quote users' data. The last used is last. */
const remembered = new Map<string, Reads>();

/** What a statement reads follows from its text alone, and a task sends much the same ones in every run. */
export async function rememberedReads(select: string, serialize: () => Promise<string>): Promise<Reads> {
  const digest = createHash('sha256').update(select).digest('base64');
  const reads = remembered.get(digest) ?? readsOf(await serialize());
  remembered.delete(digest);
  remembered.set(digest, reads);
  if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value as string);
  return reads;
}

/** Takes the output of `json_serialize_sql`, and throws unless it is one SELECT that only reads. */
function readsOf(serialized: string): Reads {
  const tree = JSON.parse(serialized) as { error_type?: string; error_message?: string; statements?: unknown[] };
  if (tree.error_type === 'parser') throw new UserError(`The SQL is not valid: ${tree.error_message?.split('\n')[0]}.`);
  const nodes = nodesOf(tree.statements);
  const changesData = nodes.some(
    ({ type }) => typeof type === 'string' && /^(INSERT|UPDATE|DELETE|MERGE|COPY|STATEMENT).*_NODE$/.test(type),
  );
  if (tree.statements?.length !== 1 || changesData) throw new UserError('Only a single SELECT statement is allowed.');
  // It would be given the parameter of the statement that this one is run through.
  if (nodes.some((node) => node.class === 'PARAMETER'))
    throw new UserError('The SQL may not have parameters, such as $1 or ?.');

  const reads = { tables: tablesIn(tree.statements), paths: new Array<string>() };
  for (const { type, table_name: table = '', schema_name: schema, function: call } of nodes) {
    if (type === 'BASE_TABLE' && schema) throw new UserError(`Put the whole name in quotes: "${schema}.${table}".`);
    if (type !== 'TABLE_FUNCTION' || !call || HARMLESS.test(call.function_name)) continue;
    const argument = nodesOf(call.arguments[0]);
    const isConstant = argument.every(
      (node) => !node.class || node.class === 'CONSTANT' || node.function_name === 'list_value',
    );
    if (!READERS.test(call.function_name) || !isConstant)
      throw new UserError(
        `Checks may only read data files by name, so their SQL may not use ${call.function_name} this way.`,
      );
    reads.paths.push(...argument.flatMap(({ literal }) => literal?.text ?? []));
  }
  return reads;
}

/** `own` are the common tables in sight. In `with a as (select * from a)`, the second is a real table. */
function tablesIn(value: unknown, own: string[] = []): string[] {
  if (typeof value !== 'object' || !value) return [];
  const { cte_map: common, right, ...rest } = value as Node;
  const { type, table_name: table = '', cte_name: name = '' } = rest;
  if (type === 'BASE_TABLE' && !own.includes(table.toLowerCase())) return [table];
  const definitions = common?.map ?? [];
  const inSight = [...own, ...definitions.map(({ key }) => key.toLowerCase())];
  return [
    ...definitions.flatMap((one, index) => tablesIn(one.value, inSight.slice(0, own.length + index))),
    ...Object.values(rest).flatMap((inner) => tablesIn(inner, inSight)),
    ...tablesIn(right, type === 'RECURSIVE_CTE_NODE' ? [...inSight, name.toLowerCase()] : inSight),
  ];
}

function nodesOf(value: unknown, found: Node[] = []): Node[] {
  if (isRecord(value)) found.push(value);
  if (typeof value === 'object' && value) for (const inner of Object.values(value)) nodesOf(inner, found);
  return found;
}
