import { doubleQuoted } from '../../sql/dialect.js';
import { sql, statement, type Sql } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import { isFaultOfStatement } from '../faults.js';
import type { OdbcConnection } from './connection.js';

type Phrase = (value: Sql) => Sql;

/** The few things that servers spell differently. Each is the first spelling that gives the right answer on this one. */
export interface Phrases {
  /** What a SELECT of constants ends with. */
  noTable: Sql;
  name(identifier: string): Sql;
  /** For numbers and times. */
  asText: Phrase;
  /** Whether `asText` gives a time in ISO 8601, with all its digits. It then has its offset too. */
  printsIsoTimes: boolean;
  length?: Phrase;
  substring?(value: Sql, start: number, length: number): Sql;
  /** The database that the connection is in. */
  catalog?: string;
}

const NO_TABLES = [sql``, sql` from dual`, sql` from sysibm.sysdummy1`];
const QUOTINGS = [doubleQuoted, (name: string) => `\`${name.replaceAll('`', '``')}\`` as Sql];
const TEXT_CASTS = [sql`varchar(255)`, sql`char`, sql`string`].map(
  (type): Phrase =>
    (value) =>
      sql`cast(${value} as ${type})`,
);
const LENGTHS = [sql`char_length`, sql`length`, sql`len`].map(
  (name): Phrase =>
    (value) =>
      sql`${name}(${value})`,
);
const SUBSTRINGS = [sql`substr`, sql`substring`].map(
  (name) => (value: Sql, start: number, length: number) => sql`${name}(${value}, ${start}, ${length})`,
);

/** By connection string. Trying a spelling that fails leaves a line in the server's log, so it is done once. */
const learned = new Map<string, Phrases>();

export async function phrasesOf(connection: OdbcConnection): Promise<Phrases> {
  const phrases = learned.get(connection.text) ?? (await learn(connection));
  learned.set(connection.text, phrases);
  connection.ping = statement`select 1${phrases.noTable}`;
  return phrases;
}

/** The one value that a statement gives. Undefined if the server refuses it. */
export async function answerTo(connection: OdbcConnection, select: Sql): Promise<string | null | undefined> {
  try {
    return (await connection.use((driver) => driver.call('firstRow', { sql: select, isGuarded: false }))).row[0];
  } catch (error) {
    if (isFaultOfStatement(error)) return undefined;
    throw error;
  }
}

async function learn(connection: OdbcConnection): Promise<Phrases> {
  async function first<T>(spellings: T[], trial: (spelling: T) => Sql, answer: string): Promise<T | undefined> {
    for (const spelling of spellings) if ((await answerTo(connection, trial(spelling))) === answer) return spelling;
    return undefined;
  }
  function needed<T>(spelling: T | undefined, purpose: string): T {
    if (spelling !== undefined) return spelling;
    throw new UserError(`Source "${connection.settings.name}" takes none of the ways that Assay knows to ${purpose}.`);
  }

  const noTable = needed(await first(NO_TABLES, (end) => sql`select 1${end}`, '1'), 'select a constant');
  connection.ping = statement`select 1${noTable}`;
  const select = (value: Sql): Sql => sql`select ${value} as v${noTable}`;
  const named = (quote: Phrases['name']): Sql =>
    sql`select t.${quote('a b')} from (select 1 as ${quote('a b')}${noTable}) t`;
  const name = needed(await first(QUOTINGS, named, '1'), 'quote a name');
  const printed = (cast: Phrase): Sql => select(cast(sql`1234567890123456789`));
  const asText = needed(await first(TEXT_CASTS, printed, '1234567890123456789'), 'cast a number to text');
  const time = await answerTo(connection, select(asText(sql`{ts '2001-02-03 04:05:06.123456'}`)));
  return {
    noTable,
    name,
    asText,
    printsIsoTimes: time === '2001-02-03 04:05:06.123456',
    length: await first(LENGTHS, (length) => select(length(sql`'abc'`)), '3'),
    substring: await first(SUBSTRINGS, (substring) => select(substring(sql`'abcd'`, 2, 2)), 'bc'),
    catalog: (await answerTo(connection, select(sql`{fn database()}`))) || undefined,
  };
}
