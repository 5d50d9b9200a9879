import { existsSync, readFileSync } from 'node:fs';
import { byRule, named, Project, until, verdicts } from '../helpers/project.js';
import { DATABASES, mysqlDatabase, postgresDatabase, serverUrl } from '../helpers/servers.js';

const COUNT = { count: { kind: 'metric', metric: 'row_count', min: 1 } };
const projectOn = (source, task, more = {}) =>
  new Project({
    'assay.yaml': {
      sources: { db: source },
      ...more,
      tasks: { t: { source: 'db', ...task, rules: named(task.rules ?? COUNT) } },
    },
  });

describe.each(DATABASES)('$name', ({ create, name }) => {
  const isPostgres = name === 'PostgreSQL';
  let sql, source;
  beforeAll(async () => {
    ({ sql, ...source } = await create());
    await sql(
      'create table items (id int); insert into items values (1), (2); create view recent as select * from items where id > 1; create sequence counter',
    );
    await sql(
      isPostgres
        ? 'create function wipe() returns int language sql as $$ delete from items; select 1 $$'
        : 'create function wipe() returns int begin delete from items; return 1; end',
    );
  });

  test('views, qualified names and queries are tables too, and a wrong name gets the nearest', async () => {
    const schema = isPostgres ? 'public' : new URL(source.url).pathname.slice(1);
    for (const task of [
      { table: 'recent' },
      { table: `${schema}.recent` },
      { query: 'select id from items where id = 1; ' },
      { tables: `${schema}.rec*` },
    ]) {
      expect(verdicts(await projectOn(source, task).evaluate())).toEqual({ count: 'pass 1' });
    }
    expect(verdicts(await projectOn(source, { table: 'itemz' }).evaluate()).count).toContain('Did you mean "items"');
  });

  test("users' SQL changes nothing", async () => {
    const file = new Project().path('leak');
    const attempts = [
      'delete from items',
      'select 1) a; commit; delete from items; select * from (select 1',
      'with gone as (delete from items returning *) select * from gone',
      'select wipe()',
      ...(isPostgres
        ? [
            "select set_config('transaction_read_only', 'off', true), wipe()",
            "select nextval('counter')",
            `select pg_read_file('${file}')`,
            `select "lo_export"/**/(1, '${file}')`,
          ]
        : [
            'select nextval(counter)',
            `select load_file('${file}')`,
            `select 1) a union select 1 into /*!50000outfile*/ '${file}' from (select 1`,
          ]),
    ];
    for (const query of attempts) {
      expect(
        await projectOn(source, { query, rules: { r: { kind: 'sql', query: 'select * from {table}' } } }).evaluate(),
      ).toMatchObject({ status: expect.stringMatching(/error|fail/) });
      expect(
        await projectOn(source, {
          table: 'items',
          rules: { r: { kind: 'expression', expect: `(${query}) is not null` } },
        }).evaluate(),
      ).toMatchObject({ status: 'error' });
    }
    expect(await sql('select * from items')).toHaveLength(2);
    expect(
      Number((await sql(isPostgres ? "select nextval('counter') as n" : 'select nextval(counter) as n'))[0].n),
    ).toBe(1);
    expect(existsSync(file)).toBe(false);
  });

  const sleeping = { r: { kind: 'expression', expect: isPostgres ? 'pg_sleep(600) is not null' : 'sleep(600) = 0' } };
  const sleepers = async () =>
    (
      await sql(
        isPostgres
          ? "select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"
          : "select 1 from information_schema.processlist where state = 'User sleep' and db = database()",
      )
    ).length;

  test('a query that passes its time limit is cancelled on the server', async () => {
    expect(
      verdicts(await projectOn({ ...source, timeout: '1s' }, { table: 'items', rules: sleeping }).evaluate()).r,
    ).toMatch(/^error .*cancelled after 1 second/);
    expect(await sleepers()).toBe(0);
  });

  test('at most two statements run at once', async () => {
    const project = projectOn({ ...source, timeout: '2s' }, { table: 'items', rules: sleeping });
    let isOver = false;
    const runs = Promise.all([1, 2, 3].map(() => project.evaluate())).finally(() => (isOver = true));
    let most = 0;
    await until(async () => ((most = Math.max(most, await sleepers())), isOver));
    await runs;
    expect(most).toBe(2);
  });

  test('Ctrl-C cancels a statement on the server', async () => {
    const run = projectOn(source, { table: 'items', rules: sleeping }).start(['check']);
    await until(sleepers);
    run.child.kill('SIGINT');
    expect(await run.ended).toBe(2);
    await until(async () => !(await sleepers()), 5000);
  });

  test('TLS is set in the URL, and the certificate is verified', async () => {
    const isEncrypted = isPostgres
      ? 'select 1 as one from pg_stat_ssl where pid = pg_backend_pid() and ssl'
      : "select 1 as one from information_schema.session_status where variable_name = 'SSL_CIPHER' and variable_value <> ''";
    const withTls = async (parameters) =>
      verdicts(
        await projectOn(
          { ...source, url: `${source.url.replace('127.0.0.1', 'localhost')}?${parameters}` },
          { query: isEncrypted },
        ).evaluate(),
      ).count;
    expect(await withTls(`sslmode=verify-full&sslrootcert=${serverUrl('TEST_CERTIFICATE')}`)).toBe('pass 1');
    expect(await withTls('sslmode=verify-full')).toMatch(/^error .*certificate.*TLS settings/);
    expect(await withTls('sslmode=disable')).toBe('fail 0');
    for (const parameters of ['', 'sslmode=no-verify']) expect(await withTls(parameters)).toBe('pass 1');

    const checked = (parameters) => {
      const project = projectOn({ ...source, url: `${source.url}?${parameters}` }, { query: isEncrypted });
      project.write({ 'ca.pem': readFileSync(serverUrl('TEST_CERTIFICATE')) });
      return new Project().cli(['check', '--config', project.configPath]);
    };
    expect(await checked('sslmode=require')).toEqual({
      status: 2,
      stderr: '',
      stdout: expect.stringContaining('sslmode=no-verify'),
    });
    expect(await checked('sslmode=verify-ca&sslrootcert=ca.pem')).toMatchObject({ status: 0, stderr: '' });
    expect((await checked('sslrootcert=lost.pem')).stdout).toMatch(
      /lost\.pem, which cannot be read.*relative to the config/,
    );
  });

  test('validate says when the account can do more than read, and no password is ever printed', async () => {
    expect((await projectOn(source, { table: 'items' }).cli(['validate'])).stdout).toMatch(
      /note .*the account (is a superuser|has administrative rights)/,
    );
    for (const password of ['wrong-s3cret', 'bad/s3cret#x', 'per%s3cret']) {
      const { status, stdout, stderr } = await projectOn(
        { ...source, url: source.url.replace('test-admin-pw', password) },
        { table: 'items' },
      ).cli(['check']);
      expect({ status, output: stdout + stderr }).toEqual({
        status: 2,
        output: expect.stringMatching(/^(?![^]*s3cret)[^]*password/),
      });
    }
  });

  test('init keeps the URL out of the config', async () => {
    const project = new Project();
    expect((await project.cli(['init', source.url])).status).toBe(0);
    expect(project.read('assay.yaml')).not.toContain('test-admin-pw');
    expect((await project.cli(['check', 'items'])).status).toBe(0);
  });
});

test("NaN and the infinities of PostgreSQL's real are not valid numbers", async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql(`create table t (f real); insert into t values (0.1), (0.2), ('NaN'), ('Infinity'), ('-Infinity'), (null)`);
  const rules = {
    type: { kind: 'type', field: 'f', type: 'number' },
    range: { kind: 'range', field: 'f', min: 0 },
    sum: { kind: 'metric', metric: 'sum', field: 'f', min: 0 },
  };
  const run = await projectOn(source, { table: 't', rules }).evaluate();
  expect(verdicts(run)).toEqual({ type: 'fail 3/5', range: 'fail 3/5', sum: 'pass 0.3' });
});

test("PostgreSQL's own types and collations", async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql(`create collation loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
    create table t (name text collate loose, n numeric, f real, u uuid, b boolean, at timestamptz, day date);
    insert into t values ('a', 'NaN', 0.1, gen_random_uuid(), true, '2027-03-10 04:00Z', 'infinity'), ('Á', 2, 0.2, null, false, null, '2027-03-10')`);
  const rules = {
    name: { kind: 'unique', field: 'name' },
    regex: { kind: 'pattern', field: 'name', match: 'a' },
    n: { kind: 'range', field: 'n', min: 0 },
    f: { kind: 'metric', metric: 'sum', field: 'f', min: 0 },
    u: { kind: 'format', field: 'u', format: 'uuid' },
    b: { kind: 'values', field: 'b', allowed: [true] },
    at: { kind: 'freshness', field: 'at', maxAge: '2h' },
    day: { kind: 'freshness', field: 'day', maxAge: '1d' },
  };
  const run = await projectOn({ ...source, timezone: 'Asia/Seoul' }, { table: 't', rules }).evaluate();
  expect(verdicts(run)).toEqual({
    name: 'pass 0/2',
    regex: 'fail 1/2',
    n: 'fail 1/2',
    f: 'pass 0.3',
    u: 'pass 0/1',
    b: 'fail 1/2',
    at: 'pass 1',
    day: 'pass 0',
  });
});

test("MariaDB's own types, character sets and zero dates", async () => {
  const { sql, ...source } = await mysqlDatabase();
  await sql(`set sql_mode = '', time_zone = '+00:00';
    create table t (name varchar(9) character set latin1, day date, at timestamp null, flag boolean, bits bit(1), id binary(2), big bigint unsigned, kind enum('x', 'y'));
    insert into t values ('ü', '0000-00-00', '2026-07-01 10:00', true, 1, x'ff01', 18446744073709551615, 'x'), ('Ü', '2027-03-10', '2026-01-01 10:00', false, 0, x'fe01', 1, 'y')`);
  const rules = {
    name: { kind: 'values', field: 'name', allowed: ['ü'] },
    day: { kind: 'type', field: 'day', type: 'date' },
    summer: { kind: 'metric', metric: 'max', field: 'at', min: '2000-01-01' },
    winter: { kind: 'metric', metric: 'min', field: 'at', min: '2000-01-01' },
    flag: { kind: 'values', field: 'flag', allowed: [true] },
    bits: { kind: 'metric', metric: 'sum', field: 'bits', min: 0 },
    id: { kind: 'unique', field: 'id' },
    big: { kind: 'metric', metric: 'max', field: 'big', min: 0 },
    kind: { kind: 'values', field: 'kind', allowed: ['x'] },
  };
  const run = await projectOn({ ...source, timezone: 'Europe/Berlin' }, { table: 't', key: 'id', rules }).evaluate();
  expect(verdicts(run)).toEqual({
    name: 'fail 1/2',
    day: 'pass 0/1',
    summer: 'pass 2026-07-01T10:00:00Z',
    winter: 'pass 2026-01-01T10:00:00Z',
    flag: 'fail 1/2',
    bits: 'pass 1',
    id: 'pass 0/2',
    big: 'pass 18446744073709551615',
    kind: 'fail 1/2',
  });
  expect(byRule(run).name.sample.rows).toEqual([{ key: ['FE01'], fields: ['Ü'] }]);
});

test('a server without TLS is reached on this machine, unless the URL asks for TLS', async () => {
  const { sql, ...source } = await mysqlDatabase('TEST_ODD_MYSQL_URL');
  const count = async (end) =>
    verdicts(await projectOn({ ...source, url: source.url + end }, { query: 'select 1' }).evaluate()).count;
  expect([await count(''), await count('?sslmode=no-verify')]).toEqual([
    'pass 1',
    expect.stringMatching(/offers no TLS.*sslmode=disable/),
  ]);
});
