import { daemonOn } from '../helpers/daemon.js';
import { Project, verdicts } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

describe.each([
  ['PostgreSQL', postgresDatabase, ['pg_stats', 'pg_catalog.pg_stats', '"pg_catalog"..pg_stat_activity']],
  ['MariaDB', mysqlDatabase, ['mysql.column_stats', 'INFORMATION_SCHEMA.processlist', '`mysql`.user']],
])('on %s, a task of the dashboard', (name, database, systemTables) => {
  const isPostgres = name === 'PostgreSQL';
  let daemon;
  beforeAll(async () => {
    const { sql, ...source } = await database();
    await sql('create table customers (id int, contact text, made text generated always as (upper(contact)) stored)');
    await sql("insert into customers (id, contact) values (1, 'secret')");
    await sql('create view recent as select * from customers');
    await sql('create view renamed as select id, upper(contact) as shown from customers');
    await sql('create view nested (id, shown) as select id, r.shown from renamed r');
    await sql('create view deeper as select id, again as shown from (select id, shown as again from nested) n');
    await sql("create view stacked as select 0 as id, 'a' as shown union all select id, contact from customers");
    await sql(
      'create view harmless as select id, cast(id + 10 as char(2)) as shown, contact, lower(contact) as low from customers',
    );
    await sql('create view counted as select count(contact) + 10 as shown from customers');
    await sql(
      "create view filtered as select id + 10 as shown, 1 as n from customers where (contact <> '') group by id + 10, 2",
    );
    await sql(
      `create view packed as ${isPostgres ? 'select json_agg(c order by id) as shown from customers c' : "select shown from customers c, json_table(json_array(c.contact), '$[*]' columns (shown text path '$')) j"}`,
    );
    await sql(
      `create view beside as select ${isPostgres ? 'shown from customers c, lateral (select c.contact as shown) x' : '(select c.contact) as shown from customers c'}`,
    );
    await sql("create table shops as select 'public' as contact");
    await sql('create view listed as select contact from shops');
    const tasks = {
      queried: {
        source: 'db',
        query: 'select * from renamed',
        rules: [{ name: 'r', kind: 'length', field: 'shown', max: 1 }],
      },
      shops: { source: 'db', table: 'listed', rules: [{ name: 'r', kind: 'length', field: 'contact', max: 1 }] },
      customers: { source: 'db', table: 'customers', bind: { email: 'contact' } },
      declared: { source: 'db', table: 'renamed', rules: [{ name: 'r', kind: 'length', field: 'shown', max: 1 }] },
    };
    const config = { sources: { db: source, again: source }, fields: { email: { sensitive: true } }, tasks };
    daemon = await daemonOn(new Project({ 'assay.yaml': config }));
  });
  const tried = (task, field = 'contact') => {
    const rules = [{ name: 'r', kind: 'length', field, max: 1 }];
    return daemon.post('/api/definitions/tasks/mine/try', { body: { source: 'db', rules, ...task } });
  };

  test.each([{ table: 'customers.' }, { table: 'recent' }, { source: 'again', table: 'customers' }])(
    'sees a bound column masked in %j',
    async (task) => {
      const { results } = await tried(task);
      expect(results[0].sample.rows[0].fields).toEqual([expect.stringMatching(/^•••/)]);
    },
  );

  test.each([
    ['renamed', /^•••/],
    ['nested', /^•••/],
    ['deeper', /^•••/],
    ['stacked', /^•••/],
    ['packed', /^•••/],
    ['beside', /^•••/],
    ['harmless', /^11$/],
    ['counted', /^11$/],
    ['filtered', /^11$/],
  ])('sees what the view %s makes of it as %s', async (table, shown) => {
    const { results } = await tried({ table }, 'shown');
    expect(results[0].sample.rows[0].fields).toEqual([expect.stringMatching(shown)]);
  });

  test('sees a column that is generated from it masked', async () => {
    const { results } = await tried({ table: 'customers' }, 'made');
    expect(results[0].sample.rows[0].fields).toEqual([expect.stringMatching(/^•••/)]);
  });

  test('finds it masked in the results of a task of the files, too', async () => {
    expect((await daemon.run('declared')).status).toBe('fail');
    expect((await daemon.run('queried')).status).toBe('fail');
    expect((await daemon.run('shops')).status).toBe('fail');
    expect(await daemon.everything()).not.toContain('SECRET');
    expect(await daemon.everything()).toContain('"public"');
  });

  test.each(systemTables)('is refused %s', async (table) => {
    expect(Object.values(verdicts(await tried({ table }))).join()).toContain("the server's own tables");
  });
});

test('a view that cannot be traced keeps its history', async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql("create table people as select 7 as n, 'a' as contact");
  await sql('create view stacked as select n, contact from people union all select n, contact from people');
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db: source } } }));
  const rules = [{ name: 'r', kind: 'metric', metric: 'max', field: 'n', min: 0 }];
  await daemon.put('/api/definitions/tasks/mine', { body: { source: 'db', table: 'stacked', rules } });
  await daemon.run('mine');
  await daemon.put('/api/definitions/fields/contact', { body: { sensitive: true } });
  await daemon.run('mine');
  const values = await daemon.sql('select value from results order by id');
  expect(values).toEqual([{ value: '7' }, { value: expect.stringMatching(/^•••/) }]);
});

describe('a task of the dashboard on a view', () => {
  async function afterMarking(view, field) {
    const { sql, ...source } = await postgresDatabase();
    await sql(`create table people as select 7 as n, 8 as pay; create view shown as ${view}`);
    const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db: source } } }));
    const rules = [{ name: 'r', kind: 'metric', metric: 'max', field, min: 0 }];
    await daemon.put('/api/definitions/tasks/mine', { body: { source: 'db', table: 'shown', rules } });
    await daemon.run('mine');
    await daemon.put('/api/definitions/fields/pay', { body: { sensitive: true } });
    await daemon.run('mine');
    return {
      daemon,
      values: async () => (await daemon.sql('select value from results order by id')).map(({ value }) => value),
    };
  }

  test('loses the history of its only column, if that is made of a sensitive one', async () => {
    const { values } = await afterMarking('select pay as amount from people', 'amount');
    expect(await values()).toEqual([null, expect.stringMatching(/^•••/)]);
  });

  test('keeps the values that were masked already, in a store that has no note of them', async () => {
    const { daemon, values } = await afterMarking('select pay as amount, n from people', 'amount');
    await daemon.sql("delete from settings where key like 'sensitive in task%'");
    await daemon.run('mine');
    expect(await values()).toEqual([null, expect.stringMatching(/^•••/), expect.stringMatching(/^•••/)]);
  });
});

test.each([
  "select email #>> '{work}' as work,\n id, n from people",
  'select email, --contact email\n id, n from people',
])('a key keeps its acceptances when the column before it in %j becomes sensitive', async (query) => {
  const { sql, ...db } = await postgresDatabase();
  await sql(`create table people as select 1 as id, '{"work": "ann@example.com"}'::jsonb as email, -1 as n`);
  const t = { source: 'db', query, key: ['id'], rules: [{ kind: 'range', field: 'n', min: 0 }] };
  const project = new Project({ 'assay.yaml': { sources: { db }, tasks: { t } } });
  const daemon = await daemonOn(project);
  await daemon.run('t');
  await daemon.send('POST', '/api/violations/accept', { all: true, task: 't', reason: 'Known', until: '2027-04-01' });
  project.write({ 'assay.yaml': { sources: { db }, fields: { email: { sensitive: true } }, tasks: { t } } });
  await daemon.reload();
  expect((await daemon.run('t')).results).toMatchObject([{ status: 'pass', accepted: 1 }]);
});

test("on MariaDB, a column is followed through another database's views and tables of the same names", async () => {
  const [{ sql, ...db }, core] = [await mysqlDatabase(), await mysqlDatabase()];
  const other = new URL(core.url).pathname.slice(1);
  await core.sql(`create table members (email text, shown text as (upper(email))); insert into members (email) values ('quince');
    create view contacts as select email as shown from members`);
  for (const table of ['contacts', 'members']) {
    await sql(`create view ${table} as select shown from ${other}.${table}`);
    const tasks = { t: { source: 'db', table, rules: [{ kind: 'values', field: 'shown', allowed: ['home'] }] } };
    const config = { sources: { db }, fields: { email: { sensitive: true } }, tasks };
    const { results } = await new Project({ 'assay.yaml': config }).evaluate();
    expect(results).toMatchObject([{ failed: 1 }]);
    expect(JSON.stringify(results)).not.toMatch(/quince/i);
  }
});
