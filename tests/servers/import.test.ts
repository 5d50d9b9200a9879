import { onEveryBackend } from '../helpers/backends.js';
import { byName, importAndCheck, importOf } from '../helpers/import.js';
import { verdicts } from '../helpers/project.js';
import { postgresDatabase } from '../helpers/servers.js';

test('imported tasks check the tables and columns that dbt would, beside others of nearly the same name', async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql(`
    create table orders as select 1 as id;
    create table orders_v2 as select null::int as id, 1 as "ID";
    create schema raw;
    create table raw."People" as select null::int as id;
    create table raw.people as select 1 as id`);
  const { byTask } = await importAndCheck(
    'dbt',
    {
      'theirs/schema.yml': `
models:
  - name: orders
    versions: [{ v: 2 }]
    columns:
      - { name: ID, tests: [{ not_null: { name: bare } }] }
      - { name: ID, quote: true, tests: [{ not_null: { name: quoted } }] }
sources:
  - name: raw
    database: ${new URL(source.url).pathname.slice(1)}
    tables: [{ name: people, identifier: People, columns: [{ name: id, tests: [not_null] }] }]`,
    },
    source,
  );
  expect(byTask).toEqual({ orders_v2: { bare: 'fail 1', quoted: 'pass 0' }, raw_people: { id_not_null: 'fail 1' } });
});

onEveryBackend((check) => {
  test('imported tests that look for blank text tell it from NULL', async () => {
    const dbt = importOf('dbt', {
      'a.yml': `
models:
  - name: t
    columns:
      - { name: Full Name, quote: true, tests: [{ dbt_utils.not_empty_string: { name: filled } }] }
      - { name: code, tests: [{ dbt_utils.expression_is_true: { name: compared, expression: "<> ''" } }] }`,
    });
    const odcs = importOf('odcs', {
      'a.yaml': `
apiVersion: v3.1.0
schema:
  - name: t
    properties:
      - name: code
        quality: [{ name: counted, type: sql, query: "select count(*) from t where {property} = ''", mustBe: 0 }]`,
    });
    const table = {
      columns: ['Full Name', 'code'],
      rows: [
        ['Ann', 'a'],
        [' ', ''],
        [null, null],
      ],
    };
    expect(verdicts(await check(table, byName([...dbt.rules.t, ...odcs.rules.t])))).toEqual({
      filled: 'fail 1/3',
      compared: 'fail 1/3',
      counted: 'fail 1/3',
    });
  });
});
