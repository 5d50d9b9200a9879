import { readFileSync } from 'node:fs';
import { PASSWORD } from '../helpers/daemon.js';
import { adminAt } from '../helpers/pages.js';
import { BAD, POSITIVE, scenario } from '../helpers/scenario.js';

let daemon, project, ui, page;

const RANGE = POSITIVE.positive;
const CONFIG_PATH = /\b(tasks|rules|ruleSets)\.\w+/;
const versionOf = async (path) => (await daemon.get(`/api/definitions/${path}`)).version;
const create = (path, body) => daemon.put(`/api/definitions/${path}`, { body, basedOn: 0 });
const change = async (path, body) => daemon.put(`/api/definitions/${path}`, { body, basedOn: await versionOf(path) });
const rename = async (section, was, name, body) =>
  daemon.put(`/api/definitions/${section}/${name}`, { body, was, basedOn: await versionOf(`${section}/${was}`) });
const box = (name) => page.locator(`main form[method=post] [name="${name}"]`);
const rows = async (query = '') => (await daemon.get(`/api/violations?task=own&${query}`)).items;
const alerts = async () => (await page.getByRole('alert').allInnerTexts()).join(' ');
const heading = () => page.locator('h1').innerText();

beforeAll(async () => {
  const made = await scenario(() => ({ task: { owner: 'ana', tags: ['core'] } }), { adminPassword: PASSWORD });
  ({ daemon, project } = made);
  await made.runOn(BAD);
  project.write({ 'own.csv': 'id,n\n1,-1\n2,-1\n3,-1\n4,-1\n', 'spare.csv': BAD });
  await create('rules/small', RANGE);
  await create('tasks/own', { source: 'data', table: 'own.csv', key: 'id', rules: ['small'] });
  await daemon.run('own');
  ui = await adminAt(daemon, { javaScriptEnabled: false });
  ({ page } = ui);
});

describe('a decision on violations', () => {
  const accept = (ids, reason) => daemon.post('/api/violations/accept', { ids, reason, until: '2027-06-01' });

  test('is asked again if it would now change more than was said', async () => {
    const ids = (await rows()).map(({ id }) => id);
    await daemon.post('/api/violations/assign', { ids: [ids[0]], to: 'Ana' });
    await ui.open('/violations?task=own');
    await box('all').check();
    await ui.press('Unassign');
    await daemon.post('/api/violations/assign', { ids: ids.slice(1), to: 'Bo' });
    await ui.press('Unassign');
    expect(await rows('assignee=Bo')).toHaveLength(3);
    expect([await heading(), await alerts()]).toEqual(['Unassign 4 rows?', expect.stringContaining('has changed')]);
    await ui.press('Unassign');
    expect(await rows('assignee=Bo')).toEqual([]);
  });

  test('replaces nothing on the strength of a box that was ticked for an earlier question', async () => {
    await accept([(await rows())[0].id], 'Earlier');
    await ui.open('/violations?task=own');
    await box('all').check();
    await box('reason').fill('Later');
    await ui.press('Accept');
    await page.getByLabel('Replace the reason').check();
    await daemon.sql("delete from credentials where kind = 'session'");
    await ui.press('Accept');
    await ui.signIn('admin');
    await ui.press('Send it now');
    expect(await page.getByLabel('Replace the reason').isChecked()).toBe(false);
    await ui.press('Accept');
    expect((await rows()).map(({ reason }) => reason)).toEqual(['Earlier', 'Later', 'Later', 'Later']);
  });

  test('comes back on the list after its rule has been renamed', async () => {
    await ui.open('/violations?task=own&rule=small');
    await rename('rules', 'small', 'tiny', RANGE);
    await box('all').check();
    await box('reason').fill('Hard won');
    await ui.press('Accept');
    expect([await heading(), await alerts()]).toEqual(['Violations', expect.stringContaining('The list has changed')]);
    expect(await box('reason').inputValue()).toBe('Hard won');
  });

  test('keeps its text if no row is left to show', async () => {
    await daemon.post('/api/violations/assign', { all: true, task: 'own', to: 'Cy' });
    await ui.open('/violations?assignee=Cy');
    await daemon.post('/api/violations/assign', { all: true, task: 'own', to: 'Di' });
    await box('all').check();
    await box('reason').fill('Hard won');
    await ui.press('Accept');
    expect(await alerts()).toMatch(/The list has changed[^]*Hard won/);
  });
});

test('the CSV of violations drops the rule of the task that was chosen before', async () => {
  await ui.open('/violations?task=a&rule=positive');
  await page.locator('select[name=task]').selectOption('own');
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'CSV' }).click()]);
  expect(readFileSync(await file.path(), 'utf8')).toMatch(/^own,/m);
});

describe('"Replay all"', () => {
  const giveUp = (offset) =>
    daemon.sql(
      `update deliveries set state = 'dead' where id = (select id from deliveries order by id offset $1 limit 1)`,
      [offset],
    );
  const states = async () => (await daemon.sql('select state from deliveries order by id')).map(({ state }) => state);
  const replayAll = (count) => ui.press(`Replay all that were given up (${count})`);

  beforeAll(async () => {
    project.write({ 'a.csv': 'id,n\n1,1\n' });
    await daemon.run('a');
  });
  beforeEach(async () => {
    await daemon.sql("update deliveries set state = 'sent'");
    await giveUp(0);
    await ui.open('/system/deliveries?action=mail');
  });

  test('does nothing if their count has changed, and then keeps the filter', async () => {
    await giveUp(1);
    await replayAll(1);
    expect([await ui.fault(), await states()]).toEqual([[expect.stringContaining('has changed')], ['dead', 'dead']]);
    await replayAll(2);
    expect(await page.locator('body').innerText()).toContain('Queued 2 deliveries');
    expect(page.url()).toContain('?action=mail');
  });

  test('nor if one has taken the place of another', async () => {
    await daemon.sql("update deliveries set state = 'dismissed' where state = 'dead'");
    await giveUp(1);
    await replayAll(1);
    expect(await states()).toEqual(['dismissed', 'dead']);
  });
});

describe('an error comes back in words, on the form', () => {
  const remove = async () => {
    await box('confirmed').check();
    await ui.press('Delete');
  };

  test('to revert', async () => {
    await create('rules/base', RANGE);
    await change('rules/base', { kind: 'required', field: 'n' });
    await create('rules/heir', { use: 'base', description: 'x' });
    await change('rules/base', RANGE);
    await change('rules/heir', { use: 'base', max: 5 });
    await change('tasks/own', { source: 'data', table: 'own.csv', key: 'id', rules: ['heir'] });
    await ui.open('/definitions/changes?section=rules&name=base');
    await ui.press('Revert to this version');
    const [fault] = await ui.fault();
    expect(fault).toContain('"heir"');
    expect(fault).not.toMatch(CONFIG_PATH);
    expect(await page.locator('section', { has: page.locator('#fault') }).innerText()).toContain('Version 2');
  });

  test('to apply a rule set to tables', async () => {
    await create('ruleSets/basics', ['base']);
    await ui.open('/definitions/tables?set=basics');
    await ui.press('Ask the sources again');
    await ui.press('Apply');
    expect(await ui.fault()).toEqual(['Tick some tables.']);
    await page.getByLabel('spare.csv').check();
    await box('schedule').fill('nightly');
    await ui.press('Apply');
    expect(await ui.fault()).toEqual([expect.not.stringMatching(CONFIG_PATH), 'schedule']);
    expect([await page.getByLabel('spare.csv').isChecked(), await box('schedule').inputValue()]).toEqual([
      true,
      'nightly',
    ]);
    await box('schedule').fill('0 3 * * *');
    await ui.press('Apply');
    await rename('ruleSets', 'basics', 'essentials', ['base']);
    await ui.press('Change 1 task');
    expect(await ui.fault()).toEqual([expect.stringContaining('"basics"')]);
    expect(await ui.text()).not.toMatch(CONFIG_PATH);
  });

  test('to delete what has been changed', async () => {
    await create('rules/doomed', RANGE);
    await ui.open('/definitions/rules/item/doomed');
    await change('rules/doomed', { ...RANGE, min: 1 });
    await remove();
    expect(await ui.fault()).toEqual([expect.stringContaining('has changed "doomed"')]);
  });

  test('or on the list, if it has been renamed', async () => {
    await ui.open('/definitions/rules/item/doomed');
    await rename('rules', 'doomed', 'spared', RANGE);
    await remove();
    expect([await heading(), await alerts()]).toEqual(['Rule manager', expect.stringContaining('"doomed"')]);
  });
});

test('Delete spares another definition that has taken the name', async () => {
  await create('rules/first', RANGE);
  await ui.open('/definitions/rules/item/first');
  await rename('rules', 'first', 'moved', RANGE);
  await create('rules/first', { ...RANGE, min: 7 });
  await box('confirmed').check();
  await ui.press('Delete');
  expect(await daemon.get('/api/definitions/rules/first')).toMatchObject({ body: { min: 7 } });
});

test("users' text stays text in a search, a question and the audit log", async () => {
  const text = '<i>"x" $& {name}</i>';
  const isText = async () =>
    expect([await page.locator('main i').count(), await ui.text()]).toEqual([0, expect.stringContaining(text)]);
  await ui.open(`/search?q=${encodeURIComponent(text)}`);
  await isText();
  await daemon.run('own');
  await ui.open('/violations?task=own');
  await box('all').check();
  await box('to').fill(text);
  await ui.press('Assign');
  await isText();
  await ui.press('Assign');
  await ui.open('/system/audit');
  await isText();
});

test('the audit log names what was reverted', async () => {
  await ui.open('/definitions/changes?section=rules&name=spared');
  await ui.press('Revert to this version');
  await ui.open('/system/audit?thing=Definitions&name=doomed');
  expect(await page.locator('tbody .wide').first().innerText()).toMatch(/^Reverted the rule doomed/);
});

test.each([
  ['rules', RANGE],
  ['tasks', { source: 'data', table: 'own.csv', rules: ['base'] }],
])('a former name that is written in one of the %s can be taken out', async (section, body) => {
  await create(`${section}/heirloom`, { ...body, was: 'old' });
  await ui.open(`/definitions/${section}/item/heirloom`);
  expect(await box('o.was').count()).toBe(1);
  await box('o.was').fill('');
  await ui.press('Save');
  expect((await daemon.get(`/api/definitions/${section}/heirloom`)).body).not.toHaveProperty('was');
  await ui.open(`/definitions/${section}/item/heirloom`);
  expect(await box('o.was').count()).toBe(0);
});

test("the overview's filters, period and grouping keep each other", async () => {
  const query = () => Object.fromEntries([...new URL(page.url()).searchParams].filter(([, value]) => value));
  await ui.open('/?days=7&by=tag');
  await page.locator('select[name=owner]').selectOption('ana');
  await ui.press('Filter');
  expect(query()).toEqual({ days: '7', by: 'tag', owner: 'ana' });
  await page.getByRole('link', { name: 'Show all' }).click();
  expect(query()).toEqual({ days: '7', by: 'tag' });
});

test('a link to a profile that is not kept leads to the newest', async () => {
  await ui.open('/tasks/own/profile');
  await ui.press('Profile now');
  for (const query of ['id=99', 'against=99']) {
    await ui.open(`/tasks/own/profile?${query}`);
    expect(await ui.text()).toMatch(/no longer kept[^]*4 rows/);
  }
});

test('an admin who steps down lands on a page that they may see', async () => {
  await daemon.post('/api/users', { name: 'heir', role: 'admin' });
  await daemon.sql("update users set password_hash = 'set' where name = 'heir'");
  await ui.open('/system/users');
  await page.getByLabel('Role of admin').selectOption('viewer');
  await ui.press('Change');
  expect(await heading()).not.toBe('Not allowed');
  expect(await page.locator('body').innerText()).toContain('admin is now viewer.');
});
