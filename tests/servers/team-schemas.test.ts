import { LedgerChanges } from '../../src/monitor/violations/ledger-changes.js';
import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';
import { tokenClient } from '../helpers/teams.js';

const RULES = [{ kind: 'length', field: 'shown', max: 1 }];
const owners = { hr: { groups: ['hr'], private: true }, sales: { groups: ['sales'] } };
const holding = (table, cell) => `create table ${table} as select 1 as id, '${cell}' as shown;`;
const nameOf = ({ url }) => new URL(url).pathname.slice(1);
const inBrief = (answer) =>
  /kept to another team/.test(answer) ? 'refused' : (/secret|common/.exec(answer)?.[0] ?? answer.slice(0, 3));

async function teamsOn(sources, tasks = {}, options = {}) {
  const project = new Project({ 'assay.yaml': { sources, owners, tasks } });
  const daemon = await daemonOn(project, options);
  const stewards = {};
  for (const group of ['hr', 'sales', 'outsider'])
    stewards[group] = await tokenClient(daemon, group, 'steward', [group]);
  const bodyOf = (group, more) => ({ source: 'db', owner: group in owners ? group : undefined, rules: RULES, ...more });
  return {
    daemon,
    stewards,
    tried: async (group, table, source = 'db') =>
      inBrief(
        await stewards[group].answer('POST', '/api/definitions/tasks/draft/try', {
          body: bodyOf(group, { table, source }),
        }),
      ),
    save: async (group, name, body, more?) =>
      inBrief(await stewards[group].save('tasks', name, bodyOf(group, body), more)),
    reload: (others) => (project.write({ 'assay.yaml': { sources, owners, tasks: others } }), daemon.reload()),
    namesSeenBy: async (group) => (await stewards[group].get('/api/tasks')).items.map(({ name }) => name).sort(),
  };
}

/** Two accounts on one server, each of which finds a table `notes` of its own. The first may read both. */
const WITH_OWN_ACCOUNT = {
  async PostgreSQL() {
    const { sql, ...db } = await postgresDatabase();
    const role = `of_${nameOf(db)}`;
    await sql(`create schema hr; ${holding('notes', 'common')} ${holding('hr.notes', 'secret')}
      create role ${role} login password 'test-password'; alter role ${role} set search_path = hr;
      grant usage on schema hr to ${role}; grant select on hr.notes to ${role};
      alter default privileges in schema hr grant select on tables to ${role}`);
    const url = Object.assign(new URL(db.url), { username: role, password: 'test-password' });
    return { sql, schema: 'hr', sources: { db, hrdb: { ...db, url: url.href } } };
  },
  async MariaDB() {
    const [{ sql, ...db }, { sql: inHr, ...hrdb }] = [await mysqlDatabase(), await mysqlDatabase()];
    await Promise.all([sql(holding('notes', 'common')), inHr(holding('notes', 'secret'))]);
    return { sql, schema: nameOf(hrdb), sources: { db, hrdb } };
  },
};

describe.each(Object.entries(WITH_OWN_ACCOUNT))('on %s, where a team has an account of its own', (_, setUp) => {
  test('a plain name or pattern stands only for the table that its own source finds', async () => {
    const { schema, sources } = await setUp();
    const { tried, save, reload } = await teamsOn(sources);
    expect(await save('hr', 'mine', { source: 'hrdb', table: 'notes' })).toBe('200');
    const named = { source: 'db', table: 'notes' };
    for (const tasks of [
      {},
      { named },
      { named: { ...named, owner: 'sales' } },
      { all: { source: 'db', tables: ['n*'], owner: 'sales' } },
    ]) {
      await reload(tasks);
      expect(await tried('sales', 'notes')).toBe('common');
      expect(await tried('hr', 'notes', 'hrdb')).toBe('secret');
      expect([await tried('sales', 'notes', 'hrdb'), await tried('sales', `${schema}.notes`)]).toEqual([
        'refused',
        'refused',
      ]);
    }
  });

  test('its pattern keeps a new table from the other source too, and the views on it', async () => {
    const { sql, schema, sources } = await setUp();
    const { tried } = await teamsOn(sources, { hr: { source: 'hrdb', owner: 'hr', tables: ['*'], enabled: false } });
    await sql(
      `${holding(`${schema}.pay`, 'secret')} ${holding('shops', 'common')} create view paid as select * from ${schema}.pay`,
    );
    for (const table of [`${schema}.pay`, 'paid']) expect(await tried('outsider', table)).toBe('refused');
    for (const table of ['notes', 'shops']) expect(await tried('outsider', table)).toBe('common');
  });
});

async function postgresWith(statements) {
  const { sql, ...db } = await postgresDatabase();
  await sql(statements);
  return { sql, db };
}

test("a private table's namesake in another schema is open, and neither opens it nor shows its name", async () => {
  const { db } = await postgresWith(`create schema hr; ${holding('notes', 'common')} ${holding('hr.notes', 'secret')}`);
  const { stewards, tried, save, reload, namesSeenBy } = await teamsOn({ db });
  await save('hr', 'mine', { table: 'hr.notes' });
  expect(await save('outsider', 'plain', { table: 'notes' })).toBe('200');
  await reload({ named: { source: 'db', table: 'notes' }, sweep: { source: 'db', tables: ['public.*'] } });
  await save('sales', 'all', { tables: ['*'] });
  expect([await tried('outsider', 'notes'), await tried('outsider', 'hr.notes')]).toEqual(['common', 'refused']);
  expect(await namesSeenBy('sales')).toEqual(['all.notes', 'named', 'plain', 'sweep.public.notes']);
  expect(await stewards.outsider.page('/coverage')).not.toContain('hr.notes');
});

test('a table that is moved to another schema stays with its team', async () => {
  const { sql, db } = await postgresWith(holding('pay', 'secret'));
  const { tried, save, reload } = await teamsOn({ db });
  await save('hr', 'mine', { table: 'pay' });
  await save('sales', 'all', { tables: ['*'] });
  await sql(`create schema app; alter table pay set schema app; alter database ${nameOf(db)} set search_path = app`);
  for (const step of [() => undefined, () => reload({})]) {
    await step();
    expect([await tried('hr', 'pay'), await tried('sales', 'app.pay')]).toEqual(['secret', 'refused']);
  }
});

test('a dated name stands for the tables of each day, and for no other', async () => {
  const tables = ['pay_2024_board', 'log_hr', 'x_20240101'];
  const { db } = await postgresWith(tables.map((table) => holding(table, 'secret')).join(''));
  const { tried, save } = await teamsOn(
    { db },
    {
      open: { source: 'db', table: 'pay_{date:yyyyMM}' },
      logs: { source: 'db', owner: 'sales', table: 'log_{date:MMM}' },
      daily: { source: 'db', owner: 'hr', query: 'select * from x_{date:yyyyMMdd}' },
    },
  );
  await save('hr', 'mine', { tables: tables.slice(0, 2) });
  for (const table of tables)
    expect([await tried('hr', table), await tried('sales', table)]).toEqual(['secret', 'refused']);
});

test('a view keeps its task when another team comes to have the table below, but an old pattern gets no new view', async () => {
  const { sql, db } = await postgresWith(`${holding('pay', 'secret')} create view totals as table pay`);
  const { daemon, tried, save } = await teamsOn({ db });
  await save('sales', 'totals', { tables: ['totals', 'sales_*'] });
  await save('hr', 'mine', { table: 'pay' });
  await sql('create view sales_pay as table pay');
  expect((await daemon.run('totals.totals')).status).toBe('fail');
  expect([await tried('sales', 'pay'), await tried('sales', 'sales_pay')]).toEqual(['refused', 'refused']);
});

test("a task that is renamed during another replica's reload keeps its table", async () => {
  const { db } = await postgresWith(holding('pay', 'secret'));
  const { url: databaseUrl } = await postgresDatabase();
  const { daemon, stewards, tried, save } = await teamsOn({ db }, {}, { databaseUrl });
  const other = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }), { databaseUrl });
  await save('hr', 'mine', { table: 'pay' });
  await save('sales', 'all', { tables: ['*'] });
  // The reload has read the definitions by then, and has not yet stored anything.
  vi.spyOn(other.app.get(LedgerChanges), 'catchUp').mockImplementationOnce(async () => {
    const { body } = await stewards.hr.get('/api/definitions/tasks/mine');
    await stewards.hr.put('/api/definitions/tasks/renamed', { body, was: 'mine', basedOn: 1 });
  });
  await other.reload();
  await daemon.reload();
  expect(await tried('sales', 'pay')).toBe('refused');
  expect((await daemon.run('renamed')).status).toBe('fail');
});
