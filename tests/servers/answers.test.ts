import { randomUUID } from 'node:crypto';
import { daemonOn } from '../helpers/daemon.js';
import { byRule, FILES, named, Project, until, verdicts } from '../helpers/project.js';
import { DATABASES, mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

const POSITIVE = { positive: { kind: 'range', field: 'n', min: 0 } };
const projectOn = (source, rules, task = {}) =>
  new Project({
    'assay.yaml': { sources: { db: source }, tasks: { t: { source: 'db', table: 't', ...task, rules: named(rules) } } },
  });

/** A new account, and the source as it reaches it. */
async function accountOn({ sql, ...source }) {
  const name = `reader_${randomUUID().slice(0, 8)}`;
  const user = source.type === 'postgres' ? name : `${name}@'127.0.0.1'`;
  await sql(`create user ${user} ${source.type === 'postgres' ? 'password' : 'identified by'} 'reader-pw'`);
  return { user, source: { ...source, url: source.url.replace('tester:test-admin-pw', `${name}:reader-pw`) } };
}

describe('row-level security', () => {
  let sql, user, source;
  beforeAll(async () => {
    const database = await postgresDatabase();
    [{ sql }, { user, source }] = [database, await accountOn(database)];
    await sql(`create table t as select generate_series(-50, 49) as n; create table open as select -1 as n;
      create view v with (security_invoker) as select * from t; grant select on t, open, v to ${user};
      alter table t enable row level security; create policy share on t using (n >= 0)`);
  });
  const HIDDEN = expect.stringMatching(/^error Row-level security would hide rows.*"rowSecurity: true"/);

  test.each([{}, { table: 'v' }, { table: undefined, query: 'select * from t' }])(
    'is an error for %j',
    async (task) => {
      expect(verdicts(await projectOn(source, POSITIVE, task).evaluate())).toEqual({ positive: HIDDEN });
    },
  );

  test('spoils only the rules that read such a table, and validate says so', async () => {
    const rules = {
      ...POSITIVE,
      known: { kind: 'reference', field: 'n', in: 't' },
      sub: { kind: 'expression', expect: 'n not in (select n from t)' },
    };
    const project = projectOn(source, rules, { table: 'open' });
    expect(verdicts(await project.evaluate())).toEqual({ positive: 'fail 1/1', known: HIDDEN, sub: HIDDEN });
    expect(await project.cli(['validate'])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('Row-level security'),
    });
  });

  test('is followed where the source says that it means to see only its share', async () => {
    expect(verdicts(await projectOn({ ...source, rowSecurity: true }, POSITIVE).evaluate())).toEqual({
      positive: 'pass 0/50',
    });
  });
});

describe("MariaDB's warnings", () => {
  let sql, source;
  beforeAll(async () => {
    ({ sql, ...source } = await mysqlDatabase());
    await sql(`create table t as select 'the quick brown fox jumps over the lazy dog and then tells everyone the password' as note,
      '12 apples' as amount, date '2027-03-10' as day, 0 as n`);
  });

  test.each([
    [{ kind: 'pattern', field: 'note', notMatch: '(\\w+\\s?)+:|password' }, /^(fail|error .*limit)/],
    [{ kind: 'expression', expect: 'amount > 5' }, /^error .*Truncated incorrect/],
    [{ kind: 'expression', expect: "{day} > '31.12.2027'" }, /^error .*Truncated incorrect datetime/],
    [{ kind: 'required', field: 'n', where: 'amount = 12' }, /^error/],
    [
      { kind: 'sql', query: "select * from {table} where repeat(note, 1e9) like '%dog%'" },
      /^error .*max_allowed_packet/,
    ],
    [{ kind: 'expression', expect: "str_to_date(amount, '%d.%m.%Y') is not null" }, /^fail 1\/1/],
    [{ kind: 'expression', expect: 'cast(note as date) is not null' }, /^fail 1\/1/],
    [{ kind: 'expression', expect: "json_value(note, '$.a') is not null or json_valid(note)" }, /^fail 1\/1/],
    [{ kind: 'metric', metric: 'row_count', where: 'coalesce(1 / n, 0) = 0', min: 1 }, /^pass 1/],
  ])('%j gives %s, and spoils no other rule', async (rule, verdict) => {
    const run = await projectOn(source, { rule, ...POSITIVE }).evaluate();
    expect(verdicts(run)).toEqual({ rule: expect.stringMatching(verdict), positive: 'pass 0/1' });
    expect(byRule(run).rule.status === 'error' ? byRule(run).rule.message : '').not.toContain('apples');
  });

  test('one that matters cannot hide behind more than the server keeps', async () => {
    const query = "select seq, 'x' as v from seq_1_to_70000";
    const rule = {
      kind: 'expression',
      expect: "str_to_date(concat(v, seq), '%Y') is null and (seq < 70000 or concat(v, seq) = 0)",
    };
    expect(verdicts(await projectOn(source, { rule }, { table: undefined, query }).evaluate()).rule).toMatch(
      /^error .*65,535 warnings/,
    );
  });
});

test("a MariaDB server's own modes change no result", async () => {
  const { sql, ...source } = await mysqlDatabase('TEST_ODD_MYSQL_URL');
  await sql(
    `create table t (id int primary key, code char(5), note text); insert into t values (1, 'a b', 'x\nok'), (2, 'c', '12x')`,
  );
  const rules = {
    padding: { kind: 'length', field: 'code', max: 3 },
    space: { kind: 'pattern', field: 'code', notMatch: 'a b' },
    lines: { kind: 'pattern', field: 'note', match: '^ok' },
    empty: { kind: 'unique', fields: ['code', 'note'] },
    cast: { kind: 'expression', expect: 'cast(note as date) is null' },
    warned: { kind: 'expression', expect: 'note < 20' },
  };
  expect(verdicts(await projectOn(source, rules).evaluate())).toEqual({
    padding: 'pass 0/2',
    space: 'fail 1/2',
    lines: 'fail 2/2',
    empty: 'pass 0/2',
    cast: 'pass 0/2',
    warned: expect.stringMatching(/^error .*Truncated/),
  });
});

describe.each(DATABASES)('$name', ({ create, name }) => {
  const isPostgres = name === 'PostgreSQL';

  test('an account that may read only some columns can check those', async () => {
    const database = await create();
    const { user, source } = await accountOn(database);
    await database.sql(
      `create table t as select 1 as id, -1 as n, 9 as salary; grant select (id, n), update (salary) on t to ${user}`,
    );
    const rules = {
      ...POSITIVE,
      median: { kind: 'metric', metric: 'median', field: 'n', min: 0 },
      sql: { kind: 'sql', query: 'select * from {table}' },
      denied: { kind: 'required', field: 'salary' },
    };
    expect(verdicts(await projectOn(source, rules, { table: undefined, tables: 't*', key: 'id' }).evaluate())).toEqual({
      positive: 'fail 1/1',
      median: 'fail -1',
      sql: 'fail 1/1',
      denied: expect.stringContaining('no column "salary" that the account may read'),
    });
  });

  test('a query that an administrator cancels says so, and is not sent again', async () => {
    const { sql, ...source } = await create();
    await sql('create table t as select 1 as n');
    const slow = isPostgres
      ? 'pg_sleep(600) is not null'
      : '(select count(*) from seq_1_to_99999999999 where seq mod 7 = n) > 0';
    const run = projectOn(source, { ...POSITIVE, slow: { kind: 'expression', expect: slow } }).evaluate();
    const [{ id }] = await until(async () => {
      const running = await sql(
        isPostgres
          ? "select pid as id from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"
          : "select id from information_schema.processlist where db = database() and info like '%seq mod%' and id <> connection_id()",
      );
      return running.length && running;
    });
    await sql(isPostgres ? `select pg_cancel_backend(${id})` : `kill query ${id}`);
    const stopped = expect.stringMatching(
      /^error The query was stopped on the server after \d+ seconds?, not by Assay/,
    );
    expect(verdicts(await run)).toEqual({ positive: stopped, slow: stopped });
  });

  test('a table action works on a server that wants every table to have a key', async () => {
    const { sql, ...db } = await create('TEST_ODD_MYSQL_URL');
    if (isPostgres) await sql('create publication everything for all tables');
    const project = new Project({
      'a.csv': 'id,n\n1,-1\n',
      'assay.yaml': {
        sources: { db, ...FILES },
        actions: {
          bad: {
            type: 'table',
            source: 'db',
            table: 'bad',
            records: 'failing',
            mode: 'overwrite',
            columns: { id: 'id' },
          },
        },
        tasks: { t: { source: 'data', table: 'a.csv', rules: named(POSITIVE), events: ['bad'] } },
      },
    });
    const daemon = await daemonOn(project);
    for (let turn = 0; turn < 2; turn++) expect(verdicts(await daemon.run('t'))).toEqual({ positive: 'fail 1/1' });
    expect(await sql('select * from bad')).toEqual([{ id: '1' }]);
  });
});
