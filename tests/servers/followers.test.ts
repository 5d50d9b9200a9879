import { openBrowser, signIn } from '../helpers/browser.js';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { MailServer } from '../helpers/mail-server.js';
import { Project } from '../helpers/project.js';
import { postgresDatabase } from '../helpers/servers.js';

test('an emptied table that feeds five views is one incident and one mail to each owner, also on two replicas', async () => {
  const [{ sql, ...shop }, store, mail] = [
    await postgresDatabase(),
    await postgresDatabase(),
    await MailServer.start(),
  ];
  const views = ['v1', 'v2', 'v3', 'v4', 'v5'];
  const fill = () => sql('insert into orders select n, n, now() from generate_series(1, 20) n');
  await sql('create table orders (id int, total numeric, placed_at timestamptz)');
  await sql(views.map((view) => `create view ${view} as select * from orders`).join(';'));
  await fill();
  const ownerOf = (name) => ({ orders: 'shop', v1: 'tax', v2: 'tax', v3: 'tax' })[name] ?? 'growth';
  const rules = [
    { kind: 'required', field: 'id' },
    { kind: 'metric', metric: 'row_count', min: 10 },
    { kind: 'freshness', field: 'placed_at', maxAge: '3650d' },
  ];
  const taskOf = (table) => ({ table, owner: ownerOf(table), dependsOn: table === 'orders' ? [] : 'orders' });
  const project = new Project({
    'assay.yaml': {
      ...{ smtp: mail.smtp, sources: { shop }, defaults: { source: 'shop', schedule: '0 4 * * *', rules } },
      owners: Object.fromEntries(['shop', 'tax', 'growth'].map((owner) => [owner, { email: `${owner}@example.com` }])),
      tasks: Object.fromEntries([...views, 'orders'].map((name) => [name, taskOf(name)])),
    },
  });
  const now = new Date(Date.now() + 3_600_000);
  const replicas = [
    await daemonOn(project, { databaseUrl: store.url, now }),
    await daemonOn(project, { databaseUrl: store.url, now }),
  ];
  async function night() {
    await Promise.all(replicas.map((replica) => replica.pass('1d')));
    await replicas[0].settle();
    const open = (await replicas[0].get('/api/incidents')).items;
    return [
      open.map(({ task, affected }) => `${task}: ${affected}`),
      mail.mails
        .splice(0)
        .map(({ to }) => to[0].split('@')[0])
        .sort(),
    ];
  }

  expect(await night()).toEqual([[], []]);
  await sql('truncate orders');
  expect(await night()).toEqual([[`orders: ${views}`], ['growth', 'shop', 'tax']]);
  await fill();
  expect(await night()).toEqual([[], ['growth', 'shop', 'tax']]);
  await sql('drop table orders cascade');
  expect(await night()).toEqual([[`orders: ${views}`], ['growth', 'shop', 'tax']]);
});

test("the SQL that an incident's page copies lists its rows", async () => {
  const { sql, ...shop } = await postgresDatabase();
  await sql(
    "create table orders (id int, note text); insert into orders values (1, 'a<b'), (2, 'it''s'), (3, 'other')",
  );
  const rules = [{ kind: 'values', field: 'note', allowed: ['a<b', "it's"] }];
  const project = new Project({
    'assay.yaml': { sources: { shop }, tasks: { orders: { source: 'shop', table: 'orders', rules } } },
  });
  const daemon = await project.withStore().serve({ ASSAY_ADMIN_PASSWORD: PASSWORD });
  await daemon.post('/api/tasks/orders/run');
  const { page, faults } = await openBrowser({ permissions: ['clipboard-read', 'clipboard-write'] });
  await page.goto(`${daemon.url}/incidents/1`);
  await signIn(page, 'admin', PASSWORD);
  await page.getByRole('button', { name: 'Copy' }).click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  expect([await sql(await page.evaluate('navigator.clipboard.readText()')), faults]).toEqual([
    [{ id: 3, note: 'other' }],
    [],
  ]);
});
