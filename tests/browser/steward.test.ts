import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parse } from 'yaml';
import { openBrowser, signIn } from '../helpers/browser.js';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { FILES, Project } from '../helpers/project.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const rows = Array.from(
  { length: 200 },
  (_, index) => `${index + 1},${['new', 'paid'][index % 2]},${index === 7 ? 900 : 10 + index}`,
);
let daemon;

beforeAll(async () => {
  const project = new Project({
    'assay.yaml': 'sources: { shop: { type: files, path: . } }',
    'orders.csv': ['id,status,total', ...rows].join('\n'),
  });
  daemon = await daemonOn(project, { adminPassword: PASSWORD });
  await daemon.start();
});

async function signedIn(options?) {
  const browser = await openBrowser(options);
  await browser.page.goto(daemon.url);
  await signIn(browser.page, 'admin', PASSWORD);
  await browser.page.getByRole('navigation', { name: 'Main' }).waitFor();
  return browser;
}

test('a steward goes from a bare source to an accepted row without touching a file', async () => {
  const { page, faults } = await signedIn();
  page.setDefaultTimeout(10_000);
  const press = (name) => page.getByRole('button', { name, exact: true }).first().click();
  const follow = (name) => page.getByRole('link', { name }).first().click();
  const score = async () => (await daemon.get('/api/tasks/orders/rules/modest/results')).items[0].score;

  await follow('Pick a table');
  await press('Ask the sources again');
  await page.getByLabel('orders.csv').check();
  await press('Continue');
  await page.getByLabel('Key 1').fill('id');
  await press('Save');
  await press('Suggest rules');
  await press('Accept those ticked');
  await follow('Add a rule');
  await follow(/^range/);
  await page.locator('[name="name"]').fill('modest');
  await page.locator('[name$="field"]').first().fill('total');
  await page.locator('[name$="max"]').first().fill('500');
  await press('Try it');
  expect(await page.getByRole('region', { name: 'Trial' }).innerText()).toContain('900');
  await press('Save');
  await press('Run now');
  await page.getByText('The run has finished.').waitFor();
  expect(await score()).toBe(99.5);

  await page.goto(`${daemon.url}/violations?task=orders&rule=modest`);
  await page.locator('tbody input[type=checkbox]').first().check();
  await page.locator('[name="reason"]').first().fill('A bulk order');
  await page
    .getByRole('button', { name: /^Accept/ })
    .first()
    .click();
  await page.goto(`${daemon.url}/tasks/orders`);
  await press('Run now');
  await page.getByText('The run has finished.').waitFor();
  expect(await score()).toBe(100);
  const { rules, tasks } = parse((await daemon.get('/api/export')).yaml);
  expect(tasks.orders.rules.length).toBeGreaterThan(3);
  expect(Object.keys(rules).sort()).toEqual(tasks.orders.rules.toSorted());
  expect(faults).toEqual([]);
});

test.each([
  ['light', 1440],
  ['dark', 390],
])('the pages meet WCAG AA, and fit, in %s at %i pixels', async (colorScheme, width) => {
  const { page } = await signedIn({ colorScheme, viewport: { width, height: 900 } });
  const faults = [];
  for (const path of [
    '/',
    '/tasks/orders',
    '/tasks/orders/profile',
    '/tasks/orders/rules/modest',
    '/search?q=total',
    '/incidents',
    '/incidents/1',
    '/violations',
    '/improvement',
    '/definitions',
    '/definitions/rules/item/modest',
    '/definitions/tasks/item/orders',
    '/definitions/changes',
    '/system',
    '/system/users',
    '/system/audit',
  ]) {
    expect((await page.goto(daemon.url + path)).status()).toBe(200);
    await page.evaluate(AXE);
    const { violations } = await page.evaluate("axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21aa'] })");
    faults.push(...violations.map(({ id, nodes }) => `${path}: ${id} ${nodes[0].html}`));
    if (await page.evaluate('document.documentElement.scrollWidth > innerWidth'))
      faults.push(`${path} scrolls sideways`);
  }
  expect(faults).toEqual([]);
  await page.keyboard.press('Tab');
  expect(await page.evaluate('document.activeElement.textContent')).toBe('Skip to the content');
});

test('a window is checked again from the calendar, and a lone point is drawn', async () => {
  const [old, today] = [60, 0].map((days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10));
  const rules = [{ kind: 'range', field: 'n', min: 0 }];
  const tasks = { a: { source: 'data', table: 'a.csv', window: 'day', rules } };
  const project = new Project({ 'a.csv': `day,n\n${old},1\n${today},1\n`, 'assay.yaml': { sources: FILES, tasks } });
  const daemon = await project.withStore().serve({ ASSAY_ADMIN_PASSWORD: PASSWORD });
  for (const day of [old, today]) await daemon.post('/api/tasks/a/run', { from: day, to: day });
  project.write({ 'a.csv': `day,n\n${old},-1\n` });
  const { page, faults } = await openBrowser();
  await page.goto(`${daemon.url}/tasks/a`);
  await signIn(page, 'admin', PASSWORD);
  await page.getByRole('button', { name: `${old}: Passed` }).click();
  await page.getByRole('button', { name: `${old}: Failed, 1 row, checked 2 times` }).waitFor();
  await page.waitForLoadState();
  const { pointRadius: radii, data: points } = await page
    .locator('canvas')
    .evaluate((canvas) => ({ ...window.Chart.getChart(canvas).data.datasets[0] }));
  expect([radii.length > 40, radii[points.findLastIndex(({ y }) => y !== null)], faults]).toEqual([true, 2.5, []]);
});
