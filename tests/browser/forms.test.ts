import { readFileSync } from 'node:fs';
import { PASSWORD } from '../helpers/daemon.js';
import { adminAt } from '../helpers/pages.js';
import { FILES, Project } from '../helpers/project.js';
import { BAD, POSITIVE, scenario } from '../helpers/scenario.js';

let daemon, hook, ui, page;

beforeAll(async () => {
  const made = await scenario(({ hook }) => ({ actions: { hook: { type: 'webhook', url: hook.url } } }), {
    adminPassword: PASSWORD,
  });
  ({ daemon, hook } = made);
  await made.runOn(BAD);
  await daemon.put('/api/definitions/rules/own', { body: { kind: 'required', field: 'n' }, basedOn: 0 });
  ui = await adminAt(daemon, { javaScriptEnabled: false });
  ({ page } = ui);
});

const named = (name) => page.locator(`main [name="${name}"]`).first();
const notes = async () => JSON.stringify((await daemon.get('/api/incidents/1')).timeline);

describe('an error comes back on its form', () => {
  test('beside its control, with what was typed and chosen', async () => {
    await ui.open('/incidents/1');
    await named('text').fill('  ');
    await ui.press('Add');
    expect(await ui.fault()).toEqual([expect.stringContaining('Give a note'), 'text']);
    await named('for').selectOption('7d');
    await named('until').fill('2020-01-01T10:00');
    await named('reason').fill('Migration');
    await named('wholeTask').check();
    await ui.press('Silence');
    expect(await ui.fault()).toEqual([expect.stringContaining('A silence lasts'), 'until']);
    const values = await Promise.all(['for', 'reason'].map((name) => named(name).inputValue()));
    expect([...values, await named('wholeTask').isChecked()]).toEqual(['7d', 'Migration', true]);
  });

  test('for filters too', async () => {
    await ui.open('/improvement');
    await named('from').fill('2027-03-09');
    await named('to').fill('2027-03-01');
    for (const button of ['Compare', 'CSV']) {
      await ui.press(button);
      expect(await ui.fault()).toEqual(['A period must not end before it starts.', 'to']);
      expect(await named('from').inputValue()).toBe('2027-03-09');
    }
  });

  test('in the row that it is about', async () => {
    hook.answer = 500;
    await ui.open('/system/actions');
    await ui.press('Test hook');
    expect(await page.getByRole('row', { name: /^hook/ }).innerText()).toContain('hook does not work');
  });

  test("in the rule manager's small forms", async () => {
    await ui.open('/definitions?section=rules');
    await ui.press('Disable');
    expect(await ui.fault()).toHaveLength(1);
    expect(await ui.text()).toContain('With those ticked');
    await named('names').check();
    await ui.press('Disable');
  });

  test('or above the page, if the form has gone', async () => {
    await daemon.post('/api/users', { name: 'leaver', role: 'viewer' });
    await ui.open('/system/users');
    await daemon.send('DELETE', '/api/users/leaver');
    await page
      .getByRole('row', { name: /leaver/ })
      .getByRole('button', { name: 'Change' })
      .click();
    await page.getByText('There is no user "leaver"').waitFor();
    expect(await ui.text()).toContain('API tokens');
  });

  test('and an unknown address shows no route', async () => {
    await ui.open('/nowhere');
    expect(await ui.text()).toContain('There is no such page.');
  });
});

test('a name may have a plus, is one name in any case, and is removed only after a question', async () => {
  const invite = async (name) => {
    await page.getByLabel('New user').fill(name);
    await ui.press('Invite');
  };
  const names = async () => (await daemon.get('/api/users')).map(({ name }) => name);
  await ui.open('/system/users');
  await invite('name+dq@example.com');
  await invite('no spaces');
  expect(await ui.fault()).toEqual([expect.stringContaining('A name has'), 'name']);
  await invite('Name+DQ@example.com');
  expect(await ui.fault()).toEqual(['There is already a user "name+dq@example.com".', 'name']);
  await page.getByRole('row', { name: /dq@/ }).getByRole('button', { name: 'Remove' }).click();
  await page.getByRole('heading', { name: 'Remove name+dq@example.com?' }).waitFor();
  expect(await names()).toEqual(['admin', 'name+dq@example.com']);
  await ui.press('Remove');
  expect(await names()).toEqual(['admin']);
});

test('the audit log is in sentences, by person and thing', async () => {
  await ui.open('/system/audit');
  expect(await ui.text()).toContain('Saved the rule own');
  // Disabling it was only asked about.
  expect(await ui.text()).not.toContain('Edited several');
  expect(await ui.text()).not.toMatch(/POST|PUT|\/:/);
  await named('actor').selectOption('admin');
  await named('thing').selectOption('Users and tokens');
  await named('name').fill('+dq');
  await ui.press('Filter');
  expect(await page.locator('tbody .wide').allInnerTexts()).toEqual([
    'Removed the user name+dq@example.com',
    'Tried to invite Name+DQ@example.com as viewer',
    'Invited name+dq@example.com as viewer',
  ]);
});

test('Improvement compares with the period before, unless another is chosen, and its CSV follows the form', async () => {
  await ui.open('/improvement');
  await named('from').fill('2027-02-01');
  await named('to').fill('2027-02-10');
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'CSV' }).click()]);
  expect(readFileSync(await file.path(), 'utf8')).toContain('score 2027-01-22 to 2027-01-31,score 2027-02-01');
  await ui.press('Compare');
  expect(await ui.text()).toContain('against 22 Jan 2027 to 31 Jan 2027');
  await named('beforeTo').fill('2027-02-02');
  await ui.press('Compare');
  expect(await ui.text()).toContain('The two periods overlap.');
  expect(await named('beforeTo').inputValue()).toBe('2027-02-02');
});

test("a day's label is under that day", async () => {
  // Only the built daemon has the scripts of its pages.
  const tasks = { a: { source: 'data', table: 'a.csv', rules: [POSITIVE.positive] } };
  const project = new Project({ 'a.csv': BAD, 'assay.yaml': { sources: FILES, tasks } });
  const built = await project.withStore().serve({ ASSAY_ADMIN_PASSWORD: PASSWORD });
  await built.post('/api/tasks/a/run');
  const { page, open, text, faults } = await adminAt(built);
  await open('/improvement');
  const ticks = await page
    .locator('canvas')
    .first()
    .evaluate((canvas) => window.Chart.getChart(canvas).scales.x.ticks.map(({ value }) => value % 86_400_000));
  expect([ticks.length > 2, ticks.filter(Boolean), faults]).toEqual([true, [], []]);
  expect(await text()).toContain('Mean in period');
});

describe('when the sign-in has ended', () => {
  test('what was typed can be sent on, even after a wrong password', async () => {
    await ui.open('/definitions/rules/item/own');
    await page.locator('[name$="description"]').first().fill('Hard "won" <words>');
    await daemon.sql("delete from credentials where kind = 'session'");
    await ui.press('Save');
    await ui.signIn('admin', 'a wrong password');
    expect(await page.content()).not.toMatch(/a wrong password|in a new tab/);
    await ui.signIn('Admin');
    expect(await ui.text()).toContain('Hard "won" <words>');
    await ui.press('Send it now');
    expect((await daemon.get('/api/export')).yaml).toContain('Hard "won" <words>');
  });

  test('so it can from a page of an earlier session', async () => {
    await ui.open('/incidents/1');
    await named('text').fill('From before');
    const body = new URLSearchParams({ username: 'admin', password: PASSWORD });
    const { headers } = await fetch(`${daemon.url}/sign-in`, { method: 'POST', body, redirect: 'manual' });
    const [, name, value] = /^(\w+)=([^;]+)/.exec(headers.get('set-cookie')!)!;
    await page.context().addCookies([{ name, value, url: daemon.url }]);
    await ui.press('Add');
    expect(await notes()).not.toContain('From before');
    await ui.press('Send it now');
    expect(await notes()).toContain('From before');
  });

  test('what had been confirmed is asked again', async () => {
    await daemon.post('/api/users', { name: 'leaver', role: 'viewer' });
    await ui.open('/system/users');
    await page
      .getByRole('row', { name: /leaver/ })
      .getByRole('button', { name: 'Remove' })
      .click();
    await page.getByRole('heading', { name: 'Remove leaver?' }).waitFor();
    await daemon.sql("delete from credentials where kind = 'session'");
    await ui.press('Remove');
    await ui.signIn('admin');
    await ui.press('Send it now');
    expect(await ui.text()).toContain('Remove leaver?');
    expect(await daemon.get('/api/users')).toContainEqual(expect.objectContaining({ name: 'leaver' }));
  });

  test("another site's post is not kept", async () => {
    const kept = JSON.stringify({ action: '/incidents/1/notes', fields: [['text', 'planted']] });
    const posts = {
      '/incidents/1/notes': { text: 'planted' },
      '/sign-in': { username: 'admin', password: PASSWORD, kept },
    };
    for (const [path, fields] of Object.entries(posts))
      for (const headers of [{}, { origin: 'null' }, { origin: 'https://other.example.com' }]) {
        const body = new URLSearchParams(fields);
        const answer = await fetch(daemon.url + path, { method: 'POST', body, headers, redirect: 'manual' });
        expect([answer.status, await answer.text()]).toEqual([
          headers.origin ? 403 : 303,
          expect.not.stringContaining('planted'),
        ]);
      }
  });

  test('nor is a password', async () => {
    await ui.open('/account');
    await named('current').fill(PASSWORD);
    await named('password').fill('another long one');
    await page.context().clearCookies();
    await ui.press('Save');
    expect(page.url()).toBe(`${daemon.url}/sign-in?next=%2Faccount`);
    expect(await page.content()).not.toMatch(/correct horse|another long one/);
  });
});
