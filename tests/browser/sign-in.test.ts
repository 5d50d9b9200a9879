import { openBrowser } from '../helpers/browser.js';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { identityProvider, ROLES } from '../helpers/identity-provider.js';
import { adminAt } from '../helpers/pages.js';
import { Project } from '../helpers/project.js';

let daemon;

beforeAll(async () => {
  const provider = await identityProvider({
    ann: { preferred_username: 'ann', name: 'Ann <Lee>', groups: ['dq-admins'] },
    guest: { preferred_username: 'guest', groups: ['visitors'] },
  });
  const signIn = { oidc: { ...provider.oidc, label: 'Acme' }, roles: ROLES };
  daemon = await daemonOn(new Project({ 'assay.yaml': { signIn } }), { adminPassword: PASSWORD });
  provider.serve(daemon.url);
});

const follow = (page, name) => page.getByRole('link', { name }).click();
const press = (page, name) => page.getByRole('button', { name }).click();

async function signInAs(page, account) {
  await follow(page, 'Sign in with Acme');
  await page.getByLabel('Account').fill(account);
  await press(page, 'Go on');
}

async function browserAt(path) {
  const { page: first, faults } = await openBrowser();
  // A page that the browser opens by itself can have no second tab.
  const page = await (await first.context().browser().newContext()).newPage();
  page.on('console', (message) => message.text().includes('Content Security') && faults.push(message.text()));
  page.setDefaultTimeout(15_000);
  await page.goto(daemon.url + path);
  return { page, faults };
}

test('a person signs in through the provider, lands where they were going, and is asked again after signing out', async () => {
  const { page, faults } = await browserAt('/system/users');
  await signInAs(page, 'ann');
  expect(await page.getByRole('row', { name: /SSO/ }).innerText()).toMatch(
    /ann \(SSO\)\s+Ann <Lee>\s+admin\s+dq-admins/,
  );
  expect(page.url()).toBe(`${daemon.url}/system/users`);
  expect(await page.getByRole('button', { name: /Invite|Password link/ }).count()).toBe(0);
  await follow(page, 'ann (SSO)');
  await page.getByText('have no password here').waitFor();

  await press(page, 'Sign out');
  await page.getByText('signed out of Assay, but not of Acme').waitFor();
  await signInAs(page, 'guest');
  await page.getByRole('heading', { name: 'You have no access' }).waitFor();
  await page.goto(`${daemon.url}/incidents`);
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  expect(faults).toEqual([]);
});

test('what was typed when the session ended is sent after a sign-in in another tab', async () => {
  const { page } = await browserAt('/system/users');
  await signInAs(page, 'ann');
  await page.getByLabel('New token').fill('typed-late');
  await daemon.pass('8h');
  await press(page, 'Create');
  const [tab] = await Promise.all([page.context().waitForEvent('page'), follow(page, 'sign in in a new tab')]);
  await follow(tab, 'Sign in with Acme');
  await tab.getByRole('navigation', { name: 'Main' }).waitFor();
  await press(page, 'Continue');
  await press(page, 'Send it now');
  await page.getByText('Copy the token now').waitFor();
  expect(await daemon.get('/api/tokens')).toMatchObject([{ name: 'typed-late' }]);
});

test('the local admin gives a user groups, changes them, and is told of a wrong one', async () => {
  const ui = await adminAt(daemon);
  const groups = async () => (await daemon.get('/api/users')).find(({ name }) => name === 'bo').groups;
  await ui.open('/system/users');
  await ui.page.getByLabel('New user').fill('bo');
  await ui.page.getByLabel('Their groups').fill('hr, "cn=pay,o=acme"');
  await ui.press('Invite');
  const line = ui.page.getByLabel('Groups of bo');
  await ui.enter(line);
  expect(await groups()).toEqual(['hr', 'cn=pay,o=acme']);
  await line.fill('"open');
  await ui.enter(line);
  expect(await ui.fault()).toEqual([expect.stringContaining('no double quote'), 'groups']);
  await line.fill('');
  await ui.enter(line);
  expect(await groups()).toEqual([]);
});
