import { daemonOn } from '../helpers/daemon.js';
import { odbcPostgres } from '../helpers/odbc.js';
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
