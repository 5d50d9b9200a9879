import { predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import type { Kind } from './kinds.js';

/** What Assay has found, by testing it, that one driver needs. Every other is taken by the standard alone. */
export interface KnownDriver {
  /** Matches the file of its library. Before the first connection, it is held against the connection string. */
  library: RegExp;
  /** Added to a connection string that does not set them. */
  settings?: Record<string, string>;
  /** Whether it can fetch many rows at once, even with long values, or never. Any other is tried where none is long. */
  blocks?: 'always' | 'never';
  /** A value as text, where the usual way loses some of it. */
  asText?: Partial<Record<Kind, (value: Sql) => Sql>>;
  /** Where a column may hold any type: the condition for a value that is not of the declared one. */
  misfits?: Partial<Record<Kind, (value: Sql) => Predicate>>;
}

const withAllDigits = (value: Sql): Sql =>
  sql`case typeof(${value}) when 'real' then quote(${value}) else cast(${value} as text) end`;
const isNoNumber = (value: Sql): Predicate => predicate`typeof(${value}) in ('text', 'blob')`;
const isNoTime = (value: Sql): Predicate =>
  predicate`datetime(substr(${value}, 1, 19), '+0 days') is not substr(${value}, 1, 19) or substr(${value}, 20) glob '*[^.0-9]*'`;

const KNOWN_DRIVERS: KnownDriver[] = [
  // By default it holds a whole answer in memory, and describes a boolean as text.
  { library: /psqlodbc/i, settings: { UseDeclareFetch: '1', Fetch: '2000', BoolsAsChar: '0' }, blocks: 'always' },
  // It ends an answer after the first block, and says nothing.
  { library: /maodbc/i, settings: { CHARSET: 'utf8mb4' }, blocks: 'never' },
  {
    library: /sqlite3odbc|driver=\{?sqlite3/i,
    // By default it holds a whole answer in memory, and makes an empty database of a misspelled name.
    settings: { StepAPI: '1', NoCreat: '1' },
    blocks: 'always',
    asText: {
      decimal: withAllDigits,
      double: withAllDigits,
      loose: withAllDigits,
      binary: (value) => sql`case when ${value} is not null then hex(${value}) end`,
    },
    misfits: {
      // What a query computes is described as text, and then sent in the type of its first value.
      text: (value) => predicate`typeof(${value}) in ('integer', 'real')`,
      integer: (value) => predicate`typeof(${value}) not in ('integer', 'null')`,
      decimal: isNoNumber,
      double: isNoNumber,
      boolean: (value) => predicate`${value} not in (0, 1)`,
      date: (value) => predicate`date(${value}, '+0 days') is not ${value}`,
      timestamp: (value) => predicate`${isNoTime(value)} or length(${value}) > 26`,
      instant: (value) => predicate`${isNoTime(value)} or length(${value}) > 26`,
      'fine time': isNoTime,
    },
  },
];

export const driverAmong = (libraries: string[]): KnownDriver | undefined =>
  KNOWN_DRIVERS.find(({ library }) => libraries.some((path) => library.test(path)));

export function withSettings(connection: string, { settings = {} }: Partial<KnownDriver>): string {
  const unset = Object.entries(settings).filter(([key]) => !new RegExp(`(^|;)\\s*${key}\\s*=`, 'i').test(connection));
  return [connection.replace(/;\s*$/, ''), ...unset.map((pair) => pair.join('='))].join(';');
}
