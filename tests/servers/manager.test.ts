import { openBrowser } from '../helpers/browser.js';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { postgresDatabase } from '../helpers/servers.js';

test('a rule is made, tried, renamed and reverted on PostgreSQL, by keyboard alone and without JavaScript', async () => {
  const { sql, ...shop } = await postgresDatabase();
  await sql('create table orders (id int, total numeric); insert into orders values (1, 10), (2, 900)');
  const project = new Project({ 'assay.yaml': { sources: { shop } } });
  const daemon = await daemonOn(project, { adminPassword: PASSWORD, databaseUrl: (await postgresDatabase()).url });
  const { page } = await openBrowser({ javaScriptEnabled: false });
  const { keyboard } = page;
  async function tabTo(target) {
    await target.first().waitFor();
    for (let presses = 0; !(await target.first().and(page.locator(':focus')).count()); presses++) {
      if (presses > 150) throw new Error(`The keyboard does not reach ${target}`);
      await keyboard.press('Tab');
    }
  }
  const go = async (role, name) => {
    await tabTo(page.getByRole(role, { name, exact: true }));
    await Promise.all([page.waitForEvent('load'), keyboard.press('Enter')]);
  };
  const type = async (name, text) => {
    await tabTo(page.locator(`[name="${name}"]:not([type=hidden])`));
    await keyboard.press('Control+A');
    await keyboard.type(text);
  };

  await page.goto(daemon.url);
  await type('username', 'admin');
  await type('password', PASSWORD);
  await go('button', 'Sign in');
  await go('link', 'Rule manager');
  await go('link', 'pick a table');
  await go('button', 'Ask the sources again');
  await tabTo(page.getByLabel('orders'));
  await keyboard.press('Space');
  await go('button', 'Continue');
  await type('o.key', 'id');
  await go('button', 'Save');
  await go('link', 'Add a rule');
  await go('link', 'range');
  await type('name', 'small');
  await type('o.field', 'total');
  await type('o.max', '500');
  await go('button', 'Try it');
  expect(await page.getByRole('region', { name: 'Trial' }).innerText()).toContain('900');
  await go('button', 'Save');
  expect((await daemon.run('orders')).status).toBe('fail');

  await go('link', 'Rule manager');
  await go('link', 'small');
  await type('name', 'modest');
  await type('o.max', '1000');
  await go('button', 'Save');
  expect((await daemon.run('orders')).status).toBe('pass');
  await go('link', 'Rule manager');
  await go('link', 'modest');
  await go('link', 'Changes');
  await go('button', 'Revert to this version');
  await daemon.run('orders');
  const { items } = await daemon.get('/api/tasks/orders/rules/small/results');
  expect(items.map(({ status }) => status)).toEqual(['fail', 'pass', 'fail']);
}, 300_000);
