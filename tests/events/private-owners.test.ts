import { readFileSync } from 'node:fs';
import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { startReceiver } from '../helpers/receiver.js';
import { tokenClient } from '../helpers/teams.js';

const [GOOD, BAD] = ['id,note\n1,fine\n', 'id,note\n1,\n'];

test('messages and the digest name a private task only to those who hear of it anyway', async () => {
  const receiver = await startReceiver();
  const task = (name, owner, dependsOn: string[] = []) => ({
    source: 'shop',
    table: `${name}.csv`,
    owner,
    dependsOn,
    rules: [{ kind: 'required', field: 'note' }],
  });
  const hooks = ['hr', 'sales', 'all'].map((name) => [name, { type: 'webhook', url: `${receiver.url}/${name}` }]);
  const tasks = {
    first: task('first', 'sales'),
    zqx: task('zqx', 'hr', ['first']),
    last: task('last', 'sales', ['zqx']),
  };
  const project = new Project({
    'assay.yaml': {
      sources: { shop: { type: 'files', path: '.' } },
      actions: Object.fromEntries(hooks),
      owners: { hr: { groups: ['hr'], private: true, events: ['hr'] }, sales: { events: ['sales'] } },
      digest: { do: 'all', schedule: '0 8 * * *' },
      tasks,
    },
  });
  const daemon = await daemonOn(project);
  async function runWith(...bad: string[]) {
    project.write(
      Object.fromEntries(Object.keys(tasks).map((name) => [`${name}.csv`, bad.includes(name) ? BAD : GOOD])),
    );
    for (const name in tasks) await daemon.run(name);
  }
  const sentTo = (name) => receiver.requests.filter(({ path }) => path === `/${name}`).map(({ body }) => body);
  await daemon.maintain();
  await runWith();
  await runWith('first', 'zqx');
  await runWith();
  await runWith('zqx', 'last');
  await daemon.pass('4h');
  await daemon.maintain();

  expect(sentTo('sales')).toHaveLength(3);
  expect(sentTo('all')).toEqual([expect.stringContaining('1 open incident')]);
  expect([...sentTo('sales'), ...sentTo('all')].join()).not.toContain('zqx');
  const [follower] = JSON.parse(sentTo('sales')[2]!).events;
  expect(follower.incidentLink).toMatch(new RegExp(`/incidents/${follower.incident}$`));
  expect(JSON.parse(sentTo('hr')[0]!).events[0]).toMatchObject({
    task: 'zqx',
    upstream: { task: 'first' },
  });

  // An older store's deliveries are found by their runs and incidents, whatever their tasks are called by then.
  const about = () => daemon.sql('select task_ids, check_ids from deliveries order by seq');
  const recorded = await about();
  await daemon.sql("update tasks set name = name || '_renamed'");
  await daemon.sql('update deliveries set task_ids = null, check_ids = null');
  await daemon.sql(/^update.*/ms.exec(readFileSync('migrations/0013-owners.sql', 'utf8'))![0]);
  expect(await about()).toEqual(recorded);
});

test("a silence on an open rule does not hold back a team's rule that meets the same error", async () => {
  const receiver = await startReceiver();
  const rules = [
    { name: 'open', kind: 'required', field: 'note' },
    { name: 'audited', kind: 'unique', field: 'note', owner: 'hr' },
  ];
  const project = new Project({
    'assay.yaml': {
      sources: { shop: { type: 'files', path: '.' } },
      actions: { hr: { type: 'webhook', url: receiver.url } },
      owners: { hr: { groups: ['hr'], events: ['hr'] } },
      tasks: { orders: { source: 'shop', table: 'orders.csv', remindAfter: '1h', rules } },
    },
    'orders.csv': 'id\n1\n',
  });
  const daemon = await daemonOn(project);
  const steward = await tokenClient(daemon, 'steward', 'steward');
  await daemon.run('orders');
  const { id } = (await steward.get('/api/incidents')).items.find(({ rule }) => rule === 'open');
  await steward.post(`/api/incidents/${id}/silence`, { for: '1d', reason: 'quiet' });
  await daemon.pass('2h');
  await daemon.run('orders');
  expect(receiver.requests.map(({ body }) => JSON.parse(body).events[0].event)).toEqual(['error', 'reminder']);
});

test('the end of an outage does not name the private task that has found it, and nobody silences it for a team', async () => {
  const receiver = await startReceiver();
  const config = (path) => ({
    sources: { shop: { type: 'files', path } },
    actions: { chat: { type: 'webhook', url: receiver.url } },
    owners: { hr: { groups: ['hr'], private: true } },
    tasks: {
      orders: { source: 'shop', table: 'orders.csv', events: ['chat'] },
      zqx: { source: 'shop', table: 'pay.csv', owner: 'hr' },
    },
  });

  const project = new Project({ 'assay.yaml': config('unmounted'), 'pay.csv': GOOD });
  const daemon = await daemonOn(project);
  const steward = await tokenClient(daemon, 'steward', 'steward');
  await daemon.run('zqx');
  await daemon.run('orders');
  const [{ id, source }] = (await steward.get('/api/incidents')).items;
  expect(source).toBe('shop');
  expect(await steward.answer('POST', `/api/incidents/${id}/silence`, { for: '1d', reason: 'quiet' })).toMatch(/^403/);

  project.write({ 'assay.yaml': config('.') });
  await daemon.reload();
  await daemon.run('zqx');
  expect(receiver.requests.map(({ body }) => JSON.parse(body).events[0].event)).toEqual(['error', 'resolved']);
  expect(receiver.requests[1]!.body).not.toMatch(/zqx|"hr"/);
});
