import { daemonOn } from '../helpers/daemon.js';
import { odbcPostgres, odbcSqlite } from '../helpers/odbc.js';
import { Project } from '../helpers/project.js';
import { tokenClient } from '../helpers/teams.js';

const RULES = [{ kind: 'length', field: 'shown', max: 1 }];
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
  const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }));
  const save = (name, owner, from) =>
    daemon.put(`/api/definitions/tasks/${name}`, {
      body: { source: 'db', owner, query: `select shown from ${from}`, rules: RULES },
    });
  await save('pay', 'hr', '[pay 2027]');
  await save('shops', 'sales', '[shop list]');
  await save('peek', 'sales', '[pay 2027] p');
  const messageOf = async (task) => (await daemon.run(task)).results[0].message;
  expect(await messageOf('peek')).toMatch(FENCED);
  for (const task of ['pay', 'shops']) expect(await messageOf(task)).not.toMatch(FENCED);
});
