import { postgresDatabase, serverUrl } from '../helpers/servers.js';
import { holding, teamsOn } from '../helpers/teams-on-sources.js';

/** One database, through an account that reads all of it and a narrow one that reads only `notes`. */
async function twoAccounts(more?) {
  const { sql, ...wide } = await postgresDatabase();
  const role = `of_${new URL(wide.url).pathname.slice(1)}`;
  await sql(`create role ${role} login password 'test-password';
    ${holding('notes', 'common')} ${holding('pay', 'secret')} grant select on notes to ${role}; ${more?.(role) ?? ''}`);
  const url = Object.assign(new URL(wide.url), { username: role, password: 'test-password' }).href;
  return { sql, wide, narrow: { ...wide, url } };
}

const HRS = ['secret', 'refused'];
const seenBy = async ({ tried }, table, source = 'db') => [
  await tried('hr', table, source),
  await tried('sales', table, source),
];

test.each([
  ['it is removed, and the other renamed', ({ wide }) => [{ db: wide }, { dw: wide }]],
  ['both are renamed', ({ wide, narrow }) => [{ dw: wide, reports: narrow }]],
  ['it is removed as the other is renamed', ({ wide }) => [{ dw: wide }]],
  [
    'it leaves, and a source is added',
    ({ wide }, bi) => [
      { db: wide, bi },
      { dw: wide, db: wide, bi },
    ],
  ],
])('an older pattern gets no table that its narrow account did not list when %s', async (_, configsOf) => {
  const [here, elsewhere] = [await twoAccounts(), await twoAccounts()];
  const teams = await teamsOn({ db: here.wide, bi: here.narrow });
  await teams.save('sales', 'all', { source: 'bi', tables: ['*'] });
  await teams.save('hr', 'mine', { tables: ['pay*'] });
  expect(await teams.save('sales', 'all', { tables: ['*'] }, { basedOn: 1 })).toBe('200');
  const configs = configsOf(here, elsewhere.wide);
  for (const sources of configs) await teams.repoint(sources);
  await here.sql(holding('pay_2', 'secret'));
  await teams.repoint(configs.at(-1));
  for (const table of ['pay', 'pay_2']) expect(await seenBy(teams, table, 'dw')).toEqual(HRS);
});

test.each(['renamed', 'removed'])(
  'nor once it is %s, through a source that used to share its account',
  async (fate) => {
    const { wide, narrow } = await twoAccounts();
    const teams = await teamsOn({ db: narrow, bi: narrow });
    await teams.save('sales', 'all', { source: 'bi', tables: ['*'] });
    await teams.repoint({ db: wide, bi: narrow });
    await teams.save('hr', 'mine', { table: 'pay' });
    await teams.repoint(fate === 'renamed' ? { db: wide, reports: narrow } : { db: wide });
    expect(await seenBy(teams, 'pay')).toEqual(HRS);
  },
);

test('a pattern keeps its age for later tables where a source with its account stays', async () => {
  const [{ sql, wide, narrow }, elsewhere] = [await twoAccounts(), await twoAccounts()];
  const teams = await teamsOn({ bi: narrow, db: wide, own: wide });
  await teams.save('hr', 'mine', { source: 'own', tables: ['pay*'] });
  await teams.save('sales', 'all', { tables: ['*'] });
  await teams.save('hr', 'mine', { tables: ['pay*'] }, { basedOn: 1 });
  await teams.repoint({ bi: narrow, db: wide, own: elsewhere.wide });
  await sql(holding('pay_2', 'secret'));
  await teams.daemon.reload();
  expect(await seenBy(teams, 'pay_2')).toEqual(HRS);
});

test.each([
  ['at once', ({ wide }) => [{ db: wide }]],
  ['in turn', ({ wide, narrow }) => [{ db: narrow }, { db: wide }]],
  [
    'and another source gets the old one',
    ({ wide, narrow }) => [{ db: narrow }, { db: wide }, { db: wide, bi: narrow }],
  ],
  ['after a load without it', ({ wide, narrow }) => [{}, { db: narrow }, { db: wide }]],
  ['and then another name', ({ wide }) => [{ next: wide }, { db: wide }]],
])('and when its source gets a new name and a new account %s', async (_, configsOf) => {
  const { sql, wide, narrow } = await twoAccounts((role) => `grant select on pay to ${role}`);
  // The same user and database, on what counts as another server.
  const staging = {
    ...wide,
    url: Object.assign(new URL(wide.url), { port: new URL(serverUrl('TEST_PGBOUNCER_URL')).port }).href,
  };
  const teams = await teamsOn({ own: narrow, staging });
  await teams.save('hr', 'mine', { source: 'own', tables: ['pay*'] });
  await teams.save('sales', 'all', { source: 'own', tables: ['*'] });
  for (const sources of configsOf({ wide, narrow })) await teams.repoint({ ...sources, staging });
  await teams.save('sales', 'all', { tables: ['*'] }, { basedOn: 1 });
  await teams.save('hr', 'mine', { tables: ['pay*'] }, { basedOn: 1 });
  await sql(holding('pay_2', 'secret'));
  await teams.daemon.reload();
  expect(await seenBy(teams, 'pay_2')).toEqual(HRS);
});

test('a pattern that is deleted after its source was renamed keeps what it has matched since', async () => {
  const { sql, wide } = await twoAccounts();
  const teams = await teamsOn({ own: wide });
  await teams.save('hr', 'mine', { source: 'own', tables: ['pay*'] });
  await teams.repoint({ db: wide });
  await sql(holding('pay_2', 'secret'));
  await teams.daemon.reload();
  expect(await teams.stewards.hr.answer('DELETE', '/api/definitions/tasks/mine?basedOn=1')).toMatch(/^20/);
  expect(await seenBy(teams, 'pay_2')).toEqual(HRS);
});

test("a plain name keeps no later table on another account's path when its source is renamed", async () => {
  const { sql, wide, narrow } = await twoAccounts(
    (role) => `create schema hr; ${holding('hr.leave', 'secret')} alter role ${role} set search_path = hr;
      grant usage on schema hr to ${role}; grant select on hr.leave to ${role}`,
  );
  const teams = await teamsOn({ db: wide, hrdb: narrow });
  await teams.save('hr', 'mine', { source: 'hrdb', table: 'leave' });
  await teams.repoint({ db: wide, people: narrow });
  await sql(holding('leave', 'common'));
  await teams.daemon.reload();
  expect([await teams.tried('sales', 'leave'), await teams.tried('sales', 'hr.leave')]).toEqual(['common', 'refused']);
});
