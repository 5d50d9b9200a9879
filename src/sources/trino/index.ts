import type { Column } from '../../sql/column.js';
import { doubleQuoted, nameParts, singleQuoted, type Dialect } from '../../sql/dialect.js';
import { joined, sql, statement, type Relation, type Sql, type Statement } from '../../sql/sql.js';
import { chunks, collect, inTurn } from '../../support/collections.js';
import { attempt, UserError } from '../../support/errors.js';
import { Denied, networkFault } from '../faults.js';
import { refuseFileAccess, serverOptions, ServerSource, type ServerOptions } from '../server/server.js';
import { limited } from '../server/statement.js';
import {
  withSignal,
  type Row,
  type SourceSettings,
  type SourceType,
  type Table,
  type TableRequest,
} from '../source.js';
import { trinoClientSql } from './client-sql.js';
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

class TrinoSource extends ServerSource {
  readonly systemTables = /^system\.|(^|\.)(information_schema|pg_catalog)\.|\$[a-z_]+$/;
  protected readonly listing = statement`select table_schema, table_name,
    if(table_schema = current_schema, 'bare', 'qualified'), null
    from information_schema.tables where table_schema <> 'information_schema'`;
  readonly dialect: Dialect;

  constructor(
    private readonly newStatement: () => TrinoStatement,
    settings: SourceSettings,
  ) {
    super(settings);
    const dialect = trinoDialect(settings.timezone);
    this.dialect = { ...dialect, client: trinoClientSql(settings.timezone, dialect.isBlank) };
  }

  override async table(request: TableRequest): Promise<Table> {
    const table = await super.table(request);
    const notNull = request.table ? await this.notNullColumns(request.table) : [];
    const columns = table.columns.map((column) => ({ ...column, notNull: notNull.includes(column.name) }));
    return { ...table, columns };
  }

  /** An answer's own description of its columns does not say. */
  private notNullColumns(table: string): Promise<Row> {
    const [name = '', schema] = nameParts(table.toLowerCase()).reverse();
    return this.firstColumn(statement`select column_name from ${informationSchemaOf(table)}.columns
      where table_schema = ${schema ? singleQuoted(schema) : sql`current_schema`} and table_name = ${singleQuoted(name)} and is_nullable = 'NO'`);
  }

  derivations(names: string[], table: string): Promise<(string | null)[]> {
    return this.firstColumn(statement`select view_definition from ${informationSchemaOf(table)}.views
      where table_name in (${joined(names.map(this.dialect.text))})`);
  }

  /** Trino may list a column that it would refuse, so the columns are tried, by halves. */
  protected async readableColumns(table: Relation): Promise<string[]> {
    const readable = async (names: string[]): Promise<string[]> => {
      const select = statement`select ${joined(names.map(doubleQuoted))} from ${table}`;
      const tried = await attempt(() => this.columns(select));
      if (tried.ok) return names;
      if (!(tried.error instanceof Denied)) throw tried.error;
      return names.length > 1 ? (await inTurn([...chunks(names, Math.ceil(names.length / 2))], readable)).flat() : [];
    };
    return readable((await this.firstColumn(statement`show columns from ${table}`)).map(String));
  }

  protected async describe(select: Statement): Promise<Column[]> {
    let described: Column[] = [];
    await collect(this.query(select, undefined, (columns) => (described = columns)));
    return described;
  }

  /** Trino takes one statement at a time, and a SELECT cannot hold one that writes. */
  query(select: Statement, signal?: AbortSignal, onColumns?: (columns: Column[]) => void): AsyncIterable<Row[]> {
    refuseFileAccess(select, PASS_THROUGH);
    return limited<TrinoStatement>(withSignal(this.settings, signal), {
      connect: async () => this.newStatement(),
      async *run(running) {
        for await (const { columns, data } of running.answers(select)) {
          if (columns) onColumns?.(columns.map(({ name, type }) => columnOf(name, type)));
          if (data) yield data.map((row) => row.map((value, index) => cellOf(value, columns?.[index]?.type)));
        }
      },
      explain: (error) => (error instanceof UserError ? error : networkFault(this.settings, error)),
      close: (running) => running.cancel(),
      cancel: (running) => running.cancel(),
    });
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
