import { rm, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { Column } from '../../sql/column.js';
import { qualifiedName, singleQuoted } from '../../sql/dialect.js';
import { joined, relation, sql, statement, userSql, type Relation, type Statement } from '../../sql/sql.js';
import { messageOf, UserError } from '../../support/errors.js';
import { NoSuchColumn, TimedOut, valueFault } from '../faults.js';
import { withSignal, type Row, type Source, type SourceSettings, type Table, type TableRequest } from '../source.js';
import { columnOf } from './columns.js';
import { duckdbDialect } from './dialect.js';
import { createScratchFolder, type ScratchFolder } from './scratch-folder.js';
import { readsOf, type Reads } from './syntax.js';

const THREADS = Math.min(8, availableParallelism());
// What does not fit goes to disk, but each thread needs some room to work in.
const DEFAULT_MEMORY = `${Math.max(2, THREADS) * 128}MiB`;

export interface Engine {
  instance: DuckDBInstance;
  folder: ScratchFolder;
}

/** Starts a DuckDB that can touch its own scratch folder and `readable`, and nothing else. */
export async function startEngine({ timezone }: SourceSettings, readable?: string): Promise<Engine> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const folder = createScratchFolder();
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    threads: String(THREADS),
    memory_limit: process.env.ASSAY_FILE_MEMORY ?? DEFAULT_MEMORY,
    temp_directory: join(folder.path, 'spill'),
  });
  const allowed = [folder.path, ...(readable ? [readable] : [])].map(singleQuoted);
  const connection = await instance.connect();
  await connection.run(`
    set global timezone = ${singleQuoted(timezone)};

    set global allowed_directories = [${allowed.join(', ')}];
    set global enable_external_access = false;
    set global lock_configuration = true`);
  connection.closeSync();
  return { instance, folder };
}

/** An embedded DuckDB that lives for one run. Files are read into it, and data from different sources meets in it. */
export class Scratch implements Source {
  readonly dialect = duckdbDialect;
  private tableCount = 0;

  constructor(
    readonly settings: SourceSettings,
    protected readonly engine: Engine,
  ) {}

  static async open(settings: SourceSettings): Promise<Scratch> {
    return new Scratch(settings, await startEngine(settings));
  }

  async table({ table = '', query }: TableRequest): Promise<Table> {
    const from = query ? userSql(query) : qualifiedName(this.dialect, table);
    return { from, columns: await this.columns(statement`select * from ${from} _t`) };
  }

  async tableNames(): Promise<string[]> {
    return [];
  }

  async columns(select: Statement): Promise<Column[]> {
    const admitted = await this.admit(select);
    return this.connected(async (connection) => {
      const described = (await connection.runAndReadAll(`describe select * from (${admitted}) _c`)).getRows();
      return described.map(([name, type]) => columnOf(String(name), String(type)));
    });
  }

  async *query(select: Statement, signal?: AbortSignal): AsyncIterable<Row[]> {
    const admitted = await this.admit(select);
    const { connection, explain, close } = await this.connect(signal);
    try {
      // A filter that keeps few rows gives thousands of tiny chunks, and each column of each has a cost of its own.
      const result = await connection.stream(
        `select cast(to_json([unpack(cast(columns(*) as varchar))]) as varchar) from (${admitted}) _q`,
      );
      for await (const rows of result.yieldRows()) yield rows.map(([cells]) => JSON.parse(cells as string) as Row);
    } catch (error) {
      throw explain(error);
    } finally {
      close();
    }
  }

  /** Runs a statement that Assay wrote. Users' SQL never comes this way. */
  async execute(own: Statement): Promise<void> {
    await this.connected((connection) => connection.run(own));
  }

  /** Keeps the rows of a query, which may hold users' SQL, as a table. */
  async keep(select: Statement): Promise<Relation> {
    const table = this.newTableName();
    await this.execute(statement`create table ${table} as select * from (${await this.admit(select)}) _k`);
    return table;
  }

  /** A place for a temporary file. */
  pathFor(name: string): string {
    return join(this.engine.folder.path, name);
  }

  newTableName(): Relation {
    return relation`assay_table_${++this.tableCount}`;
  }

  /** Stores rows as a table of text columns `c0`, `c1` and so on, at least `width` of them. */
  async load(width: number, batches: AsyncIterable<Row[]>): Promise<Relation> {
    const table = this.newTableName();
    const path = this.pathFor(`${table}.json`);
    const { signal } = this.settings;
    let longest = 0;
    // Through a file, because handing cells over one by one takes several times as long.
    async function* lines(): AsyncGenerator<string> {
      for await (const rows of batches) {
        signal.throwIfAborted();
        const texts = rows.map((row) => `${JSON.stringify(row)}\n`);
        for (const row of rows) width = Math.max(width, row.length);
        for (const text of texts) longest = Math.max(longest, text.length);
        yield texts.join('');
      }
    }
    await writeFile(path, lines());
    const cells = Array.from({ length: width }, (_, index) => sql`cells[${index + 1}] as c${index}`);
    await this
      .execute(statement`create table ${table} as select ${joined(cells)} from read_json(${singleQuoted(path)}, format = 'newline_delimited',
      records = false, columns = {cells: 'varchar[]'}, maximum_object_size = ${Math.max(2 ** 21, 4 * longest)})`);
    await rm(path);
    return table;
  }

  async close(): Promise<void> {
    this.engine.instance.closeSync();
    this.engine.folder.remove();
  }

  /** The allowed folders stay writable, so this throws unless the statement is one SELECT that only reads. */
  protected async parse(select: Statement): Promise<Reads> {
    const parsed = await this.connected((connection) =>
      connection.runAndReadAll('select json_serialize_sql(?::varchar)', [select]),
    );
    return readsOf(String(parsed.getRows()[0]?.[0]));
  }

  /** Makes ready what a statement is about to read, and returns the statement to run. */
  protected async admit(select: Statement): Promise<Statement> {
    const { tables, paths } = await this.parse(select);
    const [other] = [...tables.filter((table) => !this.isOwnTable(table)), ...paths];
    if (other !== undefined) throw new UserError(`"${other}" is in another source, and cannot be named here.`);
    return select;
  }

  protected isOwnTable(name: string): boolean {
    return /^assay_table_\d+$/.test(name);
  }

  private async connected<T>(use: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const { connection, explain, close } = await this.connect();
    try {
      return await use(connection);
    } catch (error) {
      throw explain(error);
    } finally {
      close();
    }
  }

  private async connect(
    own?: AbortSignal,
  ): Promise<{ connection: DuckDBConnection; explain(error: unknown): unknown; close(): void }> {
    const { signal, timeout } = withSignal(this.settings, own);
    signal.throwIfAborted();
    const connection = await this.engine.instance.connect();
    const interrupt = (): void => connection.interrupt();
    let isOverdue = false;
    const timer = setTimeout(() => ((isOverdue = true), interrupt()), timeout);
    signal.addEventListener('abort', interrupt);
    return {
      connection,
      explain: (error): unknown =>
        signal.aborted ? signal.reason : isOverdue ? new TimedOut(this.settings) : statementFault(error),
      close() {
        clearTimeout(timer);
        signal.removeEventListener('abort', interrupt);
        connection.closeSync();
      },
    };
  }
}

function statementFault(error: unknown): UserError {
  const [, kind = '', detail = ''] = /^(?:Failed to [\w ]+: )?(?:([\w ]+) Error: )?(.*)/.exec(messageOf(error)) ?? [];
  if (kind === 'Permission') return new UserError("SQL may read only the files in its source's folder.");
  if (kind === 'Out of Memory')
    return new UserError('The query needs more memory than ASSAY_FILE_MEMORY allows. Raise it.');
  if (detail.startsWith('Division by zero')) return new UserError('The query divides by zero.');
  const [, column] = /(?:^Referenced column|does not have a column named) "(.+?)"/.exec(detail) ?? [];
  if (kind === 'Binder' && column) return new NoSuchColumn(column);
  if (!['Binder', 'Catalog', 'Parser', 'IO', 'Not implemented'].includes(kind)) return valueFault(detail);
  const hint = detail.includes('VARCHAR')
    ? ' Columns of a text file are text: write {name} to get a number or a date.'
    : '';
  return new UserError(`${detail.replace(/( You might need.*|[.!]?)$/, '.')}${hint}`);
}
