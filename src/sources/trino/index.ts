import type { Column } from '../../sql/column.js';
import { doubleQuoted, nameParts, singleQuoted, type Dialect } from '../../sql/dialect.js';
import { joined, sql, statement, type Relation, type Sql, type Statement } from '../../sql/sql.js';
import { chunks, collect, inTurn } from '../../support/collections.js';
import { attempt, UserError } from '../../support/errors.js';
import { Denied, networkFault } from '../faults.js';
import {
  listedBy,
  plainNames,
  refuseFileAccess,
  serverOptions,
  serverTable,
  type ServerOptions,
  type ServerSource,
} from '../server/server.js';
import { limited } from '../server/statement.js';
import type { ListedTable, Row, SourceSettings, SourceType, Table, TableRequest } from '../source.js';
import type { TrinoStatement } from './client.js';
import { cellOf, columnOf } from './columns.js';
import { trinoDialect } from './dialect.js';

const SCHEMES = ['trino'];
/** Such a function hands its text to the database behind the catalog, which might write. */
const PASS_THROUGH = /system"?\s*\.\s*"?(?:query|raw_query|procedure|execute)\b/i;

function informationSchemaOf(table: string): Sql {
  const catalog = nameParts(table.toLowerCase()).at(-3);
  return catalog ? sql`${doubleQuoted(catalog)}.information_schema` : sql`information_schema`;
}

class TrinoSource implements ServerSource {
  readonly systemTables = /^system\.|(^|\.)(information_schema|pg_catalog)\.|\$[a-z_]+$/;
  readonly dialect: Dialect;

  constructor(
    private readonly statement: () => TrinoStatement,
    readonly settings: SourceSettings,
  ) {
    this.dialect = trinoDialect(settings.timezone);
  }

  async table(request: TableRequest): Promise<Table> {
    const table = await serverTable(this, request);
    const notNull = request.table ? await this.notNullColumns(request.table) : [];
    return {
      ...table,
      columns: table.columns.map((column) => ({ ...column, notNull: notNull.includes(column.name) })),
    };
  }

  /** An answer's own description of its columns does not say. */
  private async notNullColumns(table: string): Promise<(string | null)[]> {
    const [name = '', schema] = nameParts(table.toLowerCase()).reverse();
    const names = this.query(statement`select column_name from ${informationSchemaOf(table)}.columns
      where table_schema = ${schema ? singleQuoted(schema) : sql`current_schema`} and table_name = ${singleQuoted(name)} and is_nullable = 'NO'`);
    return (await collect(names)).flat();
  }

  async derivations(names: string[], table: string): Promise<(string | null)[]> {
    const found = this.query(statement`select view_definition from ${informationSchemaOf(table)}.views
      where table_name in (${joined(names.map(this.dialect.text))})`);
    return (await collect(found)).flat();
  }

  /** Trino may list a column that it would refuse, so the columns are tried, by halves. */
  async readableColumns(table: Relation): Promise<string[]> {
    const readable = async (names: string[]): Promise<string[]> => {
      const tried = await attempt(() =>
        this.columns(statement`select ${joined(names.map(doubleQuoted))} from ${table}`),
      );
      if (tried.ok) return names;
      if (!(tried.error instanceof Denied)) throw tried.error;
      return names.length > 1 ? (await inTurn([...chunks(names, Math.ceil(names.length / 2))], readable)).flat() : [];
    };
    return readable((await collect(this.query(statement`show columns from ${table}`))).map(([name]) => name ?? ''));
  }

  async columns(select: Statement): Promise<Column[]> {
    let described: Column[] = [];
    await collect(this.query(statement`select * from (${select}) _c limit 0`, (columns) => (described = columns)));
    return described;
  }

  /** Trino takes one statement at a time, and a SELECT cannot hold one that writes. */
  query(select: Statement, onColumns?: (columns: Column[]) => void): AsyncIterable<Row[]> {
    refuseFileAccess(select, PASS_THROUGH);
    return limited<TrinoStatement>(this.settings, {
      connect: async () => this.statement(),
      async *run(statement) {
        for await (const { columns, data } of statement.answers(select)) {
          if (columns) onColumns?.(columns.map(({ name, type }) => columnOf(name, type)));
          if (data) yield data.map((row) => row.map((value, index) => cellOf(value, columns?.[index]?.type ?? '')));
        }
      },
      explain: (error) => (error instanceof UserError ? error : networkFault(this.settings, error)),
      close: (statement) => statement.cancel(),
      cancel: (statement) => statement.cancel(),
    });
  }

  async tableNames(): Promise<string[]> {
    return plainNames(await this.listTables());
  }

  listTables(): Promise<ListedTable[]> {
    const qualified = sql`table_schema || '.' || table_name`;
    return listedBy(
      this,
      statement`select ${qualified}, if(table_schema = current_schema, table_name, ${qualified})
      from information_schema.tables where table_schema <> 'information_schema'`,
    );
  }
}

export const trino: SourceType<ServerOptions> = {
  name: 'trino',
  summary: 'A Trino cluster, and through it Iceberg, Hive, Delta and the rest.',
  schemes: SCHEMES,
  Options: serverOptions(SCHEMES),
  async open({ url }, settings) {
    const { TrinoStatement } = await import('./client.js');
    const source = new TrinoSource(() => new TrinoStatement(url, settings), settings);
    await collect(source.query(statement`select 1`));
    return source;
  },
};
