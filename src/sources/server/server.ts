import { Text } from '../../options/decorators.js';
import { qualifiedName } from '../../sql/dialect.js';
import { joined, relation, statement, userSql, type Relation, type Statement } from '../../sql/sql.js';
import { collect } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';
import { Denied, NoSuchTable } from '../faults.js';
import { SourceOptions, type ListedTable, type Source, type Table, type TableRequest } from '../source.js';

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

export interface ServerSource extends Source {
  /** The columns of a table that the account may read. */
  readableColumns(table: Relation): Promise<string[]>;
}

/** Opens a table, view or query on a database server. */
export async function serverTable(source: ServerSource, { table = '', query, read }: TableRequest): Promise<Table> {
  const opened = async (from: Relation): Promise<Table> => ({
    from,
    decimal: read?.decimal,
    columns: await source.columns(statement`select * from ${from} _t`),
  });
  if (query) return opened(userSql(query));
  const name = qualifiedName(source.dialect, table);
  try {
    return await opened(name);
  } catch (error) {
    if (error instanceof NoSuchTable) throw await noSuchTable(source, table);
    const readable = error instanceof Denied ? await source.readableColumns(name).catch(() => []) : [];
    if (!readable.length) throw error;
    const list = joined(readable.map(source.dialect.name));
    return { ...(await opened(relation`(select ${list} from ${name})`)), hasDeniedColumns: true };
  }
}

/** Takes a query for each table's qualified name, and its plain one. */
export async function listedBy(source: Source, select: Statement): Promise<ListedTable[]> {
  const rows = await collect(source.query(statement`${select} order by 1`));
  return rows.map(([qualified, plain]) => ({ qualified: qualified ?? '', plain: plain ?? undefined }));
}

export const plainNames = (tables: ListedTable[]): string[] => tables.flatMap(({ plain }) => plain ?? []).sort();

async function noSuchTable(source: Source, table: string): Promise<NoSuchTable> {
  const names = await source.tableNames();
  const mend = names.length ? didYouMean(table, names) : 'The account sees no tables.';
  return new NoSuchTable(`Source "${source.settings.name}" has no table "${table}". ${mend}`);
}

/** Catches mistakes and the plain attempts. What really confines an account is the rights that it was given. */
export function refuseFileAccess(sql: string, pattern: RegExp): void {
  const found = pattern.exec(sql)?.[0];
  if (found) throw new UserError(`Checks may only read tables, so their SQL may not use ${found}.`);
}
