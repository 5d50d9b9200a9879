import { daemonOn } from '../helpers/daemon.js';
import { clientOf, FILES, Project } from '../helpers/project.js';

const csv = (header, rowAt) => `${header}\n${Array.from({ length: 150 }, (_, index) => rowAt(index + 1)).join('\n')}\n`;
const textOf = (html) => html.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');
const unescaped = (html) =>
  html.replaceAll('&quot;', '"').replaceAll('&#x3D;', '=').replaceAll('&#x27;', "'").replaceAll('&amp;', '&');

async function setUp(sources = {}) {
  const project = new Project({
    'clients.csv': csv(
      'id,name,net,tax,total',
      (id) => `${id},Ann Mar${'abc'[id % 3]}sh,${id + 1},${2 + (id % 7)},${id + 3 + (id % 7)}`,
    ),
    'orders.csv': csv('id,gross,state,note', (id) => `${id},${id % 30},${['paid', 'open'][id % 2]},`),
    'drop_2027-03-09.csv': 'id\n1\n',
    'assay.yaml': {
      sources: { ...FILES, ...sources },
      tasks: {
        orders: {
          source: 'data',
          table: 'orders.csv',
          bind: { total: 'gross' },
          rules: [{ kind: 'range', field: 'total', min: 0, groupBy: ['state'] }],
        },
        again: { source: 'data', table: 'orders.csv', rules: [{ kind: 'expression', expect: "id <> ''" }] },
        drops: { source: 'data', table: 'drop_{date}.csv' },
      },
    },
  });
  const daemon = await daemonOn(project);
  async function as(role) {
    const client = clientOf(daemon.url, (await daemon.post('/api/tokens', { name: role, role })).token);
    const submit = (path, form) => client.request(path, { method: 'POST', body: new URLSearchParams(form) });
    return { ...client, submit };
  }
  return { project, daemon, as };
}

test('coverage lists the tables and columns that nothing watches, with their suggestions', async () => {
  const { daemon, as } = await setUp({ gone: { type: 'files', path: 'nowhere' } });
  const steward = await as('steward');
  expect(textOf(await steward.page('/coverage'))).toMatch(
    /watch 2 of 3 tables.*nowhere is not a folder.*orders, drops are known after a first run.*clients.csv/,
  );
  await daemon.run('orders');
  expect(textOf(await steward.page('/coverage'))).toMatch(
    /No rule reads 2 columns of orders.csv.* state Not looked at yet. note Not looked/,
  );
  expect((await steward.submit('/tasks/orders/profile', { back: '/coverage' })).headers.get('location')).toBe(
    '/coverage',
  );
  expect(textOf(await steward.page('/coverage'))).toMatch(
    /state .*Every state should be one of the usual values. It has 2 values.* note Its values suggest no rule/,
  );
  expect(textOf(await steward.page('/coverage?q=client'))).not.toContain('orders.csv');
  expect((await (await as('viewer')).request('/coverage')).status).toBe(403);
});

test('a steward starts a task from the suggestions, once, without SQL and with its personal column masked', async () => {
  const { daemon, as, project } = await setUp();
  const steward = await as('steward');
  const address = '/coverage/table?source=data&table=clients.csv';
  expect(await daemon.page(address)).toContain('total_adds_up');
  const html = await steward.page(address);
  expect(html).not.toMatch(/total_adds_up|Ann Mar/);
  const form = [...html.matchAll(/name="(name|body|sensitive)" value="([^"]*)"/g)].map(([, name, value]) => [
    name,
    unescaped(value),
  ]);
  expect((await steward.submit('/coverage/watch', form)).headers.get('location')).toBe('/tasks/clients');
  await steward.submit('/coverage/watch', form);
  expect(await daemon.sql("select from definition_versions where name = 'clients'")).toHaveLength(1);

  project.write({ 'clients.csv': `${project.read('clients.csv')}151,#N/A,1,1,2\n` });
  const { results } = await daemon.run('clients');
  expect(results.filter(({ status }) => status === 'fail').map(({ rule }) => rule)).toEqual(['name_no_fake_null']);
  expect(await daemon.sql("select from violations where fields::text like '%N/A%'")).toEqual([]);
  expect(await daemon.sql('select from violations')).toHaveLength(1);
  for (const table of ['clients.csv', 'assay.yaml'])
    expect((await steward.request(`/coverage/table?source=data&table=${table}`)).status).toBe(404);
});
