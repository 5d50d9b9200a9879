import { writeParquet } from '../helpers/backends.js';
import { byRule, FILES, named, Project, verdicts } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

test('planted differences between PostgreSQL, MariaDB and a CSV file are counted exactly', async () => {
  const [{ sql: pg, ...shop }, { sql: my, ...erp }] = [await postgresDatabase(), await mysqlDatabase()];
  // Keys such as m-2, m1 and m-10 sort differently in each database.
  const keyOf = (n) => `m${n % 2 ? '-' : ''}${n}`;
  const numbers = Array.from({ length: 6000 }, (_, index) => index + 1);
  const values = (some, at, price = (n) => `${n}.5`) =>
    some.map((n) => `('${keyOf(n)}', ${price(n)}, true, '${at}')`).join(', ');
  await pg(
    `create table items (id text collate "en-x-icu", price numeric, active boolean, at timestamptz); insert into items values ${values(numbers.slice(0, 5990), '2027-07-01 10:00:00.25Z')}`,
  );
  await my(`create table items (id varchar(9), price decimal(12, 3), active boolean, at datetime(3));
    insert into items values ${values(numbers.slice(7), '2027-07-01 19:00:00.25', (n) => (n % 100 ? `${n}.5` : 0))}`);
  const csv = numbers
    .slice(7, 5990)
    .map((n) => `${keyOf(n)};${n},50;${n % 1000 === 1 ? 'no' : 'yes'};2027-07-01T12:00:00.250+02:00\n`);
  const [mariadb, file] = [
    { source: 'erp', table: 'items' },
    { source: 'drops', table: 'items.csv' },
  ];
  const rules = named({
    mariadb: { kind: 'reconcile', with: [mariadb] },
    file: { kind: 'reconcile', with: [file] },
    all: { kind: 'reconcile', with: [mariadb, file] },
  });
  const project = new Project({
    'items.csv': `id;price;active;at\n${csv.join('')}`,
    'assay.yaml': {
      sources: { shop, erp: { ...erp, timezone: 'Asia/Seoul' }, drops: { type: 'files', path: '.' } },
      tasks: { items: { source: 'shop', table: 'items', key: 'id', rules } },
    },
  });
  const results = byRule(await project.evaluate());
  expect(results.mariadb.counts).toEqual({ identical: 5924, changed: 59, new: 7, deleted: 10 });
  expect(results.file.counts).toEqual({ identical: 5978, changed: 5, new: 7, deleted: 0 });
  expect(results.all.counts).toEqual({ identical: 5919, changed: 64, new: 7, deleted: 10 });
  expect(results.all.agreement).toMatchObject({
    items: { price: 100, active: 100 },
    erp: { price: (100 * 5924) / 5983, at: 100 },
    drops: { active: (100 * 5978) / 5983 },
  });
});

test('values of the same type are equal across PostgreSQL, MariaDB and Parquet', async () => {
  const [{ sql: onPostgres, ...pg }, { sql: onMariaDb, ...maria }] = [await postgresDatabase(), await mysqlDatabase()];
  const [id, other] = ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'];
  await onPostgres(`create table t (id uuid, span interval, doc jsonb, bytes bytea, tags text[], fee money);
    insert into t values ('${id}', '1 day 2 hours', '{"a": 1, "b": [2]}', '\\x00ff61', '{a,"b c"}', 1200.5), ('${other}', '0', '1', '', '{}', 1);
    create table capitals as select upper(id::text) as id from t`);
  await onMariaDb(`create table t (id char(36), span time(6), doc json, bytes varbinary(9), tags json, fee decimal(9, 2));
    insert into t values (upper('${id}'), '26:00', '{"b":[2.0],"a":1}', x'00ff61', '["a", "b c"]', 1200.5), ('${other}', '0:01', '1', '', '[]', 1);
    create table packed (id binary(16)); insert into packed values (unhex(replace('${id}', '-', '')))`);
  const rules = {
    maria: { kind: 'reconcile', with: { source: 'maria', table: 't' } },
    parquet: { kind: 'reconcile', with: { source: 'data', table: 't.parquet' } },
    text: { kind: 'reference', field: 'id', in: { source: 'maria', table: 't' } },
    packed: { kind: 'reference', field: 'id', in: { source: 'maria', table: 'packed' } },
    capitals: { kind: 'reference', field: 'id', in: 'capitals' },
  };
  const project = new Project({
    'assay.yaml': {
      sources: { pg, maria, ...FILES },
      tasks: { t: { source: 'pg', table: 't', key: 'id', rules: named(rules) } },
    },
  });
  await writeParquet(
    project.path('t.parquet'),
    `select '${id}'::uuid as id, interval '26 hours' as span, '{"b":[2],"a":1}'::json as doc, '\\x00\\xFFa'::blob as bytes, ['a', 'b c'] as tags, 1200.5 as fee`,
  );
  const run = await project.evaluate();
  expect(verdicts(run)).toEqual({
    maria: 'fail 1/2',
    parquet: 'fail 1/2',
    text: 'pass 0/2',
    packed: 'fail 1/2',
    capitals: 'pass 0/2',
  });
  expect(byRule(run).maria.message).toBe('1 of 2 rows differs: 1 changed (in span)');
  expect(byRule(run).parquet.counts).toMatchObject({ identical: 1, new: 1 });
});
