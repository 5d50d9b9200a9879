import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { adminAt } from '../helpers/pages.js';
import { FILES, Project } from '../helpers/project.js';

const failing = (count) => `id,n\n${Array.from({ length: count }, (_, index) => `${index + 1},-1\n`).join('')}`;
const onN = (table, name) => ({
  source: 'data',
  table,
  key: 'id',
  rules: [{ name, kind: 'range', field: 'n', min: 0 }],
});
let daemon, project, ui, page;

beforeAll(async () => {
  const known = { name: 'known', kind: 'required', field: 'n' };
  const lands = { source: 'data', table: 'lands.csv', key: ['land', 'x', 'y'], rules: [known] };
  project = new Project({
    'assay.yaml': { sources: FILES, tasks: { few: onN('few.csv', 'small'), many: onN('many.csv', 'big'), lands } },
    'few.csv': failing(3),
    'many.csv': failing(70),
    'lands.csv': 'land,x,y,n\nNarnia,6,-6,\nÉire (a.k.a.),1,2,\nOz,1,2,1\n',
  });
  daemon = await daemonOn(project, { adminPassword: PASSWORD });
  for (const task of ['few', 'many', 'lands']) await daemon.run(task);
  ui = await adminAt(daemon, { javaScriptEnabled: false });
  ({ page } = ui);
});

const rows = async (query) => (await daemon.get(`/api/violations?limit=500&${query}`)).items;
const box = (name) => page.locator(`form[method=post] [name=${name}]`);

test('Enter does what the text is for, and never guesses', async () => {
  await ui.open('/violations?task=few');
  await box('ids').first().check();
  await box('to').fill('Ana');
  await box('reason').fill('Left over');
  await ui.enter(box('to'));
  expect(await ui.fault()).toEqual([expect.stringContaining('Press Accept or Assign')]);
  await box('reason').fill('');
  await ui.enter(box('to'));
  expect(await ui.text()).toContain('Assigned 1 row.');
  expect(await rows('task=few&assignee=ana')).toMatchObject([{ state: 'new', assignee: 'Ana' }]);
  await box('ids').last().check();
  await box('reason').fill('Known');
  await ui.enter(box('reason'));
  expect(await rows('task=few&state=accepted')).toHaveLength(1);
});

test('Accept with no row ticked comes back with its text, on the same list', async () => {
  await ui.open('/violations?task=many');
  await box('reason').fill('A "bulk" <order> $&');
  await ui.press('Accept');
  expect(await ui.fault()).toEqual(['Choose some rows, or all that match the filter.']);
  expect(await box('reason').inputValue()).toBe('A "bulk" <order> $&');
  expect(await page.getByRole('link', { name: 'Next' }).getAttribute('href')).toContain('/violations?task');
});

test('"all that match" means those that were seen, and says first what it will change', async () => {
  const earlier = (await rows('task=many')).slice(0, 5).map(({ id }) => id);
  await daemon.post('/api/violations/accept', { ids: earlier, reason: 'Earlier', until: '2027-06-01' });
  await ui.open('/violations?task=many');
  project.write({ 'many.csv': failing(100) });
  await daemon.run('many');
  await page.getByLabel('All 70 that match').check();
  await box('reason').fill('Later');
  await ui.press('Accept');
  expect(await ui.text()).toMatch(/Accept 65 rows\?[^]*"Later"[^]*5 are accepted already/);
  expect(await rows('task=many&state=accepted')).toHaveLength(5);
  await ui.press('Accept');
  const reasons = async () => (await rows('task=many&state=accepted')).map(({ reason }) => reason).sort();
  expect(await reasons()).toEqual([...Array(5).fill('Earlier'), ...Array(65).fill('Later')]);
  expect((await daemon.get('/api/audit')).items[0].sentence).toMatch(/^Accepted 65 rows in many until .*: Later$/);

  await ui.open('/violations?task=many&state=accepted');
  await box('all').check();
  await box('reason').fill('Renewed');
  await ui.press('Accept');
  await page.getByLabel('Replace the reason and date of those 70').check();
  await ui.press('Accept');
  expect(await reasons()).toEqual(Array(70).fill('Renewed'));
});

test('nothing is done if other rows have joined the list meanwhile', async () => {
  await ui.open('/violations?task=few&state=accepted');
  await daemon.post('/api/violations/accept', {
    all: true,
    task: 'few',
    only: 'unaccepted',
    reason: 'x',
    until: '2027-03-11',
  });
  await daemon.post('/api/violations/withdraw', { all: true, task: 'few', only: 'unassigned' });
  await box('all').check();
  await ui.press('Withdraw');
  expect(await ui.fault()).toEqual([expect.stringContaining('The list has changed')]);
  expect(await rows('task=few&state=accepted')).toHaveLength(1);
});

test('an empty name unassigns nobody', async () => {
  await ui.open('/violations?task=few');
  await box('all').check();
  await ui.press('Assign');
  expect(await ui.fault()).toEqual(['Give a name, or press Unassign.', 'to']);
  await ui.press('Unassign');
  expect(await ui.text()).toContain('Unassign 1 row?');
  await ui.press('Unassign');
  expect(await rows('assignee=Ana')).toEqual([]);
});

test('no filter works unseen', async () => {
  await ui.open('/violations?task=few&rule=small');
  await page.locator('select[name=task]').selectOption('lands');
  await ui.press('Filter');
  expect(await ui.text()).toMatch(/Failing\s2/i);
  await ui.open('/violations?rule=small');
  expect(await page.locator('select[name=rule]').inputValue()).toBe('small');
});

test('a search ignores case and the spaces around it, and the CSV has a column for each part of the key', async () => {
  for (const search of ['narnia', ' Narnia ', 'éIRE (A.'])
    expect(await rows(`search=${encodeURIComponent(search)}`)).toHaveLength(1);
  expect(await rows('search=N.rnia')).toEqual([]);
  await ui.open('/violations?task=lands');
  await page.getByLabel('Key or value').fill('narnia');
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'CSV' }).click()]);
  expect(parse(readFileSync(await file.path()), { columns: true })).toMatchObject([
    { key_land: 'Narnia', key_x: '6', key_y: '-6' },
  ]);
});

test('an acceptance that has ended is not shown as current', async () => {
  await daemon.pass('3d');
  await ui.open('/violations?task=few');
  expect(await ui.text()).toContain('Its acceptance ended on 11 Mar 2027');
  expect(await ui.text()).not.toContain('Accepted by');
  expect(await daemon.page('/violations/export.csv?task=few')).not.toContain('2027-03-11T23');
});
