import { daemonOn } from '../helpers/daemon.js';
import { Project, verdicts } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

describe.each([
  ['PostgreSQL', postgresDatabase, ['pg_stats', 'pg_catalog.pg_stats', '"pg_catalog"..pg_stat_activity']],
  ['MariaDB', mysqlDatabase, ['mysql.column_stats', 'INFORMATION_SCHEMA.processlist', '`mysql`.user']],
])('on %s, a task of the dashboard', (_, database, systemTables) => {
  let daemon;
  beforeAll(async () => {
    const { sql, ...source } = await database();
    await sql('create table customers (id int, contact text)');
    await sql("insert into customers values (1, 'secret')");
    await sql('create view recent as select * from customers');
    await sql('create view renamed as select id, upper(contact) as shown from customers');
    await sql('create view nested (id, shown) as select id, r.shown from renamed r');
    await sql('create view deeper as select id, again as shown from (select id, shown as again from nested) n');
    await sql("create view stacked as select 0 as id, 'a' as shown union all select id, contact from customers");
    await sql(
      'create view harmless as select id, cast(id + 10 as char(2)) as shown, contact, lower(contact) as low from customers',
    );
    const tasks = {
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
    ['harmless', /^11$/],
  ])('sees what the view %s makes of it as %s', async (table, shown) => {
    const { results } = await tried({ table }, 'shown');
    expect(results[0].sample.rows[0].fields).toEqual([expect.stringMatching(shown)]);
  });

  test('finds it masked in the results of a task of the files, too', async () => {
    expect((await daemon.run('declared')).status).toBe('fail');
    expect(await daemon.everything()).not.toContain('SECRET');
  });

  test.each(systemTables)('is refused %s', async (table) => {
    expect(Object.values(verdicts(await tried({ table }))).join()).toContain("the server's own tables");
  });
});
