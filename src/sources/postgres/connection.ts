import { once } from 'node:events';
import { createConnection } from 'node:net';
import type { Client, CustomTypesConfig } from 'pg';
import { singleQuoted } from '../../sql/dialect.js';
import { codeOf, messageOf, UserError } from '../../support/errors.js';
import {
  Denied,
  networkFault,
  NoAnswer,
  NoSuchColumn,
  NoSuchTable,
  refusedLogin,
  TimedOut,
  valueFault,
} from '../faults.js';
import { CONNECT_TIMEOUT } from '../server/server.js';
import { briefly } from '../server/statement.js';
import { TlsFault } from '../server/tls.js';
import type { SourceSettings } from '../source.js';
import { connectByUrl } from './url.js';

const BOOLEAN_OID = 16;
const asText = (value: string): string => value;
const asBoolean = (value: string): string => String(value === 't');
export const TEXT_VALUES = {
  getTypeParser: (oid: number) => (oid === BOOLEAN_OID ? asBoolean : asText),
} as CustomTypesConfig;

export async function connect(url: string, settings: SourceSettings): Promise<Client> {
  const { default: pg } = await import('pg');
  try {
    return await connectByUrl(url, settings.baseDir, async (config) => {
      const client = new pg.Client({
        ...config,
        application_name: 'assay',
        connectionTimeoutMillis: CONNECT_TIMEOUT,
        keepAlive: true,
        types: TEXT_VALUES,
      });
      // A lost connection also fails the statement in progress, and is reported there.
      client.on('error', () => undefined);
      await client.connect();
      return client;
    });
  } catch (error) {
    const isRefusal =
      !(error instanceof TlsFault) && (/^(28|3D|42501)/.test(codeOf(error)) || /password/i.test(messageOf(error)));
    throw isRefusal ? refusedLogin(settings, error) : networkFault(settings, error);
  }
}

const CANCEL_REQUEST = 80877102;

/**
 * Hangs up, but first cancels the statement in progress: a server that waits for a lock does not notice that its client
 * has gone. The protocol's own request needs no transaction to find the statement behind a pooler.
 */
export async function cancelAndHangUp(client: Client): Promise<void> {
  const { host, port, processID, secretKey } = client as Client & { processID: number; secretKey: number };
  const request = Buffer.alloc(16);
  [request.length, CANCEL_REQUEST, processID, secretKey].forEach((value, index) =>
    request.writeInt32BE(value, 4 * index),
  );
  const socket = host.startsWith('/') ? createConnection(`${host}/.s.PGSQL.${port}`) : createConnection(port, host);
  socket.resume().write(request);
  await briefly(once(socket, 'close'));
  socket.destroy();
  client.connection.stream.destroy();
}

/** Local to the transaction, so that a pooler in between passes nothing on to its other clients. */
export function localSettings({ timeout, timezone }: SourceSettings): string {
  return [
    `statement_timeout = ${timeout}`,
    `timezone = ${singleQuoted(timezone)}`,
    "datestyle = 'ISO'",
    "intervalstyle = 'postgres'",
    "bytea_output = 'hex'",
    'standard_conforming_strings = on',
    'extra_float_digits = 1',
    'jit = off',
    // Otherwise each worker also groups its share of a column that is nearly unique, which takes as long again.
    'parallel_tuple_cost = 0',
    // The planner prices a pattern like one comparison, so it would check a day's rows on one core.
    'parallel_setup_cost = 100',
    'gin_fuzzy_search_limit = 0',
  ]
    .map((setting) => `set local ${setting}`)
    .join('; ');
}

/** The server lacks room, is recovering, waits on a lock, or has a fault of its own. */
const SERVER_FAULTS = /^(40|53|55P03|58|XX|72)/;
/** Only these classes speak of the statement alone. Any other may quote a cell. */
const STATEMENT_FAULTS = /^(42|0A|25|2D|3F|54|55|21|22012)/;

export function statementFault(error: unknown, settings: SourceSettings): Error {
  const code = codeOf(error);
  const { hint, routine } = error as { hint?: string; routine?: string };
  const sentence = `${messageOf(error)}.${hint ? ` ${hint}` : ''}`;
  if (error instanceof UserError) return error;
  if (code === '57014') return new TimedOut(settings, sentence);
  if (!/^[0-9A-Z]{5}$/.test(code) || /^(08|57P|EPIPE)/.test(code)) return networkFault(settings, error);
  if (routine === 'check_enable_rls') return hiddenRows(messageOf(error));
  if (SERVER_FAULTS.test(code)) return new NoAnswer(`The server could not answer: ${sentence}`, !code.startsWith('XX'));
  if (!STATEMENT_FAULTS.test(code) || /^42(P01|704|883|602)$/.test(runtimeLookup(error))) return valueFault(error);
  const [, name] = /^(?:column|relation) "?(.+?)"? does not exist$/.exec(messageOf(error)) ?? [];
  if (code === '42P01') return new NoSuchTable(sentence, name);
  if (code === '42703' && name) return new NoSuchColumn(name);
  return new (code === '42501' ? Denied : UserError)(sentence);
}

const hiddenRows = (message: string): UserError =>
  new UserError(
    `Row-level security would hide rows from this account, and they would go unchecked: ${message}. ` +
      'Give the account BYPASSRLS, or set "rowSecurity: true" on the source to check only the rows that it is shown.',
  );

/** The code of an error that has no place in the statement's text, as when a cell is cast to a table name. */
function runtimeLookup(error: unknown): string {
  return (error as { position?: string }).position ? '' : codeOf(error);
}
