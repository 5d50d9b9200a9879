import type { Client, FieldDef } from 'pg';
import { collect } from '../../support/collections.js';
import { TimedOut } from '../faults.js';
import { BATCH_ROWS, serverOptions, serverTable, type ServerOptions } from '../server.js';
import { takeSlot } from '../slots.js';
import type { Column, Row, Source, SourceSettings, SourceType, Table, TableRequest } from '../source.js';
import { columnOf } from './columns.js';
import { connect, localSettings, statementFault, TEXT_VALUES } from './connection.js';
import { postgresDialect } from './dialect.js';
import { openPostgresWriter } from './writer.js';

const SCHEMES = ['postgres', 'postgresql'];
const USER_TABLES = `pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'v', 'm', 'p', 'f') and not c.relispartition and n.nspname !~ '^(pg_|information_schema$)'`;

// Objects that came with the server have an OID below 16384, and none of its collations ignores case.
const SESSION_FACTS =
  'select pg_backend_pid() as backend, exists (select from pg_collation where oid >= 16384) as collations';

class PostgresSource implements Source {
  readonly dialect = postgresDialect;
  private hasOwnCollations = true;

  constructor(
    private readonly url: string,
    readonly settings: SourceSettings,
  ) {}

  table(request: TableRequest): Promise<Table> {
    return serverTable(this, request);
  }

  async columns(select: string): Promise<Column[]> {
    let fields: FieldDef[] = [];
    await collect(this.query(`select * from (${select}) _c limit 0`, (described) => (fields = described)));
    const isPlainText = ({ nativeType }: Column): boolean => nativeType === 'text' || nativeType === 'varchar';
    return fields
      .map(columnOf)
      .map((column) => ({ ...column, comparesExactly: isPlainText(column) && !this.hasOwnCollations }));
  }

  /**
   * READ ONLY alone can be undone from inside. So the statement goes through the extended protocol, which takes one
   * statement only, and its connection closes without a commit.
   */
  async *query(select: string, onFields?: (fields: FieldDef[]) => void): AsyncIterable<Row[]> {
    const release = await takeSlot(this.settings);
    let client: Client | undefined;
    let backend: string | undefined;
    let isRunning = false;
    // The server enforces the limit too, unless the statement has found a way to lift it or the network hangs.
    const overdue = AbortSignal.timeout(Math.min(this.settings.timeout + 2000, 2 ** 31 - 1));
    const stop = AbortSignal.any([this.settings.signal, overdue]);
    const hangUp = (): void => void client?.connection.stream.destroy();
    try {
      stop.throwIfAborted();
      client = await connect(this.url, this.settings);
      stop.addEventListener('abort', hangUp);
      stop.throwIfAborted();
      const setUp = `begin read only; ${localSettings(this.settings)}; ${SESSION_FACTS}`;
      const facts = ((await client.query(setUp)) as unknown as { rows: Record<string, string>[] }[]).at(-1)?.rows[0];
      backend = facts?.backend;
      this.hasOwnCollations = facts?.collations !== 'false';
      isRunning = true;
      yield* streamRows(client, select, onFields);
      isRunning = false;
    } catch (error) {
      isRunning &&= stop.aborted;
      this.settings.signal.throwIfAborted();
      throw overdue.aborted ? new TimedOut(this.settings) : statementFault(error, this.settings);
    } finally {
      stop.removeEventListener('abort', hangUp);
      if (isRunning) hangUp();
      await client?.end();
      if (isRunning && backend) await this.cancel(backend);
      release();
    }
  }

  async tableNames(): Promise<string[]> {
    const name = "case when pg_table_is_visible(c.oid) then c.relname else n.nspname || '.' || c.relname end";
    const rows = await collect(
      this.query(`select ${name} from ${USER_TABLES} and has_table_privilege(c.oid, 'select') order by 1`),
    );
    return rows.map(([table]) => table ?? '');
  }

  async excessRights(): Promise<string | undefined> {
    const [[isSuperuser, canWrite] = []] = await collect(
      this.query(`select current_setting('is_superuser') = 'on',
        exists (select from ${USER_TABLES} and has_table_privilege(c.oid, 'insert, update, delete, truncate'))`),
    );
    return isSuperuser === 'true' ? 'is a superuser' : canWrite === 'true' ? 'can change tables' : undefined;
  }

  /** A query outlives its client unless the server is told. If that fails, the time limit still ends it. */
  private async cancel(backend: string): Promise<void> {
    const client = await connect(this.url, this.settings).catch(() => undefined);
    await client?.query('select pg_cancel_backend($1)', [backend]).catch(() => undefined);
    await client?.end();
  }
}

/** A cursor would cost the query its parallel plan, so rows are held back by pausing the socket. */
async function* streamRows(
  client: Client,
  text: string,
  onFields?: (fields: FieldDef[]) => void,
): AsyncIterable<Row[]> {
  const { default: pg } = await import('pg');
  const socket = client.connection.stream;
  const query = new pg.Query({ text, rowMode: 'array', queryMode: 'extended', types: TEXT_VALUES } as { text: string });
  let rows: Row[] = [];
  let ending: { error?: Error } | undefined;
  let wake = (): void => undefined;
  query.on('row', (row: Row) => {
    if (rows.push(row) < BATCH_ROWS) return;
    socket.pause();
    wake();
  });
  query.on('error', (error) => ((ending = { error }), wake()));
  query.on('end', (result) => (onFields?.(result.fields), (ending = {}), wake()));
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

export const postgres: SourceType<ServerOptions> = {
  name: 'postgres',
  summary: 'A PostgreSQL database.',
  schemes: SCHEMES,
  Options: serverOptions(SCHEMES),
  open: async ({ url }, settings) => new PostgresSource(url, settings),
  openWriter: ({ url }, settings) => openPostgresWriter(url, settings),
};
