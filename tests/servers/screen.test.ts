import { named, Project, verdicts } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

async function verdictsOn(source, rules, task = {}) {
  const tasks = { t: { source: 'data', table: 'orders', rules: named(rules), ...task } };
  return verdicts(
    await new Project({ 'assay.yaml': { sources: { data: source }, tasks } }).evaluate({ causes: false }),
  );
}

test.each([
  ['PostgreSQL', postgresDatabase, 'select 1 as n from pg_sleep(5)'],
  ['MariaDB', mysqlDatabase, 'select 1 + sleep(5) as n'],
])('on %s, a list that takes too long costs the other rules nothing', async (_, create, query) => {
  const { sql, ...source } = await create();
  await sql('create table orders (n integer); insert into orders values (1), (-1)');
  const rules = {
    known: { kind: 'reference', field: 'n', in: { query } },
    sound: { kind: 'range', field: 'n', min: 0 },
  };
  expect(await verdictsOn(source, rules, { timeout: '1s' })).toEqual({
    known: expect.stringMatching(/^error The query was cancelled/),
    sound: 'fail 1/2',
  });
});

test('a row that a list matches twice is counted once by the other rules', async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql(`create table orders (n float8); insert into orders values (0.1), (1);
    create table list (n numeric); insert into list values (0.1), (0.1000000000000000000001)`);
  const rules = {
    known: { kind: 'reference', field: 'n', in: { table: 'list' } },
    r: { kind: 'range', field: 'n', min: 1 },
  };
  expect((await verdictsOn(source, rules)).r).toBe('fail 1/2');
});

test('rows that a moving clock lets in are not counted as checked without being looked at', async () => {
  const { sql, ...source } = await mysqlDatabase();
  await sql(`create table orders (n integer, at datetime(6));
    insert into orders select -1, utc_timestamp(6) + interval seq * 500 microsecond from seq_1_to_40000`);
  const rules = { r: { kind: 'range', field: 'n', min: 0 } };
  expect((await verdictsOn(source, rules, { where: 'at < utc_timestamp(6)' })).r).toMatch(/^fail (\d+)\/\1$/);
});

test('on MariaDB, text repeats although it is sorted among text that differs by a NUL, or only far on', async () => {
  const { sql, ...source } = await mysqlDatabase();
  await sql(`create table orders (short varchar(10) character set latin1, wide text, n integer);
    insert into orders select concat('é', repeat(char(0), seq % 3)), concat(repeat('x', 2000), seq % 3), 1 from seq_1_to_6`);
  const rules = {
    short: { kind: 'unique', field: 'short' },
    wide: { kind: 'unique', field: 'wide' },
    both: { kind: 'unique', fields: ['short', 'n'] },
    grouped: { kind: 'unique', field: 'n', groupBy: 'short' },
  };
  const { short, wide, both, ...groups } = await verdictsOn(source, rules);
  expect([short, wide, both]).toEqual(Array(3).fill('fail 6/6'));
  expect(Object.values(groups)).toEqual(Array(3).fill('fail 2/2'));
});
