import { doubleQuoted } from '../../../sql/dialect.js';
import { isNotNull, when } from '../../../sql/predicate.js';
import { joined, sql, statement, type Sql } from '../../../sql/sql.js';
import { collect } from '../../../support/collections.js';
import { UserError } from '../../../support/errors.js';
import type { Scratch } from '../../duckdb/scratch.js';
import { TimedOut } from '../../faults.js';
import type { Row } from '../../source.js';
import { pathLiteral, type FileFormat } from './format.js';
import { unpacked } from './text.js';

/** An element of a Parquet file's own schema. */
interface SchemaNode {
  name: string;
  isInt96: boolean;
  repetition: string;
  children: SchemaNode[];
}

/** Read where it lies. */
export const parquet: FileFormat = {
  async read(file, _, scratch) {
    const path = pathLiteral(await unpacked(file, scratch.pathFor(scratch.newTableName())));
    const { children: nodes } = await schemaOf(path, scratch).catch((error: unknown) => {
      throw error instanceof UserError && !(error instanceof TimedOut)
        ? new UserError(`${file.name} is cut short, or is not a Parquet file.`)
        : error;
    });
    const from = scratch.newTableName();
    const instants = nodes
      .filter(holdsInt96)
      .map((node) => sql`${asInstants(doubleQuoted(node.name), node)} as ${doubleQuoted(node.name)}`);
    const replaced = instants.length ? sql`replace (${joined(instants)})` : sql``;
    await scratch.execute(
      statement`create view ${from} as select * ${replaced} from read_parquet(${path}, hive_partitioning = false)`,
    );
    const columns = await scratch.columns(statement`select * from ${from}`);
    return { from, columns: columns.map((column) => ({ ...column, sql: doubleQuoted(column.name) })) };
  },
};

async function schemaOf(path: Sql, scratch: Scratch): Promise<SchemaNode> {
  const table = scratch.newTableName();
  await scratch.execute(
    statement`create table ${table} as select name, type, repetition_type, num_children from parquet_schema(${path})`,
  );
  return treeOf(await collect(scratch.query(statement`select * from ${table}`)));
}

/** The file lists its elements depth first, each with its number of children. */
function treeOf(elements: Row[]): SchemaNode {
  const [name, type, repetition, count] = elements.shift() ?? [];
  const children = Array.from({ length: Number(count) }, () => treeOf(elements));
  return { name: name ?? '', isInt96: type === 'INT96', repetition: repetition ?? '', children };
}

const holdsInt96 = ({ isInt96, children }: SchemaNode): boolean => isInt96 || children.some(holdsInt96);

/** Spark and Hive write an instant as INT96, in UTC. DuckDB reads it as a time on a clock of no zone. */
function asInstants(value: Sql, node: SchemaNode): Sql {
  if (!holdsInt96(node)) return value;
  if (node.isInt96) return sql`make_timestamptz(epoch_us(${value}))`;
  const [repeated] = node.children;
  if (node.children.length === 1 && repeated?.repetition === 'REPEATED') {
    if (repeated.name === 'key_value' || repeated.name === 'map')
      return sql`map_from_entries(list_transform(map_entries(${value}), lambda entry: ${asInstants(sql`entry`, repeated)}))`;
    const element = repeated.children.length === 1 ? (repeated.children[0] as SchemaNode) : repeated;
    return sql`list_transform(${value}, lambda item: ${asInstants(sql`item`, element)})`;
  }
  const members = node.children.map((child) => {
    const name = doubleQuoted(child.name);
    return sql`${name} := ${asInstants(sql`(${value}).${name}`, child)}`;
  });
  return when(isNotNull(value), sql`struct_pack(${joined(members)})`);
}
