import { Project, until } from '../helpers/project.js';
import { serverUrl, trinoSchema } from '../helpers/servers.js';

const url = serverUrl('TEST_TRINO_URL');
const ENDLESS = 'select l.orderkey from tpch.sf1000.lineitem l';
const projectOn = (source, query, rules: object[] = []) =>
  new Project({
    'assay.yaml': { sources: { lake: { type: 'trino', ...source } }, tasks: { t: { source: 'lake', query, rules } } },
  });

test('big numbers keep every digit', async () => {
  const rule = { name: 'top', kind: 'metric', metric: 'max', field: 'n', max: '9007199254740992' };
  const { results } = await projectOn({ url }, 'select 9007199254740993 as n', [rule]).evaluate();
  expect(results).toMatchObject([{ status: 'fail', value: '9007199254740993' }]);
});

test.each([
  ['a wrong password', url.replace('test-admin-pw', 'wrong-password'), /answered 401/],
  ['an unknown certificate', url.replace(/\?.*/, ''), /certificate/],
  ['a password without TLS', `${url}&sslmode=disable`, /never sent without TLS/],
])('%s is an error that names the cause', async (_, wrong, cause) => {
  const { results } = await projectOn({ url: wrong }, 'select 1 as n').evaluate();
  expect(results).toMatchObject([{ status: 'error', message: expect.stringMatching(cause) }]);
  expect(results[0].message).not.toMatch(/test-admin-pw|wrong-password/);
});

test('the time limit and Ctrl-C both end the query on the cluster', async () => {
  const { sql } = await trinoSchema();
  const running = async () =>
    (await sql("select 1 from system.runtime.queries where state = 'RUNNING' and query like '%sf' || '1000%'")).length;
  const rules = [{ name: 'once', kind: 'range', field: 'orderkey', min: 0 }];
  const { results } = await projectOn({ url, timeout: '3s' }, ENDLESS, rules).evaluate();
  expect(results[0].message).toContain('cancelled after');
  await until(async () => !(await running()), 15_000);

  const check = projectOn({ url }, ENDLESS, rules).start(['check']);
  await until(
    async () =>
      (await sql("select 1 from system.runtime.queries where state = 'RUNNING' and query like '%count(%sf' || '1000%'"))
        .length,
  );
  check.child.kill('SIGINT');
  await until(async () => !(await running()), 15_000);
});

test("an instant falls on its day in the source's zone, whatever zone it carries", async () => {
  const query = "select timestamp '2027-03-01 23:30:00.123456 America/New_York' as at";
  const rules = [
    { name: 'latest', kind: 'metric', metric: 'max', field: 'at', min: '2027-01-01' },
    { name: 'day', kind: 'expression', expect: "cast({at} as date) = date '2027-03-02'" },
  ];
  const { results } = await projectOn({ url, timezone: 'Europe/Berlin' }, query, rules).evaluate();
  expect(results).toMatchObject([{ value: '2027-03-02T04:30:00.123456Z' }, { status: 'pass' }]);
});

test('an account that may read only some columns can check those, and NOT NULL is known', async () => {
  const { sql, ...source } = await trinoSchema();
  await sql('create table staff as select -1 as n, 9 as withheld');
  const on = (table, rule) =>
    new Project({
      'assay.yaml': { sources: { lake: source }, tasks: { t: { source: 'lake', table, rules: [rule] } } },
    }).evaluate();
  expect((await on('staff', { kind: 'range', field: 'n', min: 0 })).results).toMatchObject([{ status: 'fail' }]);
  expect((await on('tpch.tiny.region', { kind: 'schema' })).results[0].state[0]).toMatchObject({ notNull: true });
});
