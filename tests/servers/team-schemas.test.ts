import { connect, createServer } from 'node:net';
import { ConfigService } from '../../src/monitor/config/config.service.js';
import { TableLister } from '../../src/monitor/config/table-lister.js';
import { LedgerChanges } from '../../src/monitor/violations/ledger-changes.js';
import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';
import { holding, owners, RULES, teamsOn } from '../helpers/teams-on-sources.js';
import { listening } from '../storage/helpers.js';

const nameOf = ({ url }) => new URL(url).pathname.slice(1);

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

  test.each(['is removed', 'leads elsewhere'])(
    'a plain name that was used through the other source means no new table once that %s',
    async (fate) => {
      const { schema, sources } = await setUp();
      const { tried, save, repoint } = await teamsOn(sources);
      await save('sales', 'theirs', { table: 'notes' });
      await save('hr', 'mine', { source: 'hrdb', table: 'notes' });
      expect(await save('sales', 'theirs', { source: 'hrdb', tables: ['*'] }, { basedOn: 1 })).toBe('200');
      const { sql: _, ...db } = await postgresDatabase();
      await repoint(fate === 'is removed' ? { hrdb: sources.hrdb } : { ...sources, db });
      const seen = [await tried('hr', 'notes', 'hrdb'), await tried('sales', `${schema}.notes`, 'hrdb')];
      expect(seen).toEqual(['secret', 'refused']);
    },
  );

  test('its pattern keeps a new table from the other source too, and the views on it', async () => {
    const { sql, schema, sources } = await setUp();
    const { tried } = await teamsOn(sources, { hr: { source: 'hrdb', owner: 'hr', tables: ['*'], enabled: false } });
    await sql(
      `${holding(`${schema}.pay`, 'secret')} ${holding('shops', 'common')} create view paid as select * from ${schema}.pay`,
    );
    for (const table of [`${schema}.pay`, 'paid']) expect(await tried('outsider', table)).toBe('refused');
    for (const table of ['notes', 'shops']) expect(await tried('outsider', table)).toBe('common');
  });

  test('its plain name keeps a table that is made after the load', async () => {
    const { sql, schema, sources } = await setUp();
    await sql(`drop table ${schema}.notes`);
    const { tried } = await teamsOn(sources, { mine: { source: 'hrdb', owner: 'hr', table: 'pay' } });
    await sql(holding(`${schema}.pay`, 'secret'));
    expect(await tried('outsider', `${schema}.pay`)).toBe('refused');
  });
});

describe("what a team's own account cannot list for a while stays the team's", () => {
  const PATTERN = { hr: { source: 'hrdb', owner: 'hr', tables: ['hr.*'] } };
  const NAME = { hr: { source: 'hrdb', owner: 'hr', table: 'notes' } };

  test.each([
    [
      'a new table, while it cannot sign in',
      PATTERN,
      `alter role ROLE nologin; ${holding('hr.pay', 'secret')}`,
      '',
      'hr.pay',
    ],
    ['a table whose grant is lost', PATTERN, 'revoke select on hr.notes from ROLE', '', 'hr.notes'],
    ['a table that is being rebuilt', NAME, 'drop table hr.notes', holding('hr.notes', 'secret'), 'hr.notes'],
  ])('%s', async (_, tasks, before, after, table) => {
    const { sql, sources } = await WITH_OWN_ACCOUNT.PostgreSQL();
    const { daemon, tried } = await teamsOn(sources, tasks);
    await sql(before.replace('ROLE', `of_${nameOf(sources.db)}`));
    await daemon.reload();
    await sql(after);
    expect([await tried('outsider', table), await tried('outsider', 'notes')]).toEqual(['refused', 'common']);
  });

  test('in every schema if it has never answered, until it is asked again', async () => {
    const { sql, sources } = await WITH_OWN_ACCOUNT.PostgreSQL();
    await sql(`alter role of_${nameOf(sources.db)} nologin`);
    const { daemon, tried } = await teamsOn(sources, NAME);
    const answers = async () => [await tried('outsider', 'hr.notes'), await tried('outsider', 'notes')];
    expect(await answers()).toEqual(['refused', 'refused']);
    await sql(`alter role of_${nameOf(sources.db)} login`);
    for (const wait of ['5m', '1m']) await daemon.pass(wait).then(daemon.maintain);
    expect(await answers()).toEqual(['refused', 'common']);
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

test('a search path that is wrong for a while takes no table from its team', async () => {
  const { sql, db } = await postgresWith(holding('pay', 'secret'));
  const { daemon, tried, save } = await teamsOn({ db });
  await save('hr', 'mine', { table: 'pay' });
  await save('sales', 'all', { tables: ['*'] });
  for (const change of ['set search_path = nowhere', 'reset search_path']) {
    await sql(`alter database ${nameOf(db)} ${change}`);
    await daemon.reload();
    expect([await tried('hr', 'public.pay'), await tried('sales', 'public.pay')]).toEqual(['secret', 'refused']);
  }
  expect((await daemon.run('mine')).status).toBe('fail');
});

test('a table is closed also with a dot, a capital beyond ASCII or too many letters in its name', async () => {
  const long = 'p'.repeat(63);
  const { db } =
    await postgresWith(`${['"pay.v2"', '"leave.v2"', long].map((table) => holding(table, 'secret')).join('')}
    create view "Übersicht" as table "pay.v2"; create view ${'v'.repeat(63)} as table "Übersicht"`);
  const { stewards, tried } = await teamsOn(
    { db },
    { hr: { source: 'db', owner: 'hr', tables: ['"pay.v2"', 'leave*', long] } },
  );
  for (const table of ['"pay.v2"', 'public."pay.v2"', '"leave.v2"', `${long}x`, 'Übersicht', 'v'.repeat(64)])
    expect([await tried('hr', table), await tried('outsider', table)], table).toEqual(['secret', 'refused']);
  expect(await stewards.outsider.page('/coverage')).not.toContain('.v2');
});

test('a query keeps its tables as MariaDB reads it', async () => {
  const { sql, ...db } = await mysqlDatabase();
  await sql(holding('pay', 'secret') + holding('2024_pay', 'secret') + holding('401k', 'secret'));
  const query = `select * # don't count leavers\nfrom pay join 2024_pay using (id, shown) join ${nameOf(db)}.401k using (id, shown) where shown <> 'x' and id < 1e5`;
  const { tried } = await teamsOn({ db }, { hr: { source: 'db', owner: 'hr', query } });
  for (const table of ['pay', '2024_pay', '401k']) expect(await tried('outsider', table)).toBe('refused');
});

test("a table or view is not closed by namesakes in a team's schema that it does not read", async () => {
  const { db } = await postgresWith(`create schema hr; ${holding('hr.pay', 'secret')} ${holding('people', 'common')}
    ${holding('shops', 'common')} create view priced as select id as pay, shown from shops;
    create view hr.people as table hr.pay; create view paid as table hr.people`);
  const { tried } = await teamsOn({ db }, { hr: { source: 'db', owner: 'hr', table: 'hr.pay' } });
  for (const table of ['people', 'priced']) expect(await tried('sales', table)).toBe('common');
  for (const table of ['hr.people', 'paid']) expect(await tried('sales', table)).toBe('refused');
});

test('a disabled pattern that is deleted keeps what it has matched by then, and no more', async () => {
  const { sql, db } = await postgresWith('');
  const { daemon, tried, save } = await teamsOn({ db });
  await save('hr', 'mine', { tables: ['hr_*'], enabled: false });
  await sql(holding('hr_early', 'secret'));
  await daemon.reload();
  await daemon.send('DELETE', '/api/definitions/tasks/mine?basedOn=1');
  await sql(holding('hr_late', 'common'));
  expect([await tried('outsider', 'hr_early'), await tried('outsider', 'hr_late')]).toEqual(['refused', 'common']);
});

test('the late answers of two slow sources start one load each', async () => {
  const { db } = await postgresWith('');
  const held = { a: [], b: [] };
  const sources = {};
  for (const [name, sockets] of Object.entries(held)) {
    const port = await listening(createServer((socket) => sockets.push(socket.on('error', () => undefined))));
    sources[name] = { ...db, url: Object.assign(new URL(db.url), { port }).href };
  }
  const { daemon } = await teamsOn(sources);
  for (const [name, [socket]] of Object.entries(held)) {
    const { hostname, port } = new URL(db.url);
    socket.pipe(connect(Number(port), hostname).on('error', () => undefined)).pipe(socket);
    await daemon.app.get(TableLister).answerOf(name);
    expect(daemon.app.get(TableLister).hasNews).toBe(true);
    await daemon.app.get(ConfigService).load();
  }
  expect([held.a.length, held.b.length]).toEqual([1, 1]);
});

test('a view is closed to an account that may read nothing else', async () => {
  const { sql, db } = await postgresWith(
    `${holding('pay', 'secret')} create schema marts; create view marts.report as table pay`,
  );
  const role = `bi_${nameOf(db)}`;
  await sql(`create role ${role} login password 'test-password'; alter role ${role} set search_path = marts, public;
    grant usage on schema marts to ${role}; grant select on marts.report to ${role}`);
  const bi = { ...db, url: Object.assign(new URL(db.url), { username: role, password: 'test-password' }).href };
  const { tried } = await teamsOn({ db, bi }, { hr: { source: 'db', owner: 'hr', table: 'pay' } });
  expect([await tried('outsider', 'report', 'bi'), await tried('hr', 'report', 'bi')]).toEqual(['refused', 'secret']);
});

test("a slip in a source's address that is undone takes no table from its team", async () => {
  const own = (await WITH_OWN_ACCOUNT.PostgreSQL()).sources;
  const sources = { ...own, staging: (await postgresWith('')).db };
  const { project, daemon, tried, save } = await teamsOn(sources);
  await save('hr', 'mine', { source: 'hrdb', table: 'notes' });
  await save('sales', 'all', { tables: ['*'] });
  for (const slip of [`${own.hrdb.url}x`, sources.staging.url]) {
    for (const url of [slip, own.hrdb.url]) {
      project.write({ 'assay.yaml': { sources: { ...sources, hrdb: { ...own.hrdb, url } }, owners } });
      await daemon.reload();
    }
    expect([await tried('hr', 'notes', 'hrdb'), await tried('sales', 'hr.notes')]).toEqual(['secret', 'refused']);
  }
});

test("a view is not closed by a team's namesake of its table, which the account does not list", async () => {
  const { sql, sources } = await WITH_OWN_ACCOUNT.PostgreSQL();
  await sql(`create view hr.recent as table hr.notes; grant select on hr.recent to of_${nameOf(sources.db)}`);
  const { tried } = await teamsOn(sources, { theirs: { source: 'db', owner: 'sales', table: 'notes' } });
  expect(await tried('hr', 'recent', 'hrdb')).toBe('secret');
});

test('a table with a dot in its name is matched and left out without its quotes', async () => {
  const { db } = await postgresWith(holding('"pay.v1"', 'common') + holding('"pay.v2"', 'common'));
  const { daemon, namesSeenBy } = await teamsOn(
    { db },
    { all: { source: 'db', tables: ['pay*', '!pay.v2', '!v1'], rules: RULES } },
  );
  expect(await namesSeenBy('sales')).toEqual(['all."pay.v1"']);
  expect((await daemon.run('all."pay.v1"')).status).toBe('fail');
});

test('a view is closed also beside a listed table that differs only in case from the one below it', async () => {
  const { sql, db } = await postgresWith(
    `create schema hr; ${holding('hr."Pay"', 'secret')} ${holding('pay', 'common')}`,
  );
  const role = `bi_${nameOf(db)}`;
  await sql(`create view report as table hr."Pay"; create role ${role} login password 'test-password';
    alter role ${role} set search_path = hr, public; grant usage on schema hr to ${role}; grant select on report, pay to ${role}`);
  const bi = { ...db, url: Object.assign(new URL(db.url), { username: role, password: 'test-password' }).href };
  const { tried } = await teamsOn({ db, bi }, { hr: { source: 'db', owner: 'hr', table: 'hr."Pay"' } });
  expect([await tried('sales', 'report', 'bi'), await tried('hr', 'report', 'bi')]).toEqual(['refused', 'secret']);
});
