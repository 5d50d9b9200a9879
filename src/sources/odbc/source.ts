import { doubleQuoted } from '../../sql/dialect.js';
import { relation, type Relation, type Statement } from '../../sql/sql.js';
import { cached, inTurn } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { startEngine, type Engine } from '../duckdb/engine.js';
import { Scratch } from '../duckdb/scratch.js';
import type { Exactness, ListedTable, Row, Slice, SourceSettings, Table, TableRequest } from '../source.js';
import { Catalogue, SYSTEM_SCHEMAS } from './catalogue.js';
import { OdbcConnection } from './connection.js';
import { Copy } from './copy.js';
import { tryExactness } from './exactness.js';
import type { Extent } from './fetch-rows.js';
import { heldColumnOf, odbcDialect } from './held-columns.js';
import { Needs, wordsOf } from './needs.js';
import { phrasesOf, type Phrases } from './phrases.js';
import { RemoteTable } from './remote-table.js';
import { conditionFor } from './slice-sql.js';

interface Reach {
  connection: string;
  rowLimit: number;
}

/** A copy, and what to fetch for a statement that has these words. */
interface Lazy {
  copy: Copy;
  fill(words: Set<string>, signal?: AbortSignal): Promise<void>;
}

/** Sends the server only the plainest SQL. Rules run in DuckDB, on the columns and rows that they turn out to need. */
export class OdbcSource extends Scratch {
  override readonly dialect = odbcDialect;
  readonly systemTables = new RegExp(`^(pg_|sqlite_|v\\$|(all|dba|user)_tab_)|(^|\\.)(${SYSTEM_SCHEMAS})\\.`);
  private readonly catalogue: Catalogue;
  private readonly opened = new Map<string, Promise<{ table: Table; needs: Needs }>>();
  /** By the lower-case name of its view. */
  private readonly copies = new Map<string, Promise<Lazy>>();

  private constructor(
    settings: SourceSettings,
    engine: Engine,
    private readonly connection: OdbcConnection,
    private readonly phrases: Phrases,
    private readonly rowLimit: number,
  ) {
    super(settings, engine);
    this.catalogue = new Catalogue(connection, phrases);
  }

  static async start({ connection: text, rowLimit }: Reach, settings: SourceSettings): Promise<OdbcSource> {
    const connection = new OdbcConnection(text, settings);
    try {
      await connection.use(async () => undefined);
      const phrases = await phrasesOf(connection);
      return new OdbcSource(settings, await startEngine(settings), connection, phrases, rowLimit);
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  override async table(request: TableRequest): Promise<Table> {
    const { table, needs } = await cached(this.opened, JSON.stringify([request.table, request.query]), () =>
      this.openOnce(request),
    );
    needs.expect(request.needs);
    return { ...table, decimal: request.read?.decimal };
  }

  override async *query(select: Statement, signal?: AbortSignal): AsyncIterable<Row[]> {
    await this.fetchFor(select, signal);
    yield* super.query(select, signal);
  }

  override async keep(select: Statement): Promise<Relation> {
    await this.fetchFor(select);
    return super.keep(select);
  }

  listTables(): Promise<ListedTable[]> {
    return this.catalogue.list();
  }

  override async tableNames(): Promise<string[]> {
    return (await this.listTables()).map(({ plain }) => String(plain)).sort();
  }

  /** ODBC has no call for the SQL of a view. */
  async derivations(names: string[], table?: string): Promise<null[]> {
    // The table itself may be in another database.
    const own = table ? (await this.catalogue.find(table)).entries : [];
    const entries = [...own, ...(await this.catalogue.entries())];
    return entries.filter(({ name, isView }) => isView && names.includes(name.toLowerCase())).map(() => null);
  }

  exactness(): Promise<Exactness> {
    return tryExactness(this, this.connection, this.phrases);
  }

  override async close(): Promise<void> {
    await this.connection.close();
    await super.close();
  }

  protected override async admit(select: Statement): Promise<Statement> {
    for (const { copy } of await this.copiesIn(select)) await copy.shape();
    return select;
  }

  private async fetchFor(select: Statement, signal?: AbortSignal): Promise<void> {
    // As when a plan is only looked at.
    if (/\slimit 0$/.test(select)) return;
    const copies = await this.copiesIn(select);
    const words = copies.length ? wordsOf(select) : new Set<string>();
    for (const { fill } of copies) await fill(words, signal);
  }

  private async copiesIn(select: Statement): Promise<Lazy[]> {
    const { tables, paths } = await this.parse(select);
    if (paths.length) throw new UserError('SQL on a database may not read files.');
    const remote = tables.filter((name) => this.copies.has(name.toLowerCase()) || !this.isOwnTable(name));
    return inTurn(remote, (name) => cached(this.copies, name.toLowerCase(), () => this.namedInSql(name)));
  }

  /** The SQL may read its columns without naming them. */
  private async namedInSql(table: string): Promise<Lazy> {
    const remote = await RemoteTable.open({ table }, this.connection, this.phrases, this.catalogue);
    const copy = new Copy(this, relation`${doubleQuoted(table)}`, remote, { rowLimit: this.rowLimit });
    const needs = new Needs(remote.columns);
    needs.expect(undefined);
    return { copy, fill: (words, signal) => copy.fill(...needs.ofWhole(words), signal) };
  }

  private async openOnce(request: TableRequest): Promise<{ table: Table; needs: Needs }> {
    const remote = await RemoteTable.open(request, this.connection, this.phrases, this.catalogue);
    const needs = new Needs(remote.columns);
    const views = new Map<string, Relation>();
    const viewOf = (extent: Extent, wanted: (words: Set<string>) => ReturnType<Needs['ofWhole']>): Relation =>
      cached(views, JSON.stringify(extent), () => {
        const copy = new Copy(this, this.newTableName(), remote, { ...extent, rowLimit: this.rowLimit });
        this.copies.set(
          copy.view,
          Promise.resolve({ copy, fill: (words, signal) => copy.fill(...wanted(words), signal) }),
        );
        return copy.view;
      });
    const slice = (part: Slice): Relation | undefined => {
      if ('count' in part) return viewOf({ first: part }, (words) => needs.ofSlice(words));
      const column = remote.columns.find(({ name }) => name === part.column);
      const where =
        column && conditionFor(remote.columnSql(column.name), column.kind, part.stretches, this.settings.timezone);
      needs.isSliced ||= !!where;
      return where && viewOf({ where }, (words) => needs.ofSlice(words, column));
    };
    const table: Table = {
      from: viewOf({}, (words) => needs.ofWhole(words)),
      columns: remote.columns.map(heldColumnOf),
      // Warehouses state keys that they do not enforce, so no rule is spared by one.
      stored: { statedKey: remote.key.length ? remote.key : undefined },
      slice,
    };
    return { table, needs };
  }
}
