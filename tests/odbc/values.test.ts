import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import fc from 'fast-check';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { kindOf } from '../../src/sources/odbc/kinds.js';
import { withSources } from '../../src/sources/open-sources.js';
import { collect } from '../../src/support/collections.js';
import { Exact } from '../../src/support/exact.js';
import { DRIVERS, odbcMariadb, odbcPostgres, odbcSqlite, projectOn } from '../helpers/odbc.js';
import { Project, verdicts } from '../helpers/project.js';
import { relayFor } from '../helpers/relay.js';

const quoted = (text) => `'${text}'`;
const ROWS = { n: { kind: 'metric', metric: 'row_count', min: 0 } };

async function fill({ sql }, type, literals) {
  await sql('drop table if exists t');
  await sql(`create table t (id integer, c ${type})`);
  await sql(`insert into t values ${literals.map((literal, id) => `(${id}, ${literal})`)}`);
}

/** What DuckDB holds of the table, as text. */
async function heldRows(database, values, request = { table: 't' }) {
  const { sources } = await loadConfig(projectOn(database, ROWS).configPath);
  return withSources(sources, {}, async (opened) => {
    const source = await opened.get('db');
    const { from } = await source.table(request);
    return collect(source.query(`select ${values} from ${from} order by id`));
  });
}

async function arriving(database, type, literals, { request, value = 'c' } = {}) {
  await fill(database, type, literals);
  return (await heldRows(database, [value], request)).flat();
}

/** Makes a table with a column of each type, and gives back what arrives of these rows of texts. */
async function roundTrip(database, types, rows) {
  const names = types.map((_, index) => `c${index}`);
  const literals = rows.map((row, id) => `(${id}, ${row.map((text) => (text === null ? 'null' : quoted(text)))})`);
  await database.sql('drop table if exists t');
  await database.sql(`create table t (id integer, ${names.map((name, index) => `${name} ${types[index]}`)})`);
  await database.sql(`insert into t values ${literals}`);
  return heldRows(database, names);
}

describe.each(DRIVERS)('with the $name driver', ({ name, create }) => {
  let database;
  beforeAll(async () => void (database = await create()));
  const QUERY = { request: { query: 'select id, c from t' } };

  test('integers keep every digit', async () => {
    const texts = ['9223372036854775807', '-9223372036854775807', '9007199254740993', '0'];
    expect(await arriving(database, name === 'SQLite' ? 'integer' : 'bigint', [...texts, 'null'])).toEqual([
      ...texts,
      null,
    ]);
  });

  test('so do those that a query computes', async () => {
    const request = { query: 'select id, c + 1 as c from t' };
    expect(await arriving(database, 'bigint', ['9007199254740992', '1'], { request })).toEqual([
      '9007199254740993',
      '2',
    ]);
  });

  test('any decimals and doubles arrive as they are', async () => {
    const decimals = fc.sample(fc.bigInt(-(10n ** 38n) + 1n, 10n ** 38n - 1n), { seed: 1, numRuns: 300 });
    const texts = [...decimals, 1n, -1n].map((digits) => new Exact(String(digits)).div(1e9).toFixed(9));
    expect(await arriving(database, name === 'SQLite' ? 'decimal text' : 'decimal(38, 9)', texts.map(quoted))).toEqual(
      texts,
    );
    const doubles = fc.sample(fc.double({ min: -1e15, max: 1e15, noNaN: true }), { seed: 2, numRuns: 2000 });
    const amounts = fc.sample(fc.bigInt(-(10n ** 16n), 10n ** 16n), { seed: 3, numRuns: 300 }).flatMap((digits) => {
      const amount = Number(digits) / 1e4;
      return [amount, amount * (1 + Number.EPSILON), Number(digits % 10_000_000n) / 100];
    });
    const usual = [...[...doubles, ...amounts].filter((one) => Math.abs(one) > 1e-15), 0.1 + 0.2];
    const found = await arriving(
      database,
      'double precision',
      usual.map((one) => one.toExponential(20)),
    );
    expect(found.map(Number)).toEqual(usual);
  });

  test.each([2, 23, 24, 25, 70])('each of %d columns keeps its own values, and its own NULLs', async (width) => {
    const values = {
      bigint: fc.bigInt(-(2n ** 63n) + 1n, 2n ** 63n - 1n).map(String),
      text: fc.stringMatching(/^[a|]{0,3}$/),
      'decimal(9, 2)': fc.integer({ min: -999_999, max: 999_999 }).map((whole) => `${whole}.25`),
      date: fc.integer({ min: 1900, max: 2100 }).map((year) => `${year}-02-03`),
      'varchar(5)': fc.stringMatching(/^[1|]{0,3}$/),
    };
    const types = Array.from({ length: width }, (_, index) => Object.keys(values)[index % 5]);
    const row = fc.tuple(...types.map((type) => fc.option(values[type], { freq: 3 })));
    const rows = [types.map(() => null), ...fc.sample(row, { seed: width, numRuns: 250 })];
    expect(await roundTrip(database, types, rows)).toEqual(rows);
  });

  test('a negative decimal that fills its type keeps its last digit', async () => {
    const found = await arriving(database, 'decimal(4, 2)', ['-12.34', '-0.01']);
    expect(found.map(Number)).toEqual([-12.34, -0.01]);
  });

  test('times keep their fractions, in a table and in a query', async () => {
    const texts = ['2027-03-09 23:59:59.999999', '9999-12-31 00:00:00.000001', '1900-01-01 00:00:00'];
    for (const how of [{}, QUERY]) {
      const type = name === 'MariaDB' ? 'datetime(6)' : 'timestamp';
      expect(await arriving(database, type, texts.map(quoted), { ...how, value: 'cast(c as timestamp)' })).toEqual(
        texts,
      );
    }
  });

  test.each(
    { PostgreSQL: ['varchar', 'text'], MariaDB: ['longtext', 'mediumtext'], SQLite: ['varchar(10)', 'text', ''] }[name],
  )('text of any length and script arrives whole from the type "%s"', async (type) => {
    const texts = [
      ...Array(3000).fill('a'),
      'é😀 x'.repeat(20_000),
      '😀'.repeat(255),
      'b'.repeat(1020),
      'c'.repeat(1021),
      // Around the size at which the buffer of a long value has to grow, in bytes and in UTF-16.
      ...[494, 994].flatMap((least) => [0, 1, 2, 3, 4, 5, 6, 7].map((more) => `${'d'.repeat(least + more)}😀é`)),
      ...[499, 500, 501, 999, 1000, 1001].map((length) => 'e'.repeat(length)),
      ' ',
      '',
    ];
    for (const how of [{}, QUERY])
      expect(await arriving(database, type, [...texts.map(quoted), 'null'], how)).toEqual([...texts, null]);
  });

  test('bytes arrive whole', async () => {
    const digits = ['00ff00', ...[997, 998, 999, 5000].map((length) => '01'.repeat(length) + '00fe')];
    const [type, literal] = name === 'PostgreSQL' ? ['bytea', (one) => `'\\x${one}'`] : ['blob', (one) => `x'${one}'`];
    expect(await arriving(database, type, digits.map(literal), { value: 'lower(hex(c))' })).toEqual(digits);
  });

  test('odd names are quoted, and one that is a pattern to the driver finds its own table', async () => {
    const name1 = (text) =>
      name === 'MariaDB' ? `\`${text.replaceAll('`', '``')}\`` : `"${text.replaceAll('"', '""')}"`;
    const column = 'Čas `or` "time"?';
    await database.sql(`create table a1b (${name1(column)} date)`);
    await database.sql(`create table a_b (${name1(column)} varchar(9), ${name1('select')} integer)`);
    await database.sql(`insert into a_b values ('x', 1), (null, 2)`);
    const rules = { a: { kind: 'required', field: column }, b: { kind: 'range', field: 'select', max: 1 } };
    for (const table of ['a_b', 'A_B'])
      expect(verdicts(await projectOn(database, rules, { task: { table } }).evaluate())).toEqual({
        a: 'fail 1/2',
        b: 'fail 1/2',
      });
  });

  test('validate finds it exact', async () => {
    await fill(database, 'integer', [1]);
    const { status, stdout } = await projectOn(database, ROWS).cli(['validate']);
    expect(status).toBe(0);
    expect(stdout).toContain(
      `exact for large integers, ${name === 'SQLite' ? '' : 'decimals of 29 digits, '}floating point, microseconds, letters of other scripts, long text`,
    );
  });
});

test.each([
  [6, 38, 0, 'decimal'],
  [8, 38, 0, 'double'],
  [-155, 30, 3, 'instant'],
  [-155, 34, 7, 'fine time'],
])("a query's column of type %d and size %d,%d is a %s", (dataType, columnSize, decimalDigits, kind) => {
  expect(kindOf({ name: 'c', dataTypeName: '', dataType, columnSize, decimalDigits })).toBe(kind);
});

describe('PostgreSQL', () => {
  let database;
  beforeAll(async () => void (database = await odbcPostgres()));

  test('numbers of no stated size, money, single precision and JSON lose nothing', async () => {
    const numbers = ['1234567890123456789012.1234567890123', '-0.0000000000001'];
    expect(await arriving(database, 'numeric', numbers)).toEqual(numbers);
    expect(await arriving(database, 'money', ['90071992547409.93'])).toEqual(['90071992547409.9300']);
    expect(await arriving(database, 'real', ['-1.2345678e-20', '0.1'])).toEqual(['-1.2345678e-20', '0.1']);
    const json = `["${'é'.repeat(9000)}"]`;
    expect(await arriving(database, 'jsonb', [quoted(json)])).toEqual([json]);
  });

  test('a type that is only named after money keeps its digits', async () => {
    await database.sql('create domain money_amount as numeric(20, 8)');
    expect(await arriving(database, 'money_amount', ['1.12345678'])).toEqual(['1.12345678']);
  });

  test('a number of hundreds of digits keeps its size', async () => {
    const numbers = ['1e300', '-1e-300', '1.7976931348623157e308'];
    expect((await arriving(database, 'numeric', numbers)).map(Number)).toEqual(numbers.map(Number));
    await database.sql('alter table t drop column id; alter table t add column id text');
    expect((await heldRows(database, ['c'])).flat().map(Number).sort()).toEqual(numbers.map(Number).sort());
  });

  test('numbers that are too long to share a cell still arrive whole', async () => {
    const connection = `${database.connection};TextAsLongVarchar=0;MaxVarcharSize=60`;
    const types = Array(25).fill('numeric(38, 0)');
    const rows = [types.map(() => '1'), types.map((_, index) => `${10 + index}${'7'.repeat(36)}`)];
    const relay = await relayFor(connection);
    expect(await roundTrip({ ...relay, sql: database.sql }, types, rows)).toEqual(rows);
    expect(relay.sent).toMatch(/select coalesce\(.*select cast\(t\."id"/s);
  });

  test('a boolean stays one in a query', async () => {
    const request = { query: 'select * from t' };
    expect(await arriving(database, 'boolean', ['true', 'false', 'null'], { request })).toEqual([
      'true',
      'false',
      null,
    ]);
  });

  test("what may be SQL Server's money in a query is made a decimal before it is printed", async () => {
    const relay = await relayFor(database.connection);
    const request = { query: 'select * from t' };
    const found = await arriving({ ...database, connection: relay.connection }, 'decimal(19, 4)', ['1.2345'], {
      request,
    });
    expect([found, relay.sent]).toEqual([['1.2345'], expect.stringContaining('cast(t."c" as decimal(23, 4))')]);
  });

  test('NaN does not pass for a number', async () => {
    await fill(database, 'numeric', ["'NaN'", '1']);
    const rules = { r: { kind: 'type', field: 'c', type: 'number' } };
    expect(verdicts(await projectOn(database, rules).evaluate()).r).toBe('fail 1/2');
  });

  test("an instant is the same whatever the session's zone, and so is its window", async () => {
    const far = await odbcPostgres();
    await far.sql(`alter database ${/Database=(\w+)/.exec(far.connection)![1]} set timezone = 'Pacific/Kiritimati'`);
    const instants = [
      '2027-03-08 23:59:59.5+00',
      '2027-03-09 00:00:00+00',
      '2027-03-09 23:59:59.5+00',
      '2027-03-10 00:00:00+00',
    ];
    for (const request of [{ table: 't' }, { query: 'select * from t' }]) {
      expect(await arriving(far, 'timestamptz', instants.map(quoted), { request })).toEqual(instants);
      expect(verdicts(await projectOn(far, ROWS, { task: { ...request, window: 'c' } }).evaluate()).n).toBe('pass 2');
    }
  });
});

describe('MariaDB', () => {
  let database;
  beforeAll(async () => void (database = await odbcMariadb()));

  test.each([
    ['bigint unsigned', '18446744073709551615'],
    ['int unsigned', '4294967295'],
    ['smallint unsigned', '65535'],
  ])('a %s does not wrap', async (type, text) => expect(await arriving(database, type, [text])).toEqual([text]));

  test('a date of zeros is missing, and one that is in no calendar spoils only the rules on its column', async () => {
    const rules = { c: { kind: 'required', field: 'c' }, id: { kind: 'required', field: 'id' } };
    await fill(database, 'date', ["'0000-00-00'", "'2027-03-10'"]);
    expect(verdicts(await projectOn(database, rules).evaluate())).toEqual({ c: 'fail 1/2', id: 'pass 0/2' });
    await fill(database, 'date', ["'2027-05-00'", "'2027-03-10'"]);
    expect(verdicts(await projectOn(database, rules).evaluate())).toEqual({
      c: expect.stringMatching(/^error The driver gives 1 value of "c" that its type cannot hold/),
      id: 'pass 0/2',
    });
    const starred = {
      r: { kind: 'sql', query: 'select 1 as n from (select distinct * from {table}) having count(*) < 2' },
    };
    expect(verdicts(await projectOn(database, starred).evaluate()).r).toMatch(/^error The driver gives 1 value/);
  });

  test('a driver that Assay does not know, and that loses rows in blocks, is read row by row', async () => {
    await fill(database, 'integer', Array(5000).fill(1));
    const [library] = execFileSync('sh', ['-c', 'ls /usr/lib/*/odbc/libmaodbc.so'], { encoding: 'utf8' }).split('\n');
    const renamed = new Project().path('unknown.so');
    copyFileSync(library!, renamed);
    const connection = database.connection.replace('MariaDB Unicode', renamed);
    expect(verdicts(await projectOn({ connection }, { r: { kind: 'required', field: 'c' } }).evaluate()).r).toBe(
      'pass 0/5000',
    );
  });

  test('a view in another database is known to hide where its columns come from', async () => {
    const other = await odbcMariadb();
    await other.sql('create view renamed as select 1 as n');
    const table = `${/Database=(\w+)/.exec(other.connection)![1]}.renamed`;
    const { sources } = await loadConfig(projectOn(database, ROWS).configPath);
    const found = await withSources(sources, {}, async (opened) =>
      (await opened.get('db')).derivations!(['renamed'], table),
    );
    expect(found).toEqual([null]);
  });

  test('validate says when a driver changes values', async () => {
    await fill(database, 'integer', [1]);
    const { status, stdout } = await projectOn({ connection: `${database.connection};CHARSET=latin1` }, ROWS).cli([
      'validate',
    ]);
    expect([status, stdout]).toEqual([2, expect.stringContaining("does not take the driver's text for UTF-8")]);
  });
});

describe('SQLite', () => {
  let database;
  beforeAll(async () => void (database = await odbcSqlite()));

  test.each([
    ['integer', ["'abc'", '1.5', '7']],
    ['date', ["'soon'", "'2027-02-30'", "'2027-02-03'"]],
    ['timestamp', ["'soon'", "'2027-02-30 01:00:00'", "'2027-02-03T01:00:00+01:00'"]],
  ])('values that are not of the declared %s are found', async (type, literals) => {
    await fill(database, type, literals);
    expect(verdicts(await projectOn(database, { r: { kind: 'type', field: 'c', type } }).evaluate()).r).toBe(
      'fail 2/3',
    );
  });

  test('so is one among amounts, in the last of very many columns', async () => {
    const others = Array.from({ length: 1500 }, (_, index) => `o${index} integer`);
    await database.sql('drop table if exists t');
    await database.sql(`create table t (id integer, ${others}, c decimal(9, 2))`);
    await database.sql("insert into t (id, c) values (1, 1.5), (2, 'n.a.x'), (3, null), (4, 7)");
    const rules = { r: { kind: 'type', field: 'c', type: 'number' } };
    expect(verdicts(await projectOn(database, rules).evaluate()).r).toBe('fail 1/3');
  });

  test('nanoseconds tell times apart, also beside the end of time, and move none to the next day', async () => {
    const times = ['2027-03-09 23:59:59.999999998', '2027-03-09 23:59:59.999999999', '9999-12-31 23:59:59.9999999'];
    await fill(database, 'timestamp(9)', times.map(quoted));
    const rules = {
      ...ROWS,
      u: { kind: 'unique', field: 'c' },
      r: { kind: 'range', field: 'c', max: '2100-01-01', scope: 'table' },
    };
    expect(verdicts(await projectOn(database, rules, { task: { window: 'c' } }).evaluate())).toEqual({
      n: 'pass 2',
      u: 'pass 0/3',
      r: 'fail 1/3',
    });
  });

  test('a time is read whatever the collation of its column', async () => {
    await fill(database, 'timestamp collate uint', ["'2027-02-03 04:05:06'"]);
    expect(await heldRows(database, ['c'])).toEqual([['2027-02-03 04:05:06']]);
  });

  test('an empty text that comes among numbers during a run does not pass for NULL', async () => {
    await fill(database, 'integer', ['1']);
    const { sources } = await loadConfig(projectOn(database, ROWS).configPath);
    const reading = withSources(sources, {}, async (opened) => {
      const source = await opened.get('db');
      const { from } = await source.table({ table: 't' });
      await database.sql("insert into t values (1, '')");
      return collect(source.query(`select id, c from ${from}`));
    });
    await expect(reading).rejects.toThrow('1 value of "c" that its type cannot hold');
  });

  test('a text too long to be taken in pieces is an error', async () => {
    await fill(database, 'varchar', [quoted('a'.repeat(300_000))]);
    expect(verdicts(await projectOn(database, { r: { kind: 'length', field: 'c', max: 2000 } }).evaluate()).r).toMatch(
      /^error The driver cuts the values of "c" short, and one has a length of 300,000/,
    );
  });
});
