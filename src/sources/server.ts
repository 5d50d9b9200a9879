import { Text } from '../options/decorators.js';
import { messageOf, UserError } from '../support/errors.js';
import { didYouMean } from '../support/wording.js';
import { bracketed, qualifiedName } from './dialect.js';
import { TimedOut, Unreachable } from './faults.js';
import { takeSlot } from './slots.js';
import { SourceOptions, type Row, type Source, type SourceSettings, type Table, type TableRequest } from './source.js';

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

/** Catches mistakes and the plain attempts. What really confines an account is the rights that it was given. */
export function refuseFileAccess(sql: string, pattern: RegExp): void {
  const found = pattern.exec(sql)?.[0];
  if (found) throw new UserError(`Checks may only read tables, so their SQL may not use ${found}.`);
}

/** How to run one statement on a connection of its own. */
export interface Statement<C> {
  connect(): Promise<C>;
  run(connection: C): AsyncIterable<Row[]>;
  explain(error: unknown): Error;
  close(connection: C): Promise<void>;
  /** Ends the statement on the server, where it would otherwise outlive its client. */
  cancel(connection: C): Promise<void>;
}

// The server enforces the time limit. This is for a statement that has lifted it, or a network that hangs.
const GRACE = 2000;

/** Runs a statement in one of the source's slots, and cancels it if it is overdue, aborted or abandoned. */
export async function* limited<C>(settings: SourceSettings, statement: Statement<C>): AsyncGenerator<Row[]> {
  const { signal, timeout } = settings;
  const release = await takeSlot(settings);

  let isStopped = false;
  let interrupt: ((error: unknown) => void) | undefined;
  const reason = (): unknown => (signal.aborted ? signal.reason : new TimedOut(settings));
  const stop = (): void => {
    isStopped = true;
    interrupt?.(reason());
  };
  const timer = setTimeout(stop, timeout + GRACE);
  signal.addEventListener('abort', stop);
  let connection: C | undefined;
  let isOver = false;
  try {
    signal.throwIfAborted();
    connection = await statement.connect();
    const batches = statement.run(connection)[Symbol.asyncIterator]();
    while (!isOver) {
      if (isStopped) throw reason();
      const next = await new Promise<IteratorResult<Row[]>>((resolve, reject) => {
        interrupt = reject;
        batches.next().then(resolve, reject);
      });
      if (next.done) isOver = true;
      else yield next.value;
    }
  } catch (error) {
    isOver = !isStopped;
    throw isStopped || signal.aborted ? reason() : statement.explain(error);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    if (connection) await (isOver ? statement.close(connection) : statement.cancel(connection)).catch(() => undefined);
    release();
  }
}
