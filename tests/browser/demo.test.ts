import { drawnChart, openBrowser, signIn } from '../helpers/browser.js';
import { Project, until } from '../helpers/project.js';

let link;

beforeAll(async () => {
  const demo = new Project().start(['demo', '--port', '0'], { ASSAY_ADMIN_PASSWORD: 'correct horse' });
  link = await until(() => /http:\S+/.exec(demo.stdout)?.[0], 280_000);
}, 300_000);

test('a user signs in and sees 90 days of trends, incidents and their mail', async () => {
  const { page, faults } = await openBrowser();
  await page.goto(new URL('/tasks/orders', link).href);
  await signIn(page, 'admin', 'wrong');
  await page.getByText('The name or the password is wrong.').waitFor();
  await signIn(page, 'admin', 'correct horse');
  await page.getByRole('link', { name: 'total_adds_up' }).click();
  await page.getByRole('heading', { name: 'Failing rows' }).waitFor();
  await page.waitForLoadState();
  expect((await drawnChart(page)).points).toBeGreaterThanOrEqual(89);

  await page.goto(new URL('/', link).href);
  const chart = await drawnChart(page);
  expect(chart.points).toBe(90);
  expect(chart.painted).toBeGreaterThan(2000);
  expect(await page.getByRole('region', { name: 'Open incidents' }).innerText()).toContain('total_adds_up');
  expect(await page.getByRole('region', { name: 'Closed incidents' }).innerText()).toContain('Resolved');

  await page.getByRole('link', { name: 'Mailbox' }).click();
  await page.frameLocator('iframe').getByRole('link', { name: 'Open in Assay' }).waitFor();
  expect(faults).toEqual([]);
});

test('it shows a fault upstream with its followers, a cause, a late day and a band', async () => {
  const { page, faults } = await openBrowser();
  await page.goto(new URL('/incidents?state=all', link).href);
  await signIn(page, 'admin', 'correct horse');
  const open = async (rule, words) => {
    await page.goto(new URL('/incidents?state=all', link).href);
    await page.getByRole('row').filter({ hasText: words }).getByRole('link', { name: rule }).first().click();
    await page.waitForLoadState();
    return page.locator('main').innerText();
  };
  expect(await open('quantity_not_negative', 'Affects')).toMatch(/Affected downstream[^]*shop_window/);
  expect(await open('total_adds_up', 'orders')).toContain('Where channel is "app"');
  expect(await open('has_rows', 'visits')).toContain('Resolved');
  expect(await open('visits_usual', 'visits')).toContain('Where device is "phone"');
  expect([(await drawnChart(page)).points > 20, faults]).toEqual([true, []]);
});

test('the printed link signs in, and the pages read without JavaScript', async () => {
  const { page } = await openBrowser({ javaScriptEnabled: false });
  await page.goto(link);
  await page.getByRole('link', { name: 'stock', exact: true }).click();
  await page.getByRole('button', { name: 'Run now' }).click();
  expect(await page.getByRole('status').innerText()).toBe('The run has finished.');
});
