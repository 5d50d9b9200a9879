import type { Socket } from 'node:net';
import { DateTime } from 'luxon';
import type { Connection, ConnectionOptions, TypeCast } from 'mysql2';
import { singleQuoted } from '../../sql/dialect.js';
import { joined, sql, statement, type Statement } from '../../sql/sql.js';
import { codeOf, messageOf, UserError } from '../../support/errors.js';
import {
  Denied,
  networkFault,
  NoAnswer,
  NoSuchColumn,
  NoSuchTable,
  refusedLogin,
  TimedOut,
  tooOld,
  Unreachable,
  valueFault,
} from '../faults.js';
import { CONNECT_TIMEOUT } from '../server/server.js';
import { connectByPlan, isOnThisMachine, tlsPlanOf, type TlsPlan } from '../server/tls.js';
import type { Row, SourceSettings } from '../source.js';
import type { ServerTraits } from './dialect.js';

const REFUSALS = /ACCESS_DENIED|BAD_DB|PASSWORD|ACCOUNT|NOT_PRIVILEGED|AUTH/;
const TIMEOUTS = [1317, 1969, 3024];
/** The server lacks room, or waits on a lock. */
const SERVER_FAULTS = [1021, 1030, 1037, 1041, 1114, 1205, 1213, 1412];
const DENIALS = [1142, 1143];
const NO_SUCH_COLUMN = 1054;
const NO_SUCH_TABLE = 1146;
/** Errors that speak of the statement alone. Any other may quote a cell. */
const STATEMENT_FAULTS = [
  1038, 1050, 1052, 1054, 1055, 1060, 1064, 1104, 1111, 1118, 1139, 1140, 1173, 1241, 1242, 1248, 1267, 1290, 1305,
  1356, 1364, 1370, 1406, 1582, 1630, 1792, 3699, 3750, 4078, 4079,
];
// The first with a cast to DOUBLE, and for MySQL, with a binary collation that does not pad.
const OLDEST = { MariaDB: '10.4.5', MySQL: '8.0.17' };
/** Modes that change what Assay's own SQL means. */
const ODD_MODES = ['EMPTY_STRING_IS_NULL', 'ORACLE', 'PAD_CHAR_TO_FULL_LENGTH', 'HIGH_NOT_PRECEDENCE'];
/** With those that fill the list of warnings with harmless ones. */
const UNWANTED_MODES = [...ODD_MODES, 'ERROR_FOR_DIVISION_BY_ZERO', 'TRADITIONAL'];
export const DIVISION_DIGITS = 20;

/** The driver would round big numbers, and read dates in the machine's zone. */
const asText: TypeCast = (field, usual) => {
  if (!/BLOB|STRING|BIT|GEOMETRY/.test(field.type)) return field.string('utf8');
  const value = field.type === 'GEOMETRY' ? field.buffer() : usual();
  if (!Buffer.isBuffer(value)) return value;
  return field.type === 'BIT' ? BigInt(`0x0${value.toString('hex')}`).toString() : value.toString('hex').toUpperCase();
};

/** Only what is listed here is taken from the URL: the driver's own parser would also accept `multipleStatements`. */
function optionsOf(text: string, { name, baseDir }: SourceSettings): { options: ConnectionOptions; plan: TlsPlan } {
  const url = new URL(text);
  const parameters = new Map(
    [...url.searchParams].map(([key, value]) => [key.toLowerCase().replace(/[-_]/g, ''), value]),
  );
  const unknown = [...parameters.keys()].find(
    (key) => !/^(ssl(mode|ca|rootcert|cert|key)?|socket(path)?|charset)$/.test(key),
  );
  const known = 'sslmode, sslca, sslcert, sslkey and socket';
  if (unknown) throw new Unreachable(name, `"url" has the unknown parameter ${unknown}. It takes ${known}.`, false);
  const options = {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 3306),
    socketPath: parameters.get('socket') ?? parameters.get('socketpath'),
    user: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    database: decodeURIComponent(url.pathname.slice(1)) || undefined,
    charset: 'utf8mb4',
    connectTimeout: CONNECT_TIMEOUT,
    flags: ['-LOCAL_FILES'],
    rowsAsArray: true,
    jsonStrings: true,
    typeCast: asText,
  };
  const plan = tlsPlanOf({
    mode: parameters.get('sslmode') ?? parameters.get('ssl'),
    isExposed: !!options.password && !options.socketPath && !isOnThisMachine(options.host),
    files: {
      ca: parameters.get('sslca') ?? parameters.get('sslrootcert'),
      cert: parameters.get('sslcert'),
      key: parameters.get('sslkey'),
    },
    baseDir,
  });
  return { options, plan };
}

export async function connect(url: string, settings: SourceSettings): Promise<Connection> {
  const { default: mysql } = await import('mysql2');
  try {
    const { options, plan } = optionsOf(url, settings);
    const open = async (tls: TlsPlan['tls']): Promise<Connection> => {
      const connection = mysql.createConnection({
        ...options,
        ssl: tls && { ...tls, verifyIdentity: tls.checksHostName },
      });
      // A lost connection also fails the statement in progress, and is reported there.
      connection.on('error', () => undefined);
      await connection
        .promise()
        .connect()
        .catch((error: unknown) => (drop(connection), Promise.reject(error)));
      return connection;
    };
    return await connectByPlan(plan, open, (error) => codeOf(error) === 'HANDSHAKE_NO_SSL_SUPPORT');
  } catch (error) {
    if (error instanceof Unreachable) throw error;
    throw REFUSALS.test(codeOf(error)) || error instanceof URIError
      ? refusedLogin(settings, error)
      : networkFault(settings, error);
  }
}

export async function rowsOf(connection: Connection, sql: string): Promise<Row[]> {
  const [rows] = await connection.promise().query(sql);
  return Array.isArray(rows) ? (rows as unknown as Row[]) : [];
}

export async function traitsOf(connection: Connection, settings: SourceSettings): Promise<ServerTraits> {
  const asked = `select version(), @@sql_mode, convert_tz(now(), '+00:00', '${settings.timezone}')
    /*M! , @@default_regex_flags */`;
  const [[version, modes, converted, flags]] = (await rowsOf(connection, asked)) as [[string, string, ...Row]];
  const product = /mariadb/i.test(version) ? 'MariaDB' : 'MySQL';
  if (version.localeCompare(OLDEST[product], 'en', { numeric: true }) < 0)
    throw tooOld(settings, version, `${product} ${OLDEST[product]}`);
  const kept = modes.split(',').filter((mode) => mode && !UNWANTED_MODES.includes(mode));
  const hasOddModes = modes.split(',').some((mode) => ODD_MODES.includes(mode));
  return {
    isMariaDb: product === 'MariaDB',
    modes: kept,
    knowsZone: converted !== null,
    hasOddModes,
    hasRegexFlags: !!flags,
  };
}

export const sessionZone = ({ knowsZone }: ServerTraits, zone: string): string =>
  knowsZone ? zone : DateTime.now().setZone(zone).toFormat('ZZ');

export function sessionSettings(traits: ServerTraits, { timeout, timezone }: SourceSettings): Statement {
  const { isMariaDb, modes } = traits;
  const settings = [
    isMariaDb
      ? sql`max_statement_time = ${timeout / 1000}, default_regex_flags = '', max_error_count = 65535`
      : sql`max_execution_time = ${timeout}`,
    sql`time_zone = ${singleQuoted(sessionZone(traits, timezone))}`,
    sql`sql_mode = ${singleQuoted(modes.join())}`,
    sql`div_precision_increment = ${DIVISION_DIGITS}, sql_auto_is_null = 0, net_write_timeout = 600`,
    // A server-wide cap on rows would cut results short in silence.
    sql`sql_select_limit = 18446744073709551615`,
    // Groups are told apart by no more bytes than this.
    sql`max_sort_length = greatest(@@max_sort_length, 1024)`,
    // Warnings are read, some of them by their words.
    sql`lc_messages = 'en_US', sql_notes = 0`,
  ];
  return statement`set session ${joined(settings)}`;
}

export function statementFault(error: unknown, settings: SourceSettings): Error {
  const { errno = 0, sqlState } = error as { errno?: number; sqlState?: string };
  const sentence = `${messageOf(error)}.`;
  if (error instanceof UserError) return error;
  if (TIMEOUTS.includes(errno)) return new TimedOut(settings, sentence);
  if (!sqlState || sqlState.startsWith('08') || errno === 1927) return networkFault(settings, error);
  if (SERVER_FAULTS.includes(errno)) return new NoAnswer(`The server could not answer: ${sentence}`, true);
  if (DENIALS.includes(errno)) return new Denied(sentence);
  const [, name] = /'(.+?)' /.exec(sentence) ?? [];
  if (errno === NO_SUCH_TABLE) return new NoSuchTable(sentence, name);
  if (errno === NO_SUCH_COLUMN && name) return new NoSuchColumn(name);
  return STATEMENT_FAULTS.includes(errno) ? new UserError(sentence, { cause: error }) : valueFault(error);
}

/** The driver's own `destroy` only half closes the socket, which a silent server would keep open. */
export function drop(connection: Connection): void {
  connection.destroy();
  (connection as Connection & { stream: Socket }).stream.destroy();
}
