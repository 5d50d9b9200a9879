import { daemonOn } from '../helpers/daemon.js';
import { CookieJar, identityProvider, ROLES } from '../helpers/identity-provider.js';
import { Project } from '../helpers/project.js';
import { postgresDatabase } from '../helpers/servers.js';

const BALANCER = 'https://assay.example.com';
let replicas;

beforeAll(async () => {
  const namesake = { preferred_username: 'ann', groups: ['staff'] };
  const provider = await identityProvider({ one: namesake, two: namesake, lee: { groups: ['dq-admins'] } });
  provider.serve(BALANCER);
  const config = { 'assay.yaml': { dashboardUrl: BALANCER, signIn: { oidc: provider.oidc, roles: ROLES } } };
  const { url: databaseUrl } = await postgresDatabase();
  replicas = [
    await daemonOn(new Project(config), { databaseUrl }),
    await daemonOn(new Project(config), { databaseUrl }),
  ];
});

const backAt = ({ url }, { pathname, search }) => url + pathname + search;

test('a sign-in that one daemon begins another finishes, and only one of two at once', async () => {
  const browser = new CookieJar(replicas[0].url);
  await browser.visit(backAt(replicas[1], await browser.begin('lee')));
  expect(await browser.who()).toBe('lee (SSO), admin');

  const returned = await browser.begin('lee');
  const answers = await Promise.all(replicas.map((replica) => browser.visit(backAt(replica, returned))));
  expect(answers.map(({ status }) => status).sort()).toEqual([303, 401]);
  expect(answers.find(({ status }) => status === 401).words).toContain('used already');
});

test('namesakes who first come at the same moment get a name each', async () => {
  const browsers = replicas.map(({ url }) => new CookieJar(url));
  const returned = [await browsers[0].begin('one'), await browsers[1].begin('two')];
  await Promise.all(browsers.map((browser, index) => browser.visit(backAt(browser, returned[index]))));
  const names = await Promise.all(browsers.map((browser) => browser.who()));
  expect(names.sort()).toEqual(['ann (SSO 2), viewer', 'ann (SSO), viewer']);
});
