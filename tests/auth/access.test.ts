import { request } from 'node:http';
import { AccountsService } from '../../src/auth/accounts.service.js';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { Project, until } from '../helpers/project.js';

let daemon;
beforeAll(async () => {
  const project = new Project({ 'assay.yaml': { dashboardUrl: 'https://assay.example.com' } });
  daemon = await daemonOn(project, { adminPassword: PASSWORD });
});

/** As a browser would send it. Unlike `fetch`, this can set any Host. */
function visit(path, fields?, headers = {}) {
  const options = {
    method: fields ? 'POST' : 'GET',
    headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
  };
  return new Promise((resolve, reject) => {
    request(daemon.url + path, options, async (response) => {
      const body = (await response.toArray()).join('');
      const cookie = response.headers['set-cookie']?.[0].split(';')[0];
      resolve({ status: response.statusCode, cookie, csrf: /name="_csrf" value="([^"]+)"/.exec(body)?.[1] });
    })
      .on('error', reject)
      .end(fields && String(new URLSearchParams(fields)));
  });
}

const signIn = (username, password = PASSWORD, headers = {}) => visit('/sign-in', { username, password }, headers);
const invite = async (name, role = 'steward') =>
  new URL((await daemon.post('/api/users', { name, role })).link).pathname;
const userNames = async () => (await daemon.get('/api/users')).map(({ name }) => name);

async function sessionOf(name, role?) {
  const { cookie } = await (name === 'admin' ? signIn(name) : visit(await invite(name, role), { password: PASSWORD }));
  return { cookie, _csrf: (await visit('/account', undefined, { cookie })).csrf };
}

test("a form is refused without its own session's token, from another site, or under another host name", async () => {
  const [{ cookie, _csrf }, other] = [await sessionOf('admin'), await sessionOf('other')];
  const add = async (fields, headers = {}) =>
    (await visit('/system/users', { name: 'added', role: 'viewer', ...fields }, { cookie, ...headers })).status;
  for (const fields of [{}, { _csrf: '' }, { _csrf: 'wrong' }, { _csrf: other._csrf }])
    expect(await add(fields)).toBe(403);
  for (const origin of ['https://other.example.com', 'null', 'http://127.0.0.1:1'])
    expect(await add({ _csrf }, { origin })).toBe(403);
  expect(await add({ _csrf }, { host: 'other.example.com' })).toBe(421);
  expect((await visit('/', undefined, { cookie, host: 'other.example.com' })).status).toBe(421);
  expect((await signIn('admin', PASSWORD, { origin: 'https://other.example.com' })).status).toBe(403);
  expect(await userNames()).not.toContain('added');

  expect(await add({ _csrf }, { host: 'assay.example.com', origin: 'https://assay.example.com' })).toBeLessThan(400);
  expect(await userNames()).toContain('added');
});

test('after five wrong passwords even the right one waits ten minutes, and other users do not', async () => {
  await sessionOf('guessed');
  const guesses = await Promise.all(Array.from({ length: 7 }, () => signIn('guessed', 'a wrong guess')));
  expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429]);
  expect([(await signIn('guessed')).status, (await signIn('admin')).status]).toEqual([429, 303]);
  await daemon.pass('10m');
  expect((await signIn('guessed')).status).toBe(303);
});

test.each([
  ['changes their password', 'changePassword'],
  ['uses their link', 'useSetupLink'],
])('a user who is removed while one %s stays removed', async (_, step) => {
  const { cookie, _csrf } = await sessionOf(step);
  const { link } = await daemon.post(`/api/users/${step}/link`);
  const accounts = daemon.app.get(AccountsService);
  vi.spyOn(accounts, step).mockImplementationOnce(async (...given) => {
    await daemon.send('DELETE', `/api/users/${step}`);
    return accounts[step](...given);
  });
  const path = step === 'useSetupLink' ? new URL(link).pathname : '/account';
  const answer = await visit(path, { _csrf, current: PASSWORD, password: 'a new password' }, { cookie });
  expect(answer).toMatchObject({ status: step === 'useSetupLink' ? 404 : 400, cookie: undefined });
  expect(await userNames()).not.toContain(step);
});

test('a second password link ends the first', async () => {
  const first = await invite('forgetful');
  const second = new URL((await daemon.post('/api/users/forgetful/link')).link).pathname;
  expect((await visit(first, { password: PASSWORD })).status).toBe(404);
  expect((await visit(second, { password: PASSWORD })).status).toBe(303);
});

test('the audit log names the account that was tried, and never a password that was typed for a name', async () => {
  const { cookie } = await sessionOf('earlier');
  await signIn('admin', PASSWORD, { cookie });
  await signIn('admin', 'a wrong guess', { cookie });
  await signIn(PASSWORD, 'admin');
  const latest = async () =>
    (await daemon.get('/api/audit?limit=3')).items.map(({ actor, status }) => `${actor} ${status}`);
  await until(async () => (await latest())[0].startsWith('an unknown'));
  expect(await latest()).toEqual(['an unknown name 401', 'admin 401', 'admin 303']);
});

test('the last admin who can sign in cannot go, though another is invited', async () => {
  const link = await invite('successor', 'admin');
  expect((await daemon.send('DELETE', '/api/users/admin')).status).toBe(409);
  expect((await daemon.send('PUT', '/api/users/admin', { role: 'viewer' })).status).toBe(409);
  await visit(link, { password: PASSWORD });
  expect((await daemon.send('DELETE', '/api/users/admin')).status).toBe(200);
});

test("the first start's link makes the admin, but not once there is another", async () => {
  for (const hasOther of [false, true]) {
    daemon = await daemonOn(new Project({ 'assay.yaml': 'timezone: UTC' }));
    if (hasOther) await sessionOf('other', 'admin');
    expect((await visit(new URL(daemon.setupUrl).pathname, { password: PASSWORD })).status).toBe(hasOther ? 404 : 303);
    expect(await userNames()).toEqual([hasOther ? 'other' : 'admin']);
  }
});
