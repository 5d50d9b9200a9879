import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { routesOf } from '../helpers/routes.js';

const MARKUP = '<img src=x onerror=1>';
const CONFIG = `
sources: { shop: { type: files, path: . } }
rules: { known: { kind: values, field: note, allowed: [fine], description: "${MARKUP}" } }
tasks: { orders: { source: shop, table: orders.csv, key: [id], owner: "${MARKUP}", description: "${MARKUP}", rules: [known] } }`;
const PARAMETERS = { task: 'orders', rule: 'known', section: 'rules', name: 'known', id: '1', secret: 'none' };
const OPEN_TO_ALL = /^\w+ \/(sign-in|setup|healthz)/;

let daemon, routes;
const tokens = {};

beforeAll(async () => {
  daemon = await daemonOn(
    new Project({ 'assay.yaml': CONFIG, 'orders.csv': `id,note\n1,fine\n2,${MARKUP}\n3,telltale\n` }),
  );
  await daemon.run('orders');
  await daemon.start();
  await daemon.post('/api/tasks/orders/profiles');
  for (const role of ['viewer', 'steward', 'admin'])
    tokens[role] = (await daemon.post('/api/tokens', { name: role, role })).token;
  routes = routesOf(daemon);
});

async function visit(route, role?) {
  const [method, path] = route.split(' ');
  const response = await fetch(daemon.url + path.replace(/:(\w+)/g, (_, name) => PARAMETERS[name] ?? '1'), {
    method,
    redirect: 'manual',
    headers: role ? { authorization: `Bearer ${tokens[role]}` } : {},
  });
  return {
    status: response.status,
    to: response.headers.get('location'),
    type: response.headers.get('content-type'),
    text: await response.text(),
  };
}

async function routesWhere(candidates, role, holds) {
  const found = [];
  for (const route of candidates) if (holds(await visit(route, role))) found.push(route);
  return found;
}

const reads = () => routes.filter((route) => route.startsWith('GET'));
const writes = () => routes.filter((route) => !route.startsWith('GET') && !OPEN_TO_ALL.test(route));

test('nobody gets past the sign-in', async () => {
  expect(routes.length).toBeGreaterThan(80);
  const guarded = routes.filter((route) => !OPEN_TO_ALL.test(route));
  expect(
    await routesWhere(guarded, undefined, ({ status, to }) => status !== 401 && !to?.startsWith('/sign-in')),
  ).toEqual([]);
});

test('a viewer changes nothing but their own account, and sees no value from a row', async () => {
  expect((await routesWhere(writes(), 'viewer', ({ status }) => status !== 403)).sort()).toEqual([
    'POST /account',
    'POST /sign-out',
  ]);
  expect(await routesWhere(reads(), 'viewer', ({ text }) => text.includes('telltale'))).toEqual([]);
  expect((await routesWhere(reads(), 'steward', ({ text }) => text.includes('telltale'))).length).toBeGreaterThan(3);
});

test('a steward cannot reach users, tokens, the audit log or the backup', async () => {
  const forAdmins = routes.filter((route) => /users|tokens|audit|backup/.test(route));
  expect(forAdmins.length).toBeGreaterThan(10);
  expect(await routesWhere(forAdmins, 'steward', ({ status }) => status !== 403)).toEqual([]);
});

test('no route fails on an empty request, and markup stays text on every page', async () => {
  const isBroken = ({ status, type, text }) => status >= 500 || (type?.includes('html') && text.includes('<img src=x'));
  expect(await routesWhere([...reads(), ...writes()], 'admin', isBroken)).toEqual([]);
  expect((await visit('GET /tasks/:task/rules/:rule', 'admin')).text).toContain('&lt;img src');
});

test('every API route is described, and changes are in the audit log', async () => {
  const { paths } = await daemon.get('/api/openapi.json');
  const isDescribed = ([method, path]) => paths[path.replace(/:(\w+)/g, '{$1}')]?.[method.toLowerCase()]?.summary;
  expect(routes.filter((route) => route.includes(' /api/') && !isDescribed(route.split(' ')))).toEqual([]);
  const log = JSON.stringify(await daemon.get('/api/audit?limit=500'));
  expect(log).toContain('/api/tokens');
  expect(log).not.toContain(tokens.viewer);
});

test('an invited user sets a password once, changes it, and is signed out when removed', async () => {
  const submit = (url, fields, cookie = '') =>
    fetch(url, { method: 'POST', body: new URLSearchParams(fields), redirect: 'manual', headers: { cookie } });
  const cookieOf = (response) => response.headers.getSetCookie()[0].split(';')[0];
  const account = (cookie) => fetch(`${daemon.url}/account`, { redirect: 'manual', headers: { cookie } });
  const { link } = await daemon.post('/api/users', { name: 'reader', role: 'viewer' });
  const first = cookieOf(await submit(link, { password: 'the first one' }));
  expect((await submit(link, { password: 'another try' })).status).toBe(404);

  const [, field, secret] = /type="hidden" name="(\w+)" value="([^"]+)"/.exec(await (await account(first)).text());
  const change = (current) =>
    submit(`${daemon.url}/account`, { [field]: secret, current, password: 'the second one' }, first);
  expect((await change('a wrong guess')).status).toBe(400);
  const second = cookieOf(await change('the first one'));
  expect([(await account(first)).ok, (await account(second)).ok]).toEqual([false, true]);
  await daemon.send('DELETE', '/api/users/reader');
  expect((await account(second)).ok).toBe(false);
});

test('`reset-password` gives a link that works, with the daemon stopped', async () => {
  const project = new Project({ 'assay.yaml': 'timezone: UTC' });
  await (await daemonOn(project, { adminPassword: 'long forgotten' })).stop();
  const link = new URL(/http\S+/.exec((await project.cli(['reset-password'])).stdout)[0]);
  expect(await (await daemonOn(project, { now: new Date() })).page(link.pathname)).toContain('Set a password');
});
