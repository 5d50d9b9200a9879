import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { CLIENT_SECRET, CookieJar, identityProvider, ROLES } from '../helpers/identity-provider.js';
import { Project, until } from '../helpers/project.js';

const PROXY = 'https://assay.example.com/quality';
const ANN = 'ann (SSO), steward';
let provider, project, daemon, browser;

const configOf = ({ oidc = {}, ...signIn } = {}, root = {}) => ({
  'assay.yaml': { signIn: { oidc: { ...provider.oidc, ...oidc }, roles: ROLES, ...signIn }, ...root },
});
const configure = (signIn?, root?) => (project.write(configOf(signIn, root)), daemon.reload());

async function signedIn(account, claims?) {
  if (claims) provider.accounts[account] = claims;
  const jar = new CookieJar(daemon.url);
  await jar.signIn(account);
  return jar;
}

async function expectRefused(answer, status, reason) {
  expect(await answer).toMatchObject({ status, words: expect.stringMatching(reason) });
  expect(await browser.who()).toBe('nobody');
}

async function audited(actor, count) {
  const entries = async () => (await daemon.get(`/api/audit?actor=${encodeURIComponent(actor)}`)).items;
  await until(async () => (await entries()).length >= count);
  return (await entries()).map(({ sentence }) => sentence).reverse();
}

beforeAll(async () => {
  provider = await identityProvider({ ann: { preferred_username: 'ann', groups: ['staff', 'dq-stewards', 'hr'] } });
  provider.quirks = { isDown: true };
  project = new Project(configOf());
  daemon = await daemonOn(project, { adminPassword: PASSWORD });
  provider.serve(daemon.url, PROXY);
});

beforeEach(async () => {
  provider.quirks = {};
  browser = new CookieJar(daemon.url);
  await configure();
  await daemon.pass('10m');
});

describe('the way back from the provider', () => {
  test('signs in with the highest role, and goes on to a page of this site only', async () => {
    const { to, set } = await browser.signIn('ann', '?next=%2Fincidents%3Fstate%3Dall');
    expect([to, await browser.who()]).toEqual(['/incidents?state=all', ANN]);
    expect(set).toContainEqual(expect.stringMatching(/^assay_session=.*Max-Age=28800;.*HttpOnly; SameSite=Lax/));
    expect([...browser.cookies.keys()]).toEqual(['assay_session']);
    expect((await browser.visit('/account')).words).toContain('Your groups: staff, dq-stewards, hr.');
    for (const next of ['//example.com', 'https://example.com', '/\\example.com', '/\t/example.com'])
      expect((await browser.signIn('ann', `?next=${encodeURIComponent(next)}`)).to).toBe('/');
  });

  test.each([
    ['a wrong nonce', { claims: { nonce: 'another' } }, /"nonce"/],
    ['no nonce', { claims: { nonce: undefined } }, /"nonce"/],
    ['a wrong issuer', { claims: { iss: 'https://other.example.com' } }, /"iss"/],
    ['a wrong audience', { claims: { aud: 'another' } }, /"aud"/],
    ['a time that has run out', { claims: { exp: Math.floor(Date.now() / 1000) - 300 } }, /"exp".*two clocks/],
    ['a signature by another key', { hasOtherKey: true }, /signature/],
    ['no algorithm', { header: { alg: 'none' } }, /"alg"/],
  ])('refuses a token with %s', async (_, token, reason) => {
    provider.quirks = { token };
    await expectRefused(browser.signIn('ann'), 401, reason);
    provider.quirks = { token: {} };
    await browser.signIn('ann');
    expect(await browser.who()).toBe(ANN);
  });

  test('refuses a wrong state, and the right one in another browser', async () => {
    const returned = await browser.begin('ann');
    for (const state of ['state=wrong', 'state=', ''])
      await expectRefused(browser.visit(returned.href.replace(/state=[^&]*/, state)), 401, /not begun in this browser/);
    const other = new CookieJar(daemon.url);
    await other.begin('ann');
    expect([(await other.visit(returned)).status, await other.who()]).toEqual([401, 'nobody']);
    await browser.visit(returned);
    expect(await browser.who()).toBe(ANN);
  });

  test('refuses an answer that names another issuer, and the code of another sign-in', async () => {
    const [first, second, third] = [await browser.begin('ann'), await browser.begin('ann'), await browser.begin('ann')];
    first.searchParams.set('iss', 'https://other.example.com');
    await expectRefused(browser.visit(first), 401, /"iss"/);
    second.searchParams.set('code', first.searchParams.get('code'));
    await expectRefused(browser.visit(second), 401, /invalid_grant/);
    await browser.visit(third);
    expect(await browser.who()).toBe(ANN);
  });

  test('refuses a replayed code, even with its cookie and a provider that would take it again', async () => {
    const first = new CookieJar(daemon.url);
    const returned = await first.begin('ann');
    for (const [name, value] of first.cookies) browser.cookies.set(name, value);
    await first.visit(returned);
    expect(await first.who()).toBe(ANN);
    provider.quirks = { repeatsTokens: true };
    await expectRefused(browser.visit(returned), 401, /used already/);
  });

  test('waits a quarter of an hour, in up to four tabs', async () => {
    const tabs = [];
    while (tabs.length < 5) tabs.push(await browser.begin('ann'));
    await daemon.pass('14m');
    await expectRefused(browser.visit(tabs[0]), 401, /is over/);
    expect((await browser.visit(tabs[1])).status).toBe(303);
    await daemon.pass('1m');
    expect((await browser.visit(tabs[4])).words).toContain('taken too long');
  });

  test("tells the provider's refusal as text", async () => {
    await expectRefused(browser.signIn(''), 401, /access_denied: You are &lt;not&gt; assigned/);
  });

  test('is throttled after thirty failures, which neither successes nor passwords share', async () => {
    const fail = async () => {
      const state = new URL((await browser.visit('/sign-in/oidc/start')).to).searchParams.get('state');
      return (await browser.visit(`/sign-in/oidc/callback?state=${state}`)).status;
    };
    for (let count = 0; count < 29; count++) expect(await fail()).toBe(401);
    for (let count = 0; count < 2; count++) expect(await (await signedIn('ann')).who()).toBe(ANN);
    expect([await fail(), await fail()]).toEqual([401, 429]);
    expect((await browser.visit('/sign-in', { username: 'admin', password: PASSWORD })).status).toBe(303);
  });

  test('leads to `dashboardUrl`, with cookies for https, whatever a proxy calls the daemon', async () => {
    await configure({}, { dashboardUrl: `${PROXY}/` });
    expect((await browser.visit('/sign-in')).html).toContain(`href="${PROXY}/sign-in/oidc/start?`);
    expect((await browser.visit('/sign-in/oidc/start')).set).toEqual([expect.stringContaining('Secure')]);
    const returned = await browser.begin('ann');
    expect(returned.origin + returned.pathname).toBe(`${PROXY}/sign-in/oidc/callback`);
    const { set } = await browser.visit(`/sign-in/oidc/callback${returned.search}`);
    expect(set).toContainEqual(expect.stringMatching(/^assay_session=.*Secure/));
  });
});

describe('a provider that', () => {
  test('is down stops neither open sessions nor the local admin, and is used again once it is up', async () => {
    const ann = await signedIn('ann');
    provider.quirks = { isDown: true };
    await daemon.pass('5s');
    await expectRefused(browser.visit('/sign-in/oidc/start'), 503, /cannot be reached[^]*Password/);
    await browser.visit('/sign-in', { username: 'admin', password: PASSWORD });
    expect([await browser.who(), await ann.who()]).toEqual(['admin, admin', ANN]);
    provider.quirks = {};
    await daemon.pass('5s');
    expect(await (await signedIn('ann')).who()).toBe(ANN);
  });

  test.each([
    ['calls itself otherwise', { issuer: 'https://other.example.com' }, /calls itself "https:..other.example.com"/],
    ['has a page without https', { authorization_endpoint: 'http://id.example.com/auth' }, /does not start with https/],
  ])('%s is not used', async (_, metadata, reason) => {
    provider.quirks = { metadata };
    await expectRefused(browser.visit('/sign-in/oidc/start'), 503, reason);
  });

  test.each(['post', 'basic'])(
    'is sent the secret by %s takes only the right one, which shows nowhere',
    async (how) => {
      await configure({ oidc: { clientAuth: how, clientSecret: 'a mistaken secret' } });
      const refused = await browser.signIn('ann');
      await expectRefused(refused, 401, /invalid_client.*check "clientId", "clientSecret"/);
      await configure({ oidc: { clientAuth: how } });
      const { to } = await browser.visit('/sign-in/oidc/start');
      expect(await (await signedIn('ann')).who()).toBe(ANN);
      const pages = await Promise.all(['/sign-in', '/system/users', '/api/export'].map(daemon.page));
      const seen = [refused.html, [...new URL(to).searchParams], pages, daemon.logs, await daemon.everything()].join();
      for (const secret of [CLIENT_SECRET, 'a mistaken secret']) expect(seen).not.toContain(secret);
    },
  );

  test('has the scope `groups` is asked for it, unless `scopes` says otherwise', async () => {
    const asked = async () => new URL((await browser.visit('/sign-in/oidc/start')).to).searchParams.get('scope');
    expect(await asked()).toBe('openid profile email groups');
    provider.quirks = { metadata: { scopes_supported: ['openid'] } };
    await configure();
    expect(await asked()).toBe('openid profile email');
    await configure({ oidc: { scopes: ['roles'] } });
    expect(await asked()).toBe('openid roles');
  });

  test('has the groups in its token needs no userinfo, and one that has not is refused without it', async () => {
    const userinfo = { status: 500, body: 'broken' };
    provider.quirks = { userinfo };
    await expectRefused(browser.signIn('ann'), 503, /status 500/);
    provider.quirks = { userinfo: { body: { sub: 'another', groups: ['dq-admins'] } } };
    await expectRefused(browser.signIn('ann'), 401, /"sub"/);
    provider.quirks = { userinfo, token: { claims: { groups: 'dq-stewards' } } };
    expect(await (await signedIn('ann')).who()).toBe(ANN);
  });
});

describe('a person', () => {
  test('with no mapped group gets nothing, and is told why', async () => {
    provider.accounts.guest = { email: 'guest@example.com', groups: ['<b>visitors', 'Staff'] };
    await expectRefused(browser.signIn('guest'), 403, /no access[^]*guest@example.com[^]*&lt;b&gt;visitors, Staff/);
    delete provider.accounts.guest.groups;
    await expectRefused(browser.signIn('guest'), 403, /has sent no groups/);
    provider.quirks = { token: { claims: { _claim_names: { groups: 'src1' } } } };
    await expectRefused(browser.signIn('guest'), 403, /too many/);
    expect(JSON.stringify(await daemon.get('/api/people'))).not.toContain('guest');
    expect((await audited('someone without a role', 3))[0]).toBe(
      'Tried to sign in through the provider as guest@example.com, whose groups give no role',
    );
  });

  test('stays the same under a new name, and never becomes a user or another subject of that name', async () => {
    const namesake = { preferred_username: 'admin', email: 'same@example.com', groups: ['staff'] };
    const both = [
      await signedIn('first', namesake),
      await signedIn('second', { ...namesake, preferred_username: 'Admin' }),
    ];
    const renamed = await signedIn('first', { ...namesake, preferred_username: 'other', email: 'new@example.com' });
    expect(await Promise.all([...both, renamed].map((one) => one.who()))).toEqual([
      'admin (SSO), viewer',
      'Admin (SSO 2), viewer',
      'admin (SSO), viewer',
    ]);
    expect(await audited('admin (SSO)', 2)).toEqual(Array(2).fill('Signed in through the provider as viewer'));
    expect(await daemon.get('/api/people')).toContainEqual(
      expect.objectContaining({ subject: 'first', name: 'admin (SSO)', knownAs: 'new@example.com', role: 'viewer' }),
    );
    for (const kind of ['users', 'tokens'])
      expect((await daemon.send('POST', `/api/${kind}`, { name: 'admin (SSO)', role: 'admin' })).status).toBe(400);
  });

  test('who is an admin can get no password, nor a token that could make one', async () => {
    const boss = await signedIn('boss', { preferred_username: 'boss', groups: ['dq-admins'] });
    const password = { current: PASSWORD, password: 'one of my own' };
    for (const [path, fields] of [
      ['/account', password],
      ...['/system', '/api'].flatMap((part) => [
        [`${part}/users`, { name: 'boss', role: 'admin' }],
        [`${part}/users/admin/link`, {}],
        [`${part}/tokens`, { name: 'boss', role: 'admin' }],
      ]),
    ])
      expect([path, (await boss.post(path, fields)).status]).toEqual([path, 403]);
    expect((await daemon.send('POST', '/api/users/boss (SSO)/link')).status).toBe(404);
    expect((await boss.post('/api/tokens', { name: 'job', role: 'steward' })).status).toBe(200);
    expect((await boss.post('/system/users/admin/delete', { confirmed: '1' })).status).toBe(409);
  });

  test("has the provider's changes in all sessions at their next sign-in, which is due in eight hours", async () => {
    const first = await signedIn('mover', { preferred_username: 'mover', groups: ['dq-admins'] });
    await signedIn('mover', { groups: ['staff'] });
    expect(await first.who()).toBe('mover (SSO), viewer');
    await signedIn('mover', { groups: [] });
    expect(await first.who()).toBe('nobody');
    await browser.signIn('ann');
    await daemon.pass('479m');
    expect(await browser.who()).toBe(ANN);
    await daemon.pass('1m');
    expect(await browser.who()).toBe('nobody');
  });

  test("has the config's changes at once", async () => {
    await browser.signIn('ann');
    await daemon.pass('1h');
    for (const [change, expected] of [
      [{ roles: { admin: 'hr' } }, 'ann (SSO), admin'],
      [{ roles: { admin: 'others' } }, 'nobody'],
      [{ sessionLife: '1h' }, 'nobody'],
      [{ oidc: { issuer: `${provider.oidc.issuer}/other` } }, 'nobody'],
      [{ oidc: { clientId: 'other' } }, 'nobody'],
      [{ oidc: { groupsClaim: 'roles' } }, 'nobody'],
      [{ oidc: { clientSecret: 'a newer secret', label: 'Acme' } }, ANN],
    ]) {
      await configure(change);
      expect([change, await browser.who()]).toEqual([change, expected]);
    }
    await configure({}, { signIn: null });
    await expectRefused(browser.visit('/sign-in/oidc/start'), 404, /not set up/);
    expect((await browser.visit('/sign-in')).words).not.toContain('Sign in with');
  });

  test('is signed out by themselves in one browser, and by an admin in all', async () => {
    const [here, there] = [await signedIn('ann'), await signedIn('ann')];
    browser.cookies.set('assay_session', here.cookies.get('assay_session'));
    await here.post('/sign-out');
    expect([await browser.who(), await there.who()]).toEqual(['nobody', ANN]);
    await daemon.send('DELETE', '/api/people/ann (SSO)/sessions');
    expect(await there.who()).toBe('nobody');
    expect((await daemon.send('DELETE', '/api/people/admin/sessions')).status).toBe(404);
  });
});

test('sessions, and sign-ins that are under way, outlast a restart', async () => {
  await configure({}, { dashboardUrl: PROXY });
  const [earlier, later] = [await browser.begin('ann'), await browser.begin('ann')];
  await browser.visit(`/sign-in/oidc/callback${earlier.search}`);
  await daemon.stop();
  browser.url = (await daemonOn(project, { now: daemon.clock.now() })).url;
  expect(await browser.who()).toBe(ANN);
  browser.cookies.delete('assay_session');
  await browser.visit(`/sign-in/oidc/callback${later.search}`);
  expect(await browser.who()).toBe(ANN);
});
