import type { Connection, FieldPacket } from 'mysql2';
import type { Column } from '../../sql/column.js';
import { nameParts, qualifiedName, type Dialect } from '../../sql/dialect.js';
import { joined, sql, statement, type Relation, type Sql, type Statement } from '../../sql/sql.js';
import { batched, collect } from '../../support/collections.js';
import { Locked } from '../faults.js';
import { BATCH_ROWS, refuseFileAccess, serverOptions, ServerSource, type ServerOptions } from '../server/server.js';
import { Session } from '../server/session.js';
import { limited } from '../server/statement.js';
import type { Row, SourceSettings, SourceType, Stored, Table, TableRequest } from '../source.js';
import { mysqlClientSql } from './client-sql.js';
import { columnOf } from './columns.js';
import { connect, drop, rowsOf, statementFault, traitsOf } from './connection.js';
import { mysqlDialect, type ServerTraits } from './dialect.js';
import { mysqlDriver } from './driver.js';
import { hasPassedOver, refuseIfWarned } from './warnings.js';
import { openMysqlWriter } from './writer.js';

const SCHEMES = ['mysql', 'mariadb'];
/** A read-only transaction stops neither. */
const FILE_ACCESS = /(?<![a-z_'])(?:(?:outfile|dumpfile)(?![\w`])|load_file(?=[`"]?\s*[(/#-]))/i;

/** Its place in the answer to SHOW FULL COLUMNS. */
const PRIVILEGES = 7;

class MysqlSource extends ServerSource {
  readonly holdsTables = this.settings.snapshot;
  readonly systemTables = /^(mysql|sys|information_schema|performance_schema)\./;
  /** A view that is locked is given as a table without an engine. */
  protected readonly listing = statement`select table_schema, table_name,
    case when table_schema = database() then 'bare' end,
    case when table_type = 'BASE TABLE' and engine is not null then 'table' end
    from information_schema.tables
    where table_schema = database() or table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema')`;
  readonly dialect: Dialect;
  private readonly session: Session<Connection>;

  constructor(url: string, settings: SourceSettings, traits: ServerTraits) {
    super(settings);
    const dialect = mysqlDialect(traits, settings.timezone);
    this.dialect = { ...dialect, client: mysqlClientSql(traits, settings.timezone, dialect) };
    this.session = new Session(mysqlDriver(url, settings, traits), settings);
  }

  override async table(request: TableRequest): Promise<Table> {
    const table = await super.table(request);
    const hasList = ({ fullType }: Column): boolean => fullType === 'enum' || fullType === 'set';
    if (!request.table || !table.columns.some(hasList)) return table;
    // An answer's own description of its columns leaves their members out.
    const declared = await this.rows(statement`show columns from ${qualifiedName(this.dialect, request.table)}`);
    const typeOf = ({ name }: Column): string | undefined =>
      declared.find(([field]) => field === name)?.[1] ?? undefined;
    const columns = table.columns.map((column) => (hasList(column) ? { ...column, fullType: typeOf(column) } : column));
    return { ...table, columns };
  }

  protected async describe(select: Statement): Promise<Column[]> {
    let fields: FieldPacket[] = [];
    await collect(this.query(select, undefined, (described) => (fields = described)));
    return fields.map(columnOf);
  }

  /** The connection takes one statement at a time, is read-only, and closes without a commit. */
  query(
    select: Statement,
    signal?: AbortSignal,
    onFields: (fields: FieldPacket[]) => void = () => undefined,
  ): AsyncIterable<Row[]> {
    refuseFileAccess(select, FILE_ACCESS);
    return this.session.run(async function* (connection) {
      const rows = connection.query(select).on('fields', onFields).stream({ highWaterMark: BATCH_ROWS });
      // The driver does not tell a stream that its connection has gone.
      const fail = (error: Error): unknown => rows.destroy(error);
      connection.on('error', fail);
      rows.once('close', () => connection.off('error', fail));
      yield* batched(rows as AsyncIterable<Row>, BATCH_ROWS);
      await refuseIfWarned(connection);
    }, signal);
  }

  close(): Promise<void> {
    return this.session.close();
  }

  /** The server warns of every table that is being made, which is no reason to lose the others. */
  protected override listed(listing: Statement): Promise<Row[]> {
    return this.inspected((connection) => rowsOf(connection, listing));
  }

  /** A view's definition names the database of each table, so no others are looked into, where a load might be in the way. */
  async derivations(names: string[], table: string): Promise<(string | null)[]> {
    const listOf = (texts: string[]): Sql => joined(texts.map(this.dialect.text));
    const schemas = listOf([...nameParts(table.toLowerCase()), ...names]);
    const isNamed = sql`table_schema not in ('mysql', 'sys') and lower(table_name) in (${listOf(names)})
      and (table_schema = database() or lower(table_schema) in (${schemas}))`;
    const select = statement`select nullif(view_definition, '') from information_schema.views
      where ${isNamed} union all select concat('select ', generation_expression, ' as \`', column_name, '\`')
      from information_schema.columns where generation_expression <> '' and ${isNamed}`;
    const rows = await this.inspected(async (connection) => {
      const found = await rowsOf(connection, select);
      if (await hasPassedOver(connection)) throw new Locked(this.settings);
      return found;
    });
    return rows.map(([definition = null]) => definition);
  }

  /** Unlike `query`, it leaves the warnings to the caller. */
  private inspected(ask: (connection: Connection) => Promise<Row[]>): Promise<Row[]> {
    return collect(
      this.session.run(async function* (connection) {
        yield await ask(connection);
      }),
    );
  }

  protected async readableColumns(table: Relation): Promise<string[]> {
    const columns = await this.rows(statement`show full columns from ${table}`);
    return columns.filter((column) => column[PRIVILEGES]?.includes('select')).map(([name]) => String(name));
  }

  /** A load may switch the checks of foreign and secondary keys off, and nothing tells that it has. */
  protected override async storedAs(table: string): Promise<Stored | undefined> {
    const [name, schema = sql`database()`] = nameParts(table).map(this.dialect.text).reverse();
    const isIt = sql`table_schema = ${schema} and table_name = ${name as Sql}`;
    const facts = await this.rows(statement`select 'engine', engine from information_schema.tables where ${isIt}
      union all select 'notNull', column_name from information_schema.columns where ${isIt} and is_nullable = 'NO'
      union all select 'key', column_name from information_schema.statistics where ${isIt} and index_name = 'PRIMARY'
      union all select 'unique', min(column_name) from information_schema.statistics where ${isIt} and non_unique = 0 group by index_name having count(*) = 1
      union all select 'referring', column_name from information_schema.key_column_usage where ${isIt} and referenced_table_name is not null`);
    const all = (kind: string): string[] => facts.flatMap(([own, value]) => (own === kind ? String(value) : []));
    // No other engine keeps to the snapshot.
    if (all('engine').join() !== 'InnoDB') return undefined;
    const declared = { unique: all('unique'), referring: all('referring') };
    return { declared, notNull: all('notNull'), keys: all('key').length ? [all('key')] : [] };
  }

  async excessRights(): Promise<string | undefined> {
    const grants = (await this.firstColumn(statement`show grants`)).map((grant) => grant?.split(' ON ')[0]).join();
    if (/\b(ALL|SUPER|FILE)\b/.test(grants)) return 'has administrative rights';
    return /\b(INSERT|UPDATE|DELETE|DROP)\b/.test(grants) ? 'can change tables' : undefined;
  }
}

export const mysql: SourceType<ServerOptions> = {
  name: 'mysql',
  summary: 'A MySQL or MariaDB database.',
  schemes: SCHEMES,
  syntax: { backslashEscapes: true, hashComments: true },
  Options: serverOptions(SCHEMES),
  async open({ url }, settings) {
    let traits: ServerTraits | undefined;
    const asking = limited<Connection>(settings, {
      connect: () => connect(url, settings),
      async *run(connection) {
        traits = await traitsOf(connection, settings);
        yield [];
      },
      explain: (error) => statementFault(error, settings),
      close: (connection) => connection.promise().end(),
      cancel: async (connection) => drop(connection),
    });
    await collect(asking);
    return new MysqlSource(url, settings, traits as ServerTraits);
  },
  openWriter: ({ url }, settings) => openMysqlWriter(url, settings),
};
