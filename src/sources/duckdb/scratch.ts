import { rm, writeFile } from 'node:fs/promises';
import type { Column } from '../../sql/column.js';
import { qualifiedName, singleQuoted } from '../../sql/dialect.js';
import { joined, relation, sql, statement, userSql, type Relation, type Statement } from '../../sql/sql.js';
import { messageOf, UserError } from '../../support/errors.js';
import { NoSuchColumn, TimedOut, valueFault } from '../faults.js';
import { withSignal, type Row, type Source, type SourceSettings, type Table, type TableRequest } from '../source.js';
import { columnOf } from './columns.js';
import { duckdbDialect } from './dialect.js';
import { startEngine, type Engine } from './engine.js';
import type { Session } from './session.js';
import { rememberedReads, type Reads } from './syntax.js';

/** A file with a JSON list of texts on each line, as the column `cells`. `longest` counts a line's characters. */
export const readLists = (path: string, longest: number): Relation =>
  relation`read_json(${singleQuoted(path)}, format = 'newline_delimited', records = false,
    columns = {cells: 'varchar[]'}, maximum_object_size = ${Math.max(2 ** 21, 4 * longest)})`;

/** An embedded DuckDB that one run has to itself. Files are read into it, and data from different sources meets in it. */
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
    return this.connected(async ({ connection }) => {
      const described = (await connection.runAndReadAll(`describe select * from (${admitted}) _c`)).getRows();
      return described.map(([name, type]) => columnOf(String(name), String(type)));
    });
  }

  async *query(select: Statement, signal?: AbortSignal): AsyncIterable<Row[]> {
    const admitted = await this.admit(select);
    const { session, explain, release } = await this.connect(signal);
    let hasFinished = false;
    try {
      yield* session.rows(admitted);
      hasFinished = true;
    } catch (error) {
      throw explain(error);
    } finally {
      release(hasFinished);
    }
  }

  /** Runs a statement that Assay wrote. Users' SQL never comes this way. */
  async execute(own: Statement): Promise<void> {
    await this.connected((session) => session.run(own));
  }

  /** Keeps the rows of a query, which may hold users' SQL, as a table. */
  async keep(select: Statement): Promise<Relation> {
    const table = this.newTableName();
    await this.execute(statement`create table ${table} as select * from (${await this.admit(select)}) _k`);
    return table;
  }

  /** A place for a temporary file. */
  pathFor(name: string): string {
    return this.engine.pathFor(name);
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
    await this.execute(statement`create table ${table} as select ${joined(cells)} from ${readLists(path, longest)}`);
    await rm(path);
    return table;
  }

  close(): Promise<void> {
    return this.engine.close();
  }

  /** The allowed folders stay writable, so this throws unless the statement is one SELECT that only reads. */
  protected parse(select: Statement): Promise<Reads> {
    return rememberedReads(select, () => this.connected((session) => session.serialize(select)));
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

  private async connected<T>(use: (session: Session) => Promise<T>): Promise<T> {
    const { session, explain, release } = await this.connect();
    let hasFinished = false;
    try {
      const value = await use(session);
      hasFinished = true;
      return value;
    } catch (error) {
      throw explain(error);
    } finally {
      release(hasFinished);
    }
  }

  private async connect(
    own?: AbortSignal,
  ): Promise<{ session: Session; explain(error: unknown): unknown; release(hasFinished: boolean): void }> {
    const { signal, timeout } = withSignal(this.settings, own);
    signal.throwIfAborted();
    const session = await this.engine.session();
    const interrupt = (): void => session.connection.interrupt();
    let isOverdue = false;
    const timer = setTimeout(() => ((isOverdue = true), interrupt()), timeout);
    signal.addEventListener('abort', interrupt);
    return {
      session,
      explain: (error): unknown =>
        signal.aborted ? signal.reason : isOverdue ? new TimedOut(this.settings) : statementFault(error),
      release: (hasFinished): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', interrupt);
        this.engine.release(session, hasFinished && !isOverdue && !signal.aborted);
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
