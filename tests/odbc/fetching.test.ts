import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { parse } from 'yaml';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { withSources } from '../../src/sources/open-sources.js';
import { daemonOn } from '../helpers/daemon.js';
import { DRIVERS, odbcPostgres, odbcSqlite, projectOn, valuesOf } from '../helpers/odbc.js';
import { NOW, Project, until, verdicts } from '../helpers/project.js';
import { relayFor } from '../helpers/relay.js';

const POSITIVE = { r: { kind: 'range', field: 'n', min: 1 } };
const dayOf = (id, now = NOW) => new Date(+now - (id % 50) * 86_400_000).toISOString().slice(0, 10);
const errorOf = async (project) => (await project.evaluate()).results.find(({ status }) => status === 'error')?.message;

/** 20,000 rows over 50 days. Every thousandth has no positive `n`. */
async function filled(create, now = NOW) {
  const database = await create();
  await database.sql(
    'create table t (id integer primary key, n integer, at timestamp null, private_note varchar(300))',
  );
  const rowAt = (id) => `${id}, ${(id - 1) % 1000}, '${dayOf(id, now)} 00:00:01', '${'x'.repeat(200)}'`;
  await database.sql(`insert into t values ${valuesOf(20_000, rowAt)}`);
  return database;
}

describe.each(DRIVERS.slice(0, 2))('with the $name driver', ({ create }) => {
  let database;
  beforeAll(async () => void (database = await filled(create)));

  test('only the columns and the window that the rules need are fetched', async () => {
    const relay = await relayFor(database.connection);
    expect(verdicts(await projectOn(relay, POSITIVE, { task: { key: 'id' } }).evaluate({ causes: false })).r).toBe(
      'fail 20/20000',
    );
    const whole = relay.received;
    expect(
      verdicts(await projectOn(relay, POSITIVE, { task: { key: 'id', window: 'at' } }).evaluate({ causes: false })).r,
    ).toBe('fail 20/400');
    expect(whole).toBeLessThan(20_000 * 50);
    expect(relay.received - whole).toBeLessThan(whole / 8);
    expect(relay.sent).toMatch(/t\.["`]n["`]/);
    expect(relay.sent).not.toContain('private_note');
  });

  test('a run on new rows fetches only those', async () => {
    const own = await filled(create);
    const relay = await relayFor(own.connection);
    const daemon = await daemonOn(projectOn(relay, POSITIVE, { task: { window: { field: 'id', size: 'run' } } }));
    expect(verdicts(await daemon.run('t')).r).toBe('fail 20/20000');
    const first = relay.received;
    await own.sql('insert into t (id, n) values (20001, 0), (20002, 5)');
    expect(verdicts(await daemon.run('t')).r).toBe('fail 1/2');
    expect(relay.received - first).toBeLessThan(first / 10);
    await own.sql('delete from t where id > 3');
    expect(verdicts(await daemon.run('t')).r).toBe('fail 1/3');
  });

  test.each([100_000, 200_000, 300_000])('a connection that breaks after %d bytes is an error', async (failAfter) => {
    const relay = Object.assign(await relayFor(database.connection), { failAfter });
    const { results } = await projectOn(relay, POSITIVE, { task: { key: 'id' } }).evaluate();
    expect(relay.received).toBeGreaterThan(failAfter);
    expect(results).toMatchObject([{ status: 'error', message: expect.stringContaining('the connection was lost') }]);
  });

  test.each([
    [100_000, /cancelled after 2 s/],
    [0, /no answer in 2 s/],
  ])('a server that goes silent after %d bytes meets the time limit', async (failAfter, message) => {
    const relay = Object.assign(await relayFor(database.connection), { failAfter, failure: 'silence' });
    expect(await errorOf(projectOn(relay, POSITIVE, { source: { timeout: '2s' } }))).toMatch(message);
  });

  test('a wrong password is named and not shown', async () => {
    const connection = database.connection.replace(/PWD=.*/, 'PWD=quite-wrong');
    const { stdout, stderr } = await projectOn({ connection }, POSITIVE).cli(['check']);
    expect(stdout + stderr).toContain('Check the user, password and database in "connection"');
    expect(stdout + stderr).not.toContain('quite-wrong');
  });
});

describe.each(DRIVERS)('with the $name driver', ({ create }) => {
  test('init watches every table and view, and its rules pass until a fault comes', async () => {
    const database = await filled(create, new Date());
    await database.sql('create view v as select id, n from t');
    const project = new Project();
    const { status, stderr } = await project.cli(['init', `odbc:${database.connection}`, '--timezone', 'UTC']);
    expect([status, stderr]).toEqual([0, '']);
    const tasks = Object.assign(
      {},
      ...readdirSync(project.path('tables')).map((name) => parse(project.read(`tables/${name}`)).tasks),
    );
    expect(tasks).toMatchObject({ t: { key: ['id'], window: { field: 'at' } }, v: { table: 'v' } });
    // No key that a driver reports is taken to be enforced.
    expect(tasks.t.rules).toContainEqual(expect.objectContaining({ kind: 'unique' }));
    expect(project.read('assay.yaml')).not.toContain('PWD');
    expect((await project.cli(['check'])).status).toBe(0);
    await database.sql('update t set n = null where id < 100');
    expect((await project.cli(['check'])).status).toBe(1);
  });

  test('a table over the limit is refused, and its window is not', async () => {
    const [database, source] = [await filled(create), { rowLimit: 1000 }];
    expect(await errorOf(projectOn(database, POSITIVE, { source }))).toMatch(
      /^t has 20,000 rows to fetch, and the source's "rowLimit" is 1,000/,
    );
    expect(verdicts(await projectOn(database, POSITIVE, { source, task: { window: 'at' } }).evaluate()).r).toBe(
      'fail 20/400',
    );
  });
});

describe('on PostgreSQL', () => {
  let database;
  beforeAll(async () => void (database = await filled(odbcPostgres)));
  const SLOW = 'select id, n from t, pg_sleep(100)';
  const sleepers = async () =>
    (await database.sql("select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"))
      .length;
  const driversOf = ({ pid }) =>
    execFileSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' })
      .trim()
      .split('\n')
      .map(Number);
  const isAlive = (pid) =>
    /^[^Z]/.test(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' }));

  test('fewer rows than the server counts are an error', async () => {
    // Every second statement that reads the view gets half of it.
    await database.sql(`create sequence reads;
      create view shifty as select * from t where id % (select 1 + (nextval('reads') + 1) % 2) = 0`);
    expect(await errorOf(projectOn(database, POSITIVE, { task: { table: 'shifty' } }))).toMatch(
      /gave [12]0,000 rows, but the server counts [12]0,000/,
    );
  });

  test('rows that come during the fetch are no error', async () => {
    await database.sql(
      `create sequence loads; create view growing as select * from t where id <= (select 100 * nextval('loads'))`,
    );
    expect(verdicts(await projectOn(database, POSITIVE, { task: { table: 'growing' } }).evaluate()).r).toBe(
      'fail 1/200',
    );
  });

  test('a statement that is overdue is cancelled on the server', async () => {
    expect(await errorOf(projectOn(database, POSITIVE, { source: { timeout: '2s' }, task: { query: SLOW } }))).toMatch(
      /cancelled after/,
    );
    await until(async () => !(await sleepers()), 10_000);
  });

  test.each(['SIGINT', 'SIGKILL'])('%s to Assay leaves no driver behind', async (signal) => {
    const run = projectOn(database, POSITIVE, { task: { query: SLOW } }).start(['check']);
    await until(sleepers);
    const [driver] = driversOf(run.child);
    run.child.kill(signal);
    await until(() => !isAlive(driver), 10_000);
    await until(async () => !(await sleepers()), 10_000);
  });

  test('a driver that crashes is an error, and Assay goes on', async () => {
    const run = projectOn(database, POSITIVE, { task: { query: 'select id, n from t, pg_sleep(3)' } }).start(['check']);
    await until(sleepers);
    process.kill(driversOf(run.child)[0]!, 'SIGSEGV');
    expect([await run.ended, run.stdout]).toEqual([2, expect.stringContaining('the driver ended with SIGSEGV')]);
  });

  test.each(['नाम', 'cena_€'])('the column %s is fetched for SQL that names it without quotes', async (name) => {
    const task = { query: `select n, id as "${name}" from t`, where: `${name} <= 10` };
    expect(verdicts(await projectOn(database, POSITIVE, { task }).evaluate()).r).toBe('fail 1/10');
  });

  test('long values are selected last, as the standard asks', async () => {
    const relay = await relayFor(database.connection);
    const rules = { ...POSITIVE, note: { kind: 'required', field: 'note' } };
    const task = { query: "select cast('a' as text) as note, n from t" };
    expect(verdicts(await projectOn(relay, rules, { task }).evaluate())).toEqual({
      r: 'fail 20/20000',
      note: 'pass 0/20000',
    });
    expect(relay.sent).toMatch(/select cast\(t\."n" [^,]*, t\."note" from/);
  });

  test('a row that comes during a run, with the highest value, is checked by the next', async () => {
    await database.sql(`create table arrivals as select 1 as batch, 1 as n;
      create sequence looks;
      create view arriving as select * from arrivals union all select 1, 0 where (select nextval('looks')) > 2`);
    const task = { table: 'arriving', window: { field: 'batch', size: 'run' } };
    const daemon = await daemonOn(projectOn(database, POSITIVE, { task }));
    expect(verdicts(await daemon.run('t')).r).toBe('pass 0/1');
    expect(verdicts(await daemon.run('t')).r).toBe('fail 1/2');
  });

  test('a statement that still waits when the run ends starts no new driver', async () => {
    const { sources } = await loadConfig(projectOn(database, POSITIVE).configPath);
    const { left } = await withSources(sources, {}, async (opened) => {
      const source = await opened.get('db');
      return { left: Promise.allSettled([1, 2, 3].map((n) => source.table({ query: `select ${n} as n` }))) };
    });
    expect((await left).at(-1)).toMatchObject({ reason: { message: expect.stringContaining('was closed') } });
  });

  test.each([
    'with t as (select * from t) select * from t where n = 0',
    'with a as (select * from t), t as (select * from a) select * from t where n = 0',
    'select * from t where n in (with t as (select 0 as n) select n from t)',
    'with recursive r as (select 1 as i union all select i + 1 from r where i < 20) select * from r',
  ])('a common table hides a real one only where it is in sight: %s', async (query) => {
    expect(verdicts(await projectOn(database, { r: { kind: 'sql', query } }).evaluate()).r).toBe('fail 20/20000');
  });

  test("a date that is read as a time is in the hour of its source's midnight", async () => {
    await database.sql("create table days as select date '2027-03-10' as day, 0 as n");
    const project = projectOn(database, POSITIVE, {
      timezone: 'America/Los_Angeles',
      fields: { day: { type: 'timestamp' } },
      source: { timezone: 'Asia/Tokyo' },
      task: { table: 'days', window: { field: 'day', size: 'hour' } },
    });
    expect(verdicts(await project.evaluate({ now: new Date('2027-03-09T16:10:00Z') })).r).toBe('fail 1/1');
  });

  test('a query changes nothing', async () => {
    await database.sql(`create table kept as select 1 as n;
      create function emptied() returns int language sql as 'delete from kept; select 1'`);
    await projectOn(database, POSITIVE, { task: { query: 'select emptied() as n' } }).evaluate();
    for (const query of ['select 1 as n; delete from kept', 'select 1 as n) a, (select 1 as m'])
      expect(await errorOf(projectOn(database, POSITIVE, { task: { query } }))).toMatch(/must be a single SELECT/);
    expect(await database.sql('select n from kept')).toEqual([{ n: 1 }]);
  });

  test.each(['', 'denied ', 'locked '])('a value "%s…" that the server trips over is not shown', async (lead) => {
    const query = `select cast('${lead}' || private_note as integer) as n from t`;
    expect(await errorOf(projectOn(database, POSITIVE, { task: { query } }))).toMatch(
      /^The query failed on a value, which is not shown: [^x]*x for type integer\.$/,
    );
  });

  test('a name that several schemas have means what it means to the server', async () => {
    await database.sql(`create schema archive; create table archive.twice as select 0 as n; create table twice as select 1 as n;
      create table archive.once as select 0 as n`);
    const on = async (table) => verdicts(await projectOn(database, POSITIVE, { task: { table } }).evaluate()).r;
    expect([await on('twice'), await on('archive.twice'), await on('once')]).toEqual([
      'pass 0/1',
      'fail 1/1',
      'error Source "db" has no table "once". Another schema has one: "archive.once".',
    ]);
    const { sources } = await loadConfig(projectOn(database, POSITIVE).configPath);
    expect(await withSources(sources, {}, async (opened) => (await opened.get('db')).tableNames())).toEqual(
      expect.arrayContaining(['t', 'archive.once']),
    );
  });

  test('namesakes give a column the type that they agree on', async () => {
    await database.sql(`create schema staging; create table staging."Paid" (n money); create table "Paid" (n money);
      insert into "Paid" values (90071992547409.93)`);
    const rules = { r: { kind: 'metric', metric: 'max', field: 'n', min: 0 } };
    expect(verdicts(await projectOn(database, rules, { task: { table: 'paid' } }).evaluate()).r).toBe(
      'pass 90071992547409.93',
    );
  });
});

test.each([
  ['Driver=Nonesuch', 'Check Driver or DSN in "connection"'],
  ['DSN=nonesuch', 'Check Driver or DSN in "connection"'],
])('the connection %s says what to check', async (connection, advice) => {
  expect(await errorOf(projectOn({ connection }, POSITIVE))).toContain(advice);
});

test('a misspelled SQLite file is not made', async () => {
  const { connection } = await odbcSqlite();
  expect(await errorOf(projectOn({ connection: `${connection}x` }, POSITIVE))).toMatch(/^Cannot reach source/);
  expect(readdirSync(/Database=(.*)\//.exec(connection)![1]!)).toEqual(['data.db']);
});
