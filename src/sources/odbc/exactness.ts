import { doubleQuoted, singleQuoted } from '../../sql/dialect.js';
import { sql, statement, type Sql } from '../../sql/sql.js';
import { collect, inTurn } from '../../support/collections.js';
import { attempt, type Attempt } from '../../support/errors.js';
import { Exact } from '../../support/exact.js';
import { shortened } from '../../support/wording.js';
import { isFaultOfStatement } from '../faults.js';
import type { Exactness, Source } from '../source.js';
import type { OdbcConnection } from './connection.js';
import { answerTo, type Phrases } from './phrases.js';

interface Trial {
  what: string;
  text: string;
  /** It differs only at the very end. A server that cannot tell the two apart has no such values to lose. */
  neighbour: string;
  /** The ways in which servers write such a value. */
  spellings: ((text: string) => Sql)[];
  isSame?(fetched: string, text: string): boolean;
}

const figures = (text: string): Sql => text as Sql;
const castTo = (type: Sql) => (text: string) => sql`cast(${singleQuoted(text)} as ${type})`;
const isSameNumber = (fetched: string, text: string): boolean => new Exact(text).eq(fetched);
const LETTERS = 'ž€漢😀';
const LONG = 'abcdefghij'.repeat(390);

const TRIALS: Trial[] = [
  {
    what: 'large integers',
    text: '9007199254740993',
    neighbour: '9007199254740992',
    spellings: [figures],
    isSame: isSameNumber,
  },
  {
    what: 'decimals of 29 digits',
    text: '-12345678901234567890.123456789',
    neighbour: '-12345678901234567890.123456788',
    spellings: [castTo(sql`decimal(38, 9)`), castTo(sql`numeric`)],
    isSame: isSameNumber,
  },
  {
    what: 'floating point',
    text: '3.0000000000000004e-1',
    neighbour: '3.0e-1',
    spellings: [castTo(sql`double precision`), figures],
    isSame: (fetched, text) => Number(fetched) === Number(text),
  },
  {
    what: 'microseconds',
    text: '2001-02-03 04:05:06.123456',
    neighbour: '2001-02-03 04:05:06.123457',
    spellings: [(text) => sql`{ts ${singleQuoted(text)}}`, castTo(sql`datetime2`)],
    isSame: (fetched, text) => fetched.includes(text.slice(-10)),
  },
  {
    what: 'letters of other scripts',
    text: LETTERS,
    neighbour: `${LETTERS}a`,
    spellings: [(text) => sql`N${singleQuoted(text)}`, singleQuoted],
  },
  { what: 'long text', text: `${LONG}y`, neighbour: `${LONG}z`, spellings: [singleQuoted] },
];

function faultIn({ what, text, isSame = Object.is }: Trial, outcome: Attempt<string>): string | undefined {
  if (!outcome.ok && !isFaultOfStatement(outcome.error)) throw outcome.error;
  if (!outcome.ok) return `${what} cannot be fetched: ${outcome.error.message}`;
  if (outcome.value !== 'NULL' && isSame(outcome.value, text)) return undefined;
  return `the driver changes ${what}: ${shortened(text, 40)} arrives as ${shortened(outcome.value, 40)}.`;
}

/** Has the server make awkward values, and fetches each in the way that a run would. */
export async function tryExactness(
  source: Source,
  connection: OdbcConnection,
  { noTable, length }: Phrases,
): Promise<Exactness> {
  async function constantsFor({ text, neighbour, spellings }: Trial): Promise<Sql[]> {
    const usable = await inTurn(spellings, async (spell) => {
      const differs = sql`select case when ${spell(text)} <> ${spell(neighbour)} then 1 else 0 end as v${noTable}`;
      return (await answerTo(connection, differs)) === '1' ? [spell(text)] : [];
    });
    return usable.flat();
  }
  async function fetched(constant: Sql): Promise<string> {
    const { from, columns } = await source.table({ query: sql`select ${constant} as v${noTable}` });
    const [row] = await collect(source.query(statement`select ${doubleQuoted(String(columns[0]?.name))} from ${from}`));
    return row?.[0] ?? 'NULL';
  }

  const found: Exactness = { exact: [], untried: [], faults: [] };
  for (const trial of TRIALS) {
    // The server itself may spoil a value in one of its spellings, so one that arrives whole is proof enough.
    const faults = await inTurn(await constantsFor(trial), async (constant) =>
      faultIn(trial, await attempt(() => fetched(constant))),
    );
    if (!faults.length) found.untried.push(trial.what);
    else if (faults.includes(undefined)) found.exact.push(trial.what);
    else found.faults.push(String(faults.at(-1)));
  }
  // Text that is misread on its way there is misread back again, so only the server can tell.
  const counted = length && (await answerTo(connection, sql`select ${length(sql`'žé'`)} as v${noTable}`));
  if (Number(counted) > 2)
    found.faults.push('the server does not take the driver\'s text for UTF-8. Set its character set in "connection".');
  return found;
}
