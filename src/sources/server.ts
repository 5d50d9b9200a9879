import { Text } from '../options/decorators.js';
import { messageOf, UserError } from '../support/errors.js';
import { didYouMean } from '../support/wording.js';
import { bracketed, qualifiedName } from './dialect.js';
import { Unreachable } from './faults.js';
import { SourceOptions, type Source, type Table, type TableRequest } from './source.js';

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

/** Opens a table, view or query on a database server. */
export async function serverTable(source: Source, { table = '', query, read }: TableRequest): Promise<Table> {
  const from = query ? bracketed(query) : qualifiedName(source.dialect, table);
  try {
    return { from, decimal: read?.decimal, columns: await source.columns(`select * from ${from} _t`) };
  } catch (error) {
    if (query || error instanceof Unreachable || !/not exist|n't exist/.test(messageOf(error))) throw error;
    const mend = didYouMean(table, await source.tableNames()).replace(
      'None is defined.',
      'The account sees no tables.',
    );
    throw new UserError(`Source "${source.settings.name}" has no table "${table}". ${mend}`);
  }
}
