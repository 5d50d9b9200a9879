import { byRule, named, Project } from '../support/project.js';
import { mysqlDatabase, postgresDatabase } from '../support/servers.js';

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
