import { daemonOn } from '../helpers/daemon.js';
import { odbcMariadb, odbcSqlite } from '../helpers/odbc.js';
import { Project, until } from '../helpers/project.js';

test.each([
  ['to a literal', odbcSqlite, "select id, [Home Address] as 'Sent to' from people"],
  ['to a literal without "as"', odbcMariadb, "select trim(`Home Address`) 'Sent to', id from people"],
  ['in square brackets', odbcSqlite, 'select id, [Home Address] as [Sent to] from people'],
  [
    "after a label's apostrophe",
    odbcSqlite,
    `select id, 1 as [Owner's], "Home Address" as "Sent to", 'x' as x from people`,
  ],
  [
    "after a comment's apostrophe",
    odbcMariadb,
    "select id, # don't\n`Home Address` as `Sent to`, 'x' as x from people",
  ],
])('a sensitive column stays masked when a query renames it %s', async (_, create, query) => {
  const { sql, ...db } = await create();
  await sql('create table people (id integer, `Home Address` varchar(40))');
  await sql("insert into people values (1, 'Quince Lane 7')");
  const shown = async (sensitive) => {
    const rules = [{ kind: 'values', field: 'Sent to', allowed: ['home'] }];
    const config = {
      sources: { db },
      fields: { 'Home Address': { sensitive } },
      tasks: { t: { source: 'db', query, rules } },
    };
    return JSON.stringify((await new Project({ 'assay.yaml': config }).evaluate({ samples: true })).results);
  };
  expect(await shown(false)).toContain('Quince');
  expect(await shown(true)).toContain('1 of 1 row');
  expect(await shown(true)).not.toContain('Quince');
});

test('its stored values are cleared once it is declared sensitive', async () => {
  const { sql, ...db } = await odbcSqlite();
  await sql("create table people as select 1 as id, 'Quince Lane 7' as [Home Address]");
  const query = 'select id, [Home Address] as [Sent to] from people';
  const t = { source: 'db', query, key: ['id'], rules: [{ kind: 'values', field: 'Sent to', allowed: ['home'] }] };
  const project = new Project({ 'assay.yaml': { sources: { db }, tasks: { t } } });
  const daemon = await daemonOn(project);
  const isStored = async () => JSON.stringify(await daemon.get('/api/violations')).includes('Quince');
  await daemon.run('t');
  expect(await isStored()).toBe(true);
  project.write({ 'assay.yaml': { sources: { db }, fields: { 'Home Address': { sensitive: true } }, tasks: { t } } });
  await daemon.reload();
  await until(async () => !(await isStored()), 10_000);
});
