import { Text } from '../../options/decorators.js';
import type { Column } from '../../sql/column.js';
import { nameOfParts, qualifiedName, type Dialect } from '../../sql/dialect.js';
import { joined, relation, statement, userSql, type Relation, type Statement } from '../../sql/sql.js';
import { collect } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';
import { Denied, NoSuchTable } from '../faults.js';
import {
  SourceOptions,
  type ListedTable,
  type Row,
  type Source,
  type SourceSettings,
  type Stored,
  type Table,
  type TableRequest,
} from '../source.js';

export const CONNECT_TIMEOUT = 10_000;
export const BATCH_ROWS = 5000;

export function urlFault(url: string, schemes: string[]): string | undefined {
  const isValid = URL.canParse(url) && schemes.includes(new URL(url).protocol.slice(0, -1)) && !url.includes('#');
  // The URL itself is never repeated: it may hold a password.
  return isValid
    ? undefined
    : `must look like ${schemes[0]}://user:password@host:port/name. In the password, write @ / # ? % as %40 %2F %23 %3F %25.`;
}

export function serverOptions(schemes: string[]): new () => ServerOptions {
  class Options extends SourceOptions {
    @Text('Where the server is, with the user and password.', {
      required: true,
      check: (url) => urlFault(url, schemes),
    })
    url!: string;
  }
  return Options;
}

export type ServerOptions = SourceOptions & { url: string };

/** What all database servers do alike. */
export abstract class ServerSource implements Source {
  abstract readonly dialect: Dialect;
  /** Gives each table's schema and name, whether a plain pattern sees it as `bare` or `qualified`, and `table` if it is no view. */
  protected abstract readonly listing: Statement;

  constructor(readonly settings: SourceSettings) {}

  abstract query(select: Statement, signal?: AbortSignal): AsyncIterable<Row[]>;
  /** The columns of the answer to a statement that gives no rows. */
  protected abstract describe(select: Statement): Promise<Column[]>;
  /** The columns of a table that the account may read. */
  protected abstract readableColumns(table: Relation): Promise<string[]>;

  /** Undefined unless the name is that of a table whose rows the server holds itself. */
  protected storedAs?(table: string): Promise<Stored | undefined>;

  columns(select: Statement): Promise<Column[]> {
    return this.describe(statement`select * from (${select}) _c limit 0`);
  }

  async table({ table = '', query, read }: TableRequest): Promise<Table> {
    const opened = async (from: Relation): Promise<Table> => ({
      from,
      decimal: read?.decimal,
      columns: await this.columns(statement`select * from ${from} _t`),
    });
    if (query) return opened(userSql(query));
    const name = qualifiedName(this.dialect, table);
    try {
      return { ...(await opened(name)), stored: this.settings.snapshot ? await this.storedAs?.(table) : undefined };
    } catch (error) {
      if (error instanceof NoSuchTable) throw await this.noSuchTable(table);
      const readable = error instanceof Denied ? await this.readableColumns(name).catch(() => []) : [];
      if (!readable.length) throw error;
      const list = joined(readable.map(this.dialect.name));
      return { ...(await opened(relation`(select ${list} from ${name})`)), hasDeniedColumns: true };
    }
  }

  async listTables(): Promise<ListedTable[]> {
    const rows = await this.listed(statement`${this.listing} order by 1, 2`);
    return rows.map(([schema, name, reach, kind]) => {
      const [qualified, bare] = [nameOfParts([String(schema), String(name)]), nameOfParts([String(name)])];
      return {
        qualified,
        plain: reach ? (reach === 'bare' ? bare : qualified) : undefined,
        isBaseTable: kind === 'table',
      };
    });
  }

  async tableNames(): Promise<string[]> {
    return (await this.listTables()).flatMap(({ plain }) => plain ?? []).sort();
  }

  protected rows(select: Statement): Promise<Row[]> {
    return collect(this.query(select));
  }

  protected listed(listing: Statement): Promise<Row[]> {
    return this.rows(listing);
  }

  protected async firstColumn(select: Statement): Promise<Row> {
    return (await this.rows(select)).map(([value = null]) => value);
  }

  private async noSuchTable(table: string): Promise<NoSuchTable> {
    const names = await this.tableNames();
    const mend = names.length ? didYouMean(table, names) : 'The account sees no tables.';
    return new NoSuchTable(`Source "${this.settings.name}" has no table "${table}". ${mend}`);
  }
}

/** Catches mistakes and the plain attempts. What really confines an account is the rights that it was given. */
export function refuseFileAccess(sql: string, pattern: RegExp): void {
  const found = pattern.exec(sql)?.[0];
  if (found) throw new UserError(`Checks may only read tables, so their SQL may not use ${found}.`);
}
