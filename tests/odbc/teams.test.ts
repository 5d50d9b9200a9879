import { daemonOn } from '../helpers/daemon.js';
import { odbcMariadb, odbcPostgres, odbcSqlite } from '../helpers/odbc.js';
import { Project, until } from '../helpers/project.js';
import { holding, RULES, teamsOn } from '../helpers/teams-on-sources.js';
import { tokenClient } from '../helpers/teams.js';

const FENCED = /kept to another team/;

test.each([
  ['before', true],
  ['after', false],
])("a team's plain name keeps its table, with a namesake that comes %s it", async (_, isEarly) => {
  const { sql, ...db } = await odbcPostgres();
  await sql(`create schema staging; create table staging.loads (id int);
    create table pay as select 'secret' as shown; create table shops as select 'common' as shown`);
  const addNamesakes = () =>
    sql("create table staging.pay as select 'common' as shown; create view staging.shops as table pay");
  if (isEarly) await addNamesakes();
  await sql('create table regions (id int)');
  const owners = { hr: { groups: ['hr'], private: true }, sales: { groups: ['sales'] } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }));
  const sales = await tokenClient(daemon, 'sales', 'steward', ['sales']);
  await daemon.put('/api/definitions/tasks/pay', { body: { source: 'db', owner: 'hr', table: 'pay', rules: RULES } });
  await sales.save('tasks', 'all', { source: 'db', owner: 'sales', tables: ['*'] });
  if (!isEarly) await addNamesakes();
  await daemon.reload();

  const tried = (table) =>
    sales.answer('POST', '/api/definitions/tasks/draft/try', {
      body: { source: 'db', owner: 'sales', table, rules: RULES },
    });
  for (const table of ['pay', 'public.pay', 'staging.shops']) expect(await tried(table), table).toMatch(FENCED);
  for (const table of ['staging.pay', 'shops']) expect(await tried(table), table).toContain('common');
  expect((await sales.get('/api/tasks')).items.map(({ name }) => name)).not.toContain('all.public.pay');
  expect((await daemon.run('pay')).status).toBe('fail');
});

test("a team's task goes on when every table comes to have a namesake, until its name finds that", async () => {
  const { sql, ...db } = await odbcPostgres();
  await sql("create table pay as select 'secret' as shown");
  const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }));
  await daemon.put('/api/definitions/tasks/pay', { body: { source: 'db', owner: 'hr', table: 'pay', rules: RULES } });
  await daemon.put('/api/definitions/tasks/all', { body: { source: 'db', owner: 'sales', tables: ['*'] } });
  await sql('create schema dev; create table dev.pay (id int)');
  for (let loads = 0; loads < 3; loads++) {
    expect((await daemon.run('pay')).status).toBe('fail');
    await daemon.reload();
  }
  expect((await daemon.get('/api/tasks')).items.map(({ name }) => name).sort()).toEqual(['all.dev.pay', 'pay']);

  await sql(`alter database ${/Database=(\w+)/.exec(db.connection)[1]} set search_path = dev, public`);
  expect((await daemon.run('pay')).results[0].message).toMatch(FENCED);
});

test("a name in square brackets keeps a team's table, and is no way into it", async () => {
  const { sql, ...db } = await odbcSqlite();
  for (const table of ['pay 2027', 'shop list']) await sql(`create table [${table}] (shown text)`);
  await sql('create view [pay view] as select * from [pay 2027]');
  const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }));
  const save = (name, owner, from) =>
    daemon.put(`/api/definitions/tasks/${name}`, {
      body: { source: 'db', owner, query: `select shown from ${from}`, rules: RULES },
    });
  await save('pay', 'hr', '[pay 2027]');
  await save('shops', 'sales', '[shop list]');
  await save('peek', 'sales', '[pay 2027] p');
  await save('seen', 'sales', '[pay view]');
  const messageOf = async (task) => (await daemon.run(task)).results[0].message;
  for (const task of ['peek', 'seen']) expect(await messageOf(task), task).toMatch(FENCED);
  for (const task of ['pay', 'shops']) expect(await messageOf(task)).not.toMatch(FENCED);
});

test('a query keeps a table with a dot between backticks', async () => {
  const { sql, ...db } = await odbcMariadb();
  await sql(holding('`pay.v2`', 'secret'));
  const { tried } = await teamsOn({ db }, { pay: { source: 'db', owner: 'hr', query: 'select * from `pay.v2`' } });
  expect(await tried('sales', '"pay.v2"')).toBe('refused');
});

test.each([
  ['may not read the first table of the schema', 'hr, public', ['hr.audit', 'audit', 'regions']],
  [
    'finds the first table of the schema in an earlier one',
    'early, hr, public',
    ['early.audit', 'hr.audit', 'regions'],
  ],
  ['may read only a column of that', 'hr', ['hr.employees', 'employees']],
  ['finds tables in both schemas', 'hr, public', ['hr.leave', 'regions']],
  ['may not use a copy of the schema', 'hr', ['hr.audit', 'audit', 'closed.audit', 'closed.pay']],
])('a plain name keeps the table that it finds, and no other, if its account %s', async (_, path, others) => {
  const { sql, ...db } = await odbcPostgres();
  const role = `of_${/Database=(\w+)/.exec(db.connection)[1]}`;
  await sql(`create schema early; create schema hr; create schema closed;
    ${holding('hr.pay', 'secret')} ${['pay', ...others].map((table) => holding(table, 'common')).join('')}
    create role ${role} login password 'test-password'; alter role ${role} set search_path = ${path};
    grant usage on schema early, hr to ${role}; grant select on hr.pay, public.pay to ${role}`);
  if (others.includes('employees')) await sql(`grant select (id) on hr.employees to ${role}`);
  const connection = db.connection.replace(/UID=.*/, `UID=${role};PWD=test-password`);
  const { tried, save } = await teamsOn({ db: { ...db, connection } });
  await save('hr', 'pay', { table: 'pay' });
  await save('sales', 'all', { tables: ['*'] });
  expect([await tried('hr', 'pay'), await tried('sales', 'hr.pay'), await tried('sales', 'public.pay')]).toEqual([
    'secret',
    'refused',
    'common',
  ]);
});

test('a table that is dropped while the search path is tried gives the others no new names', async () => {
  const { sql, ...db } = await odbcPostgres();
  await sql(`create table a_stage (id int); ${holding('shops', 'common')}`);
  const { daemon, namesSeenBy } = await teamsOn({ db }, { all: { source: 'db', tables: ['*'] } });
  await sql('begin; drop table a_stage');
  const reloading = daemon.reload();
  await until(async () => (await sql("select from pg_locks where not granted and locktype = 'relation'")).length);
  await sql('commit');
  await reloading;
  expect(await namesSeenBy('outsider')).toEqual(['all.a_stage', 'all.shops']);
});

test('a load in a schema off the search path holds up no listing', async () => {
  const { sql, ...db } = await odbcPostgres();
  await sql(`create schema staging; create table staging.loads (id int); ${holding('shops', 'common')}`);
  await sql('begin; truncate staging.loads');
  const { namesSeenBy } = await teamsOn({ db: { ...db, timeout: '3s' } }, { all: { source: 'db', tables: ['shop*'] } });
  expect(await namesSeenBy('outsider')).toEqual(['all.shops']);
});

test('a table that cannot be queried takes no other off the search path', async () => {
  const { sql, ...db } = await odbcPostgres();
  await sql(`create foreign data wrapper idle; create server far foreign data wrapper idle;
    create foreign table a_far (id int) server far; ${holding('pay', 'secret')}`);
  const { save, tried } = await teamsOn({ db });
  await save('hr', 'mine', { tables: ['pay*'] });
  expect([await tried('hr', 'pay'), await tried('sales', 'public.pay')]).toEqual(['secret', 'refused']);
});
