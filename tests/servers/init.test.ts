import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { Project } from '../helpers/project.js';
import { DATABASES, mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

const DAY = 86_400_000;
const valuesOf = (count, rowAt) => Array.from({ length: count }, (_, index) => `(${rowAt(index + 1)})`).join();
const daysAgo = (days) => `'${new Date(Date.now() - days * DAY).toISOString().slice(0, 10)} 00:00:01'`;

/** Forty orders a day for sixty days, up to today. */
async function shopIn(create, hasConstraints) {
  const database = await create();
  const only = (text) => (hasConstraints ? text : '');
  const refers = (column, table) => only(`, foreign key (${column}) references ${table} (id)`);
  await database.sql(`
    create table clients (id int ${only('primary key')}, email varchar(50) ${only('not null unique')}, address_id int);
    create table orders (id int ${only('primary key')}, client_id int ${only('not null')}, total decimal(8, 2), created_at timestamp null ${refers('client_id', 'clients')});
    create table order_lines (order_id int, line_no int ${only(', primary key (order_id, line_no)')} ${refers('order_id', 'orders')});
    create table unused (id int);
    create view large_orders as select o.id, c.email from orders o join clients c on c.id = o.client_id where total > 20;
    insert into clients values ${valuesOf(200, (id) => `${id}, 'c${id}@example.com', ${id % 9}`)};
    insert into orders values ${valuesOf(2440, (id) => `${id}, ${1 + (id % 150)}, ${1 + ((id * 7) % 40)}, ${daysAgo(Math.floor((2440 - id) / 40))}`)};
    insert into order_lines values ${valuesOf(4880, (id) => `${Math.ceil(id / 2)}, ${id % 2}`)}`);
  return database;
}

async function initialised({ url }, ...flags) {
  const project = new Project();
  const { status, stdout, stderr } = await project.cli(['init', url, '--timezone', 'UTC', ...flags]);
  expect([status, stderr]).toEqual([0, '']);
  const files = readdirSync(project.path('tables')).map((name) => parse(project.read(`tables/${name}`)));
  return { project, stdout, tasks: Object.assign({}, ...files.map(({ tasks }) => tasks)) };
}

const fieldsOf = ({ rules }, kind) =>
  rules.filter((rule) => rule.kind === kind).flatMap(({ field, fields, each }) => each ?? field ?? fields.join('+'));

async function failuresOf(project) {
  const { runs } = JSON.parse((await project.withStore().cli(['run', '--json'])).stdout);
  return runs.flatMap(({ task, results }) =>
    results.filter(({ status }) => /warn|fail|error/.test(status)).map(({ rule }) => `${task}.${rule}`),
  );
}

describe.each(DATABASES)('on $name', ({ create }) => {
  test('init reads the keys that are declared, and repeats nothing that is enforced', async () => {
    const { tasks, project } = await initialised(await shopIn(create, true));
    expect(tasks).toMatchObject({
      clients: { key: ['id'] },
      order_lines: { key: ['order_id', 'line_no'] },
      large_orders: { dependsOn: ['orders', 'clients'] },
      unused: { allowEmpty: true },
    });
    expect(['clients', 'orders', 'order_lines'].flatMap((name) => fieldsOf(tasks[name], 'unique'))).toEqual([]);
    expect(fieldsOf(tasks.orders, 'required')).toEqual(['total', 'created_at']);
    // That each order has lines is nothing that a foreign key sees to.
    expect([fieldsOf(tasks.orders, 'reference'), fieldsOf(tasks.order_lines, 'reference')]).toEqual([['id'], []]);
    expect(Object.keys(parse(project.read('assay.yaml')).fields)).toEqual(['email']);
    expect((await project.cli(['suggest', 'clients'])).stdout).not.toMatch(/kind: unique|email_present/);
  });

  test('without constraints it infers them, fills the history, and is quiet until something is wrong', async () => {
    const database = await shopIn(create, false);
    const { tasks, project, stdout } = await initialised(database);
    expect(stdout).toMatch(/on 5 tables[^]*1 table has a load time[^]*No rule that was tried fails[^]*assay run/);
    expect(tasks).toMatchObject({
      orders: { key: ['id'], window: { field: 'created_at', size: 'day' } },
      order_lines: { key: ['order_id', 'line_no'] },
    });
    expect(await failuresOf(project)).toEqual([]);

    await database.sql(`update orders set client_id = 999 where id = 3; update orders set total = 100 * total where id = 4;
      insert into order_lines values (7, 1); delete from order_lines where order_id = 9; alter table clients drop column address_id;
      insert into orders select id + 5000, client_id, total, created_at from orders where created_at = ${daysAgo(1)}`);
    expect(await failuresOf(project)).toEqual(
      expect.arrayContaining([
        'clients.columns_stay',
        'order_lines.order_id_line_no_unique',
        'orders.client_id_found',
        'orders.id_has_order_line',
        'orders.total_plausible',
        'orders.volume',
      ]),
    );
  });
});

test('tables are chosen by pattern, and one that is too slow or cannot be read does not stop the others', async () => {
  const database = await postgresDatabase();
  await database.sql(`create schema sales; create table elsewhere (id int); create table sales.tmp_x (id int);
    create table sales."Odd name" as select 1 as id, 1e300::float8 as huge, '\${HOME}' as "a: b";
    create view sales.endless as select generate_series(1, 2000000000) as id;
    create view sales.broken as select 1 / (id - 1) as id from sales."Odd name"`);
  const { tasks, project, stdout } = await initialised(database, '--tables', 'sales.*', '!*.tmp_*', '--budget', '5s');
  expect(Object.keys(tasks)).toEqual(['sales_Odd_name', 'sales_endless']);
  expect(stdout).toMatch(/learned from a part: sales.endless[^]*sales.broken was left out/);
  expect((await project.cli(['check', 'sales_Odd_name'])).status).toBe(0);
});

test('holidays follow the time zone', async () => {
  const { tasks } = await initialised(await shopIn(postgresDatabase, true), '--timezone', 'Europe/Prague');
  expect(tasks.orders.rules).toContainEqual(expect.objectContaining({ kind: 'anomaly', holidays: 'CZ' }));
});

test("the tutorial's steps on a database work as they are written", async () => {
  const [{ url }, project] = [await shopIn(postgresDatabase, true), new Project().withStore()];
  const steps = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(/^> assay (.*)\n((?:[^>`].*\n)*)/gm)];
  expect(steps).toHaveLength(4);
  for (const [, command, shown] of steps) {
    const { status, stdout, stderr } = await project.cli(command.replace(/postgres:\S+/, url).split(' '), {
      TZ: 'UTC',
    });
    expect([status, stderr, stdout]).toEqual([0, '', expect.stringContaining(shown)]);
  }
});

describe.each(DATABASES)('on $name', ({ create }) => {
  test('a view that renames a personal column gets no rule that quotes it', async () => {
    const database = await create();
    await database.sql(`create table visits (id int, patient varchar(20), salary int, ward varchar(9));
      insert into visits values ${valuesOf(200, (id) => `${id}, '${['Ann Marsh', 'Bo Novak'][id % 2]}', ${900 + id}, '${['east', 'west'][id % 2]}'`)};
      create view renamed as select patient as who, salary as pay, ward from visits;
      create view again as select who as whom from renamed`);
    const { tasks } = await initialised(database);
    expect(JSON.stringify(tasks)).not.toMatch(/Marsh|pay_plausible/);
    expect(fieldsOf(tasks.renamed, 'values')).toContain('ward');
  });
});

test('arrays, documents, intervals and bytes get no rule on their text', async () => {
  const database = await postgresDatabase();
  await database.sql(`create table other (id int);
    create table odd as select array[i % 2] as list, to_jsonb(i % 2 = 0) as doc, i * interval '1 min' as took,
      '\\x00'::bytea as bytes, time '10:00' + i * interval '1 s' as at from generate_series(1, 200) i`);
  const { tasks } = await initialised(database);
  expect(['pattern', 'values', 'standard'].flatMap((kind) => fieldsOf(tasks.odd, kind))).toEqual([]);
});

test('suggest --new sees new columns of a table that its task has come to name with the schema', async () => {
  const database = await postgresDatabase();
  await database.sql('create table a as select generate_series(1, 200) as id; create table b (id int)');
  const { project } = await initialised(database);
  project.write({ 'tables/a.yaml': project.read('tables/a.yaml').replace('table: a', 'table: public.a') });
  await database.sql('alter table a add price int default 5');
  await project.cli(['suggest', '--new']);
  expect(project.read('tables/a.yaml')).toContain('price_plausible');
});

test("MariaDB's bytes are no amount, and its enum needs no list", async () => {
  const database = await mysqlDatabase();
  await database.sql(`create table other (id int); create table odd (bytes blob, size enum('s', 'm', 'l'));
    insert into odd values ${valuesOf(200, (id) => `'ab', '${'sm'[id % 2]}'`)}`);
  const { tasks } = await initialised(database);
  expect(['range', 'values', 'standard'].flatMap((kind) => fieldsOf(tasks.odd, kind))).toEqual([]);
});

test('a table is not taken for a view that has its name in another schema, nor for its generated column', async () => {
  const database = await shopIn(postgresDatabase, false);
  await database.sql(`create schema mart;
    create view mart.orders as select o.id from orders o join clients c on c.id = o.client_id;
    alter table orders add year int generated always as (extract(year from created_at)) stored`);
  const { tasks } = await initialised(database);
  expect([tasks.orders.dependsOn, tasks.mart_orders.dependsOn]).toEqual([undefined, ['orders', 'clients']]);
  expect(fieldsOf(tasks.orders, 'reference')).toContain('client_id');
  expect(tasks.orders.rules).toContainEqual(expect.objectContaining({ kind: 'anomaly' }));
});
