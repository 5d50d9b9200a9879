import { singleQuoted } from '../../sql/dialect.js';
import { joined, predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import type { Kind } from './kinds.js';
import { PACK_MARK } from './process/packs.js';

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
  /** Makes a pack of texts, none of which is NULL. Fetching takes its time by the cell, and hardly by the character. */
  pack?: (texts: Sql[]) => Sql;
  /** Where a column may hold any type: the condition for a value that is not of the declared one. It never holds for NULL. */
  misfits?: Partial<Record<Kind, (value: Sql) => Predicate>>;
}

// A cast prints 15 digits, which is all that an amount has. `quote` prints more where they are needed, and is slower.
const withAllDigits = (value: Sql): Sql =>
  sql`case when (${value} between -1e11 and 1e11 and round(${value} * 1e4) / 1e4 = ${value}) or typeof(${value}) <> 'real'
    then cast(${value} as text) else quote(${value}) end`;
// Numbers sort before all text, and bytes after it. The plus keeps the column's type from converting either side.
const isNumber = (value: Sql): Predicate => predicate`+${value} < ''`;
const isNoNumber = (value: Sql): Predicate => predicate`+${value} >= ''`;
// Most times have no fraction, and are tested in a third of the time if nothing is cut from them.
const isNoTime = (value: Sql): Predicate =>
  predicate`case when length(${value}) = 19 then datetime(${value}, '+0 days') is not ${value} collate binary
    else datetime(substr(${value}, 1, 19), '+0 days') is not substr(${value}, 1, 19) or substr(${value}, 20) glob '*[^.0-9]*' end`;

const KNOWN_DRIVERS: KnownDriver[] = [
  {
    library: /psqlodbc/i,
    // By default it holds a whole answer in memory, and describes a boolean as text.
    settings: { UseDeclareFetch: '1', Fetch: '2000', BoolsAsChar: '0' },
    blocks: 'always',
    // A number of no stated size may have more digits than the usual cast keeps.
    asText: { decimal: (value) => sql`cast(${value} as varchar)` },
    // The standard's own way, since this driver also serves PostgreSQL's offshoots.
    pack: (texts) =>
      joined(
        texts.flatMap((text) => [text, singleQuoted(PACK_MARK)]),
        sql` || `,
      ),
  },
  // In blocks it loses count of its rows, and ends an answer early without saying so.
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
    pack: (texts) => sql`printf(${singleQuoted(`%s${PACK_MARK}`.repeat(texts.length))}, ${joined(texts)})`,
    misfits: {
      // What a query computes is described as text, and then sent in the type of its first value.
      text: isNumber,
      integer: (value) => predicate`typeof(${value}) <> 'integer' and ${value} is not null`,
      decimal: isNoNumber,
      double: isNoNumber,
      boolean: (value) => predicate`${value} not in (0, 1)`,
      date: (value) => predicate`date(${value}, '+0 days') is not ${value} collate binary`,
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
