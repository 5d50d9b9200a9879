import type { Client } from 'pg';
import { Flag } from '../../options/decorators.js';
import type { Column } from '../../sql/column.js';
import { qualifiedName, singleQuoted } from '../../sql/dialect.js';
import { joined, sql, statement, type Relation, type Statement } from '../../sql/sql.js';
import { collect } from '../../support/collections.js';
import { BATCH_ROWS, refuseFileAccess, serverOptions, ServerSource } from '../server/server.js';
import { Session, type Work } from '../server/session.js';
import type { Row, SourceSettings, SourceType, Stored } from '../source.js';
import { postgresClientSql } from './client-sql.js';
import { columnsOf } from './columns.js';
import { TEXT_VALUES } from './connection.js';
import { constraintsOf } from './constraints.js';
import { postgresDialect } from './dialect.js';
import { postgresDriver, type SessionFacts } from './driver.js';
import { openPostgresWriter } from './writer.js';

const SCHEMES = ['postgres', 'postgresql'];
const USER_TABLES = sql`pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'v', 'm', 'p', 'f') and not c.relispartition and n.nspname !~ '^(pg_|information_schema$)'`;

/** Functions whose effects a rollback does not undo, and the ways to call one without naming it. */
const OUTSIDE_TABLES =
  /\b(?:pg_(?:read|ls|stat_file|stat_reset|file|terminate|cancel|reload|rotate|create|drop|promote|logical|replication|switch|backup)\w*|lo_(?:im|ex)port|dblink\w*|set_config|setval|nextval|query_to_xml\w*|ts_stat|ts_rewrite)(?="?\s*(?:\(|\/\*|--))|\bU&"/i;

class PostgresOptions extends serverOptions(SCHEMES) {
  @Flag('Whether the account is meant to see only the rows that row-level security shows it.') rowSecurity = false;
}

class PostgresSource extends ServerSource {
  readonly dialect = {
    ...postgresDialect,
    client: postgresClientSql(this.settings.timezone, () => this.facts.searchPath),
  };
  readonly holdsTables = this.settings.snapshot;
  readonly systemTables = /^pg_|(^|\.)(pg_\w+|information_schema)\./;
  protected readonly listing = statement`select n.nspname, c.relname,
    case when pg_table_is_visible(c.oid) then 'bare' else 'qualified' end, case when c.relkind in ('r', 'p') then 'table' end
    from ${USER_TABLES} and has_any_column_privilege(c.oid, 'select')`;
  private facts: SessionFacts = { hasOwnCollations: true, searchPath: '' };
  private readonly session: Session<Client>;

  constructor(options: PostgresOptions, settings: SourceSettings) {
    super(settings);
    const driver = postgresDriver(options, settings, (facts) => (this.facts = facts));
    this.session = new Session(driver, settings);
  }

  protected async describe(select: Statement): Promise<Column[]> {
    let columns: Column[] = [];
    await collect(
      this.readOnly(select, async function* (client) {
        columns = await columnsOf((await client.query(singleStatement(select))).fields, client);
        yield [];
      }),
    );
    const isPlainText = ({ nativeType }: Column): boolean => nativeType === 'text' || nativeType === 'varchar';
    return columns.map((column) => ({
      ...column,
      comparesExactly: isPlainText(column) && !this.facts.hasOwnCollations,
    }));
  }

  query(select: Statement, signal?: AbortSignal): AsyncIterable<Row[]> {
    return this.readOnly(select, (client) => streamRows(client, select), signal);
  }

  /** READ ONLY alone can be undone from inside. So `run` sends a single statement, and nothing is ever committed. */
  private readOnly(select: Statement, run: Work<Client>, signal?: AbortSignal): AsyncIterable<Row[]> {
    refuseFileAccess(select, OUTSIDE_TABLES);
    return this.session.run(run, signal);
  }

  close(): Promise<void> {
    return this.session.close();
  }

  async derivations(names: string[]): Promise<(string | null)[]> {
    // In names, the server knows the small letters of ASCII alone.
    const foreign = names.some((name) => /[^ -~]/.test(name))
      ? await this.firstColumn(statement`select distinct relname from pg_class where relname::text ~ '[^ -~]'`)
      : [];
    const spelled = foreign.map(String).filter((name) => names.includes(name.toLowerCase()));
    // The cast cuts a long name as a statement would.
    const list = joined([...names, ...spelled].map((name) => sql`lower(cast(${this.dialect.text(name)} as name))`));
    return this.firstColumn(statement`select pg_get_viewdef(oid) from pg_class
      where relkind in ('v', 'm') and oid >= 16384 and lower(relname) in (${list})
      union all select format('select %s as %I', pg_get_expr(adbin, adrelid), attname)
      from pg_class c join pg_attribute on attrelid = c.oid join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
      where attgenerated <> '' and lower(relname) in (${list})`);
  }

  protected async readableColumns(table: Relation): Promise<string[]> {
    const names = statement`select attname from pg_attribute where attrelid = ${singleQuoted(table)}::regclass
      and attnum > 0 and not attisdropped and has_column_privilege(attrelid, attnum, 'select') order by attnum`;
    return (await this.firstColumn(names)).map(String);
  }

  protected override async storedAs(table: string): Promise<Stored | undefined> {
    const [facts] = await this.firstColumn(constraintsOf(qualifiedName(this.dialect, table)));
    return facts ? (JSON.parse(facts) as Stored) : undefined;
  }

  async excessRights(): Promise<string | undefined> {
    const [[isSuperuser, canWrite] = []] = await this.rows(statement`select current_setting('is_superuser') = 'on',
      exists (select from ${USER_TABLES} and has_table_privilege(c.oid, 'insert, update, delete, truncate'))`);
    return isSuperuser === 'true' ? 'is a superuser' : canWrite === 'true' ? 'can change tables' : undefined;
  }
}

/** The extended protocol takes one statement only. */
const singleStatement = (text: string): { text: string } =>
  ({ text, rowMode: 'array', queryMode: 'extended', types: TEXT_VALUES }) as { text: string };

/** A cursor would cost the query its parallel plan, so rows are held back by pausing the socket. */
async function* streamRows(client: Client, text: string): AsyncIterable<Row[]> {
  const { default: pg } = await import('pg');
  const socket = client.connection.stream;
  const query = new pg.Query(singleStatement(text));
  let rows: Row[] = [];
  let ending: { error?: Error } | undefined;
  let wake = (): void => undefined;
  query.on('row', (row: Row) => {
    if (rows.push(row) < BATCH_ROWS) return;
    socket.pause();
    wake();
  });
  query.on('error', (error) => ((ending = { error }), wake()));
  query.on('end', () => ((ending = {}), wake()));
  client.query(query);
  while (!ending || rows.length) {
    if (!ending && rows.length < BATCH_ROWS) await new Promise<void>((resolve) => (wake = resolve));
    const batch = rows;
    rows = [];
    socket.resume();
    if (batch.length) yield batch;
  }
  if (ending.error) throw ending.error;
}

export const postgres: SourceType<PostgresOptions> = {
  name: 'postgres',
  summary: 'A PostgreSQL database.',
  schemes: SCHEMES,
  Options: PostgresOptions,
  open: async (options, settings) => new PostgresSource(options, settings),
  openWriter: ({ url }, settings) => openPostgresWriter(url, settings),
};
