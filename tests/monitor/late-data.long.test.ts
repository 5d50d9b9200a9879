import { rmSync } from 'node:fs';
import { march, nightly } from '../helpers/nights.js';
import { byRule } from '../helpers/project.js';

const MEAN = { mean: { kind: 'metric', metric: 'mean', field: 'n', min: 1, max: 10 } };
const lookingBack = (lookback) => ({ window: { field: 'day', size: 'day', lookback } });
const textOf = (html) => html.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');

test('a day that comes late is checked, and its bad row is told once', async () => {
  const { load, run, night, news, set, mail } = await nightly();
  load(8, 1);
  expect(await run()).toBe('9 fail');
  expect(news()).toEqual(['has_rows failed 9']);
  load(9, 5, -999);
  load(10, 5);
  expect(await night()).toBe('9 fail, 10 pass');
  expect(news().sort()).toEqual(['has_rows resolved 9', 'positive failed 9']);
  expect(mail.mails[1].text).toMatch(/Window: 2027-03-09\s+First rows: id 3/);
  load(11, 5);
  expect([await night(), news()]).toEqual(['9 fail, 11 pass', []]);
  set(3, 999);
  expect([await run(), news()]).toEqual(['9 pass, 11 pass', ['positive resolved 9']]);
  expect(await run()).toBe('11 pass');
});

test.each([
  ['with a key', 'id'],
  ['without one', []],
])('the second half of a load is checked, %s', async (_, key) => {
  const { load, run, night, news } = await nightly({ key });
  for (const day of [9, 10, 11, 12]) load(day, 1);
  await run();
  load(9, -1);
  expect([await night(), news()]).toEqual(['9 fail, 10 pass', ['positive failed 9']]);
  load(9, 1);
  expect([await night(), news()]).toEqual(['9 fail, 11 pass', []]);
  load(9, -1);
  load(10, -1);
  expect([await night(), news()]).toEqual([
    '9 fail, 10 fail, 12 pass',
    ['positive newViolations 9', 'positive failed 10'],
  ]);
});

test('a bad day is not called mended by a good one, and ages out without a word', async () => {
  const { load, run, night, news, incidents, daemon } = await nightly({ ...lookingBack(2), rules: MEAN });
  load(9, 500);
  for (const day of [10, 11, 12]) load(day, 5);
  await run();
  expect([await night(), await night(), await incidents()]).toEqual(['9 fail, 10 pass', '9 fail, 11 pass', ['open']]);
  expect([await night(), await incidents(), news()]).toEqual(['12 pass', ['unmended'], ['mean failed 9']]);
  expect(await daemon.page('/incidents/1')).toContain('Left unmended');
});

test('a recovery says that older windows were left', async () => {
  const { load, run, night, set, mail } = await nightly(lookingBack(1));
  for (const day of [9, 10]) load(day, -1);
  load(11, 1);
  await run();
  await night();
  set(2, 1);
  await night();
  expect(mail.mails.at(-1).text).toMatch(/resolved[^]*1 older window was left unmended/);
});

test('windows from before the first run are left alone, but for late rows in one that was filled in', async () => {
  const { load, run, fill, news } = await nightly();
  for (const day of [5, 6, 7]) load(day, -1);
  load(9, 1);
  await fill(6, 7);
  expect(await run()).toBe('9 pass');
  load(5, -1);
  load(6, 1);
  load(7, -1);
  expect([await run(), news()]).toEqual(['6 fail, 7 fail, 9 pass', ['positive failed 7']]);
});

test('what filled history finds within the lookback is told by the next run', async () => {
  const { load, run, night, fill, set, news } = await nightly();
  load(9, -1);
  load(10, 1);
  await run();
  await night();
  news();
  set(1, 1);
  load(9, -1);
  load(10, -1);
  await fill(9, 10);
  expect(news()).toEqual([]);
  await run();
  await run();
  expect(news()).toEqual(['positive newViolations 9', 'positive failed 10']);
});

describe('with the same keys in each window', () => {
  async function snapshots(before, after) {
    const setUp = await nightly();
    setUp.project.write({ 'a.csv': `id,day,n\n1,${march(8)},${before}\n1,${march(9)},${after}\n` });
    return {
      ...setUp,
      states: async () => (await setUp.daemon.get('/api/violations?state=all')).items.map(({ state }) => state),
    };
  }

  test('an older one that passes fixes nothing, and ends no acceptance', async () => {
    const { run, fill, daemon, states } = await snapshots(1, -1);
    await run();
    await daemon.post('/api/violations/accept', { all: true, reason: 'Known', until: '2027-04-01' });
    await fill(8, 8);
    expect(await states()).toEqual(['accepted']);
  });

  test('an older one that fails brings back nothing that a newer one has fixed', async () => {
    const { run, fill, states } = await snapshots(-1, 1);
    await fill(8, 8);
    await run();
    await fill(8, 8);
    expect(await states()).toEqual(['fixed']);
  });

  test('a key that fails in two is one violation, and no repeated key', async () => {
    const { daemon, states } = await snapshots(-1, -1);
    expect(byRule(await daemon.run('a', { from: march(8), to: march(9) })).positive.message).toBe(
      '1 of 1 row has n below 0',
    );
    expect(await states()).toEqual(['new']);
  });
});

test('a bad row whose date is put back is not fixed', async () => {
  const { project, daemon, run, night } = await nightly();
  const write = (day) =>
    project.write({ 'a.csv': `id,day,n\n1,${march(day)},-1\n2,${march(9)},1\n3,${march(10)},1\n` });
  write(10);
  await run();
  await night();
  write(9);
  expect(await run()).toBe('9 fail, 10 pass');
  expect((await daemon.get('/api/violations?state=all')).items).toMatchObject([{ state: 'open' }]);
});

describe('a mark', () => {
  test('belongs to its window, through runs, filled history and check, until it is undone', async () => {
    const { load, run, fill, mark, news, daemon, project } = await nightly({ rules: MEAN });
    load(9, 500);
    await run();
    await mark('mean', 9);
    expect([await run(), await fill(9, 9), await run()]).toEqual(['9 pass', '9 pass', '9 pass']);
    expect(news()).toEqual(['mean failed 9', 'mean resolved 9']);
    expect(textOf(await daemon.page('/tasks/a/rules/mean'))).toContain('; marked as expected expected Undo');
    await mark('mean', 9, false);
    load(10, 5);
    await daemon.pass('1d');
    expect([await run(), news()]).toEqual(['9 fail, 10 pass', ['mean failed 9']]);
    await mark('mean', 9);
    await daemon.stop();
    expect((await project.cli(['check', '--from', march(9), '--to', march(9)])).status).toBe(0);
  });

  test.each([
    ['more bad rows', {}, 'positive', -1, -1],
    ['a value that is far further out', { rules: MEAN }, 'mean', 20, 5000],
    ['a value on the other side', { rules: MEAN }, 'mean', 20, -5000],
  ])('does not cover %s', async (_, task, rule, first, late) => {
    const { load, run, mark } = await nightly(task);
    load(9, first);
    await run();
    await mark(rule, 9);
    load(9, late);
    expect(await run()).toBe('9 fail');
  });
});

test('after downtime, the pages name the window that failed', async () => {
  const { load, run, night, daemon } = await nightly();
  for (const day of [9, 10, 11, 12, 13, 14]) load(day, day === 12 ? -1 : 1);
  await run();
  expect(await night(5)).toBe('10 pass, 11 pass, 12 fail, 13 pass, 14 pass');
  expect(textOf(await daemon.page('/tasks/a'))).toMatch(/Fail positive range Window 2027-03-12: 1 of 1 row/);
  expect(textOf(await daemon.page('/'))).toMatch(/Open incidents.*Window 2027-03-12/);
  expect(textOf(await daemon.page('/tasks/a/rules/positive'))).toMatch(
    /positive Fail .*Failing rows 1 of 1 in 2027-03-12/,
  );
});

test('filled history gives a task the state of its newest window, until it runs', async () => {
  const { load, run, fill, daemon } = await nightly();
  for (const day of [5, 6, 7, 8, 9]) load(day, [6, 9].includes(day) ? -1 : 1);
  const status = async () => (await daemon.get('/api/tasks')).items[0].status;
  await fill(5, 8);
  expect(await status()).toBe('pass');
  expect(await daemon.page('/tasks/a')).not.toContain('Not run yet');
  await fill(6, 6);
  expect(await status()).toBe('pass');
  await run();
  await fill(8, 8);
  expect(await status()).toBe('fail');
});

test('rules on the whole table are told once, and a schema is held against the last run', async () => {
  const rules = { once: { kind: 'unique', field: 'n' }, columns: { kind: 'schema' } };
  const { project, run, night, news } = await nightly({ rules });
  const write = (more = '') =>
    project.write({
      'a.csv': `id,day,n${more}\n${[9, 10, 11].map((day) => `${day},${march(day)},1${more}\n`).join('')}`,
    });
  write(',extra');
  await run();
  write();
  await run();
  expect([await night(), await night()]).toEqual(['10 fail', '11 fail']);
  expect(news()).toEqual(['once failed 9', 'columns failed 9']);
});

test('a window that is checked again sees the history of those between', async () => {
  const rules = { steady: { kind: 'change', metric: 'sum', field: 'n', maxIncrease: 15 } };
  const { load, run, night, daemon } = await nightly({ rules });
  for (const day of [9, 10, 11, 12]) load(day, day * 10);
  await run();
  await night(2);
  load(9, 1);
  await daemon.pass('1d');
  expect(byRule(await daemon.run('a')).steady.message).toContain('from 110');
});

test('data rows of a window that is as it was are not written again', async () => {
  const { load, run, night, project, configWith, daemon } = await nightly();
  const actions = { bad: { type: 'file', path: 'bad.jsonl', records: 'failing' } };
  project.write({ 'assay.yaml': configWith({ actions, task: { key: 'id', window: 'day' } }) });
  await daemon.reload();
  for (const day of [9, 10, 11]) load(day, day === 9 ? -1 : 1);
  await run();
  load(10, 1);
  await night();
  load(10, -1);
  expect(await night()).toBe('9 fail, 10 fail, 11 pass');
  expect(project.lines('bad.jsonl').map((line) => Number(JSON.parse(line).id))).toEqual([1, 5]);
});

test('a dated file that comes late or grows is checked, and one that is cleared away is left alone', async () => {
  const rules = {
    positive: { kind: 'range', field: 'n', min: 0 },
    fresh: { kind: 'freshness', field: 'day', maxAge: '1d' },
  };
  const { project, run, night, news } = await nightly({ table: '{date:dd}.csv', rules });
  const drop = (day, ...values) =>
    project.write({
      [`${march(day).slice(8)}.csv`]: `id,day,n\n${values.map((n, index) => `${day}${index},${march(day)},${n}\n`).join('')}`,
    });
  expect(await run()).toBe('9 error');
  for (const day of [9, 10, 11, 12]) drop(day, 1);
  expect(await night()).toBe('9 pass, 10 pass');
  news();
  rmSync(project.path('09.csv'));
  drop(10, 1, -1);
  expect([await night(), news()]).toEqual(['10 fail, 11 pass', ['positive failed 10']]);
});

test('windows that are cut anew start afresh', async () => {
  const { load, run, night, project, configWith, daemon, incidents } = await nightly();
  for (const day of [1, 8, 9, 10]) load(day, day === 9 ? -1 : 1);
  await run();
  await night();
  project.write({ 'assay.yaml': configWith({ task: { window: { field: 'day', size: 'week' } } }) });
  await daemon.reload();
  expect([await run(), await incidents()]).toEqual(['1 pass', ['unmended']]);
});

describe('the calendar', () => {
  test('shows each kind of window, and checks one again', async () => {
    const { load, run, night, set, daemon, news } = await nightly(lookingBack(2));
    for (const day of [5, 9, 10, 12]) load(day, day === 9 ? -1 : 1);
    await run();
    await night(3);
    const states = async () =>
      (await daemon.get('/api/tasks/a/windows?limit=8')).items
        .map(({ state, checks }) => state + checks)
        .reverse()
        .join(' ');
    expect(await states()).toBe('unchecked0 unchecked0 unchecked0 unchecked0 failed1 passed1 empty1 passed1');
    news();
    for (const id of [1, 3]) set(id, -1);
    await daemon.start();
    for (const day of [5, 10])
      expect((await daemon.send('POST', '/tasks/a/windows/check', { window: march(day) })).status).toBe(303);
    expect(await states()).toBe('failed1 unchecked0 unchecked0 unchecked0 failed1 failed2 empty2 passed2');
    await daemon.settle();
    expect(news()).toEqual(['positive failed 10']);
    expect(await daemon.page('/tasks/a')).toContain('title="2027-03-10: Failed, 1 row, checked 2 times"');
  });

  test.each(['2027-03-10', '2027-03-01T05:00', 'soon'])('refuses to check %s', async (window) => {
    const { daemon } = await nightly();
    await expect(daemon.post('/api/tasks/a/windows/check', { window })).rejects.toThrow(
      /400.*The newest is 2027-03-09/,
    );
  });
});

test('a mark does not creep with a value that grows in small steps', async () => {
  const { load, run, mark } = await nightly({
    rules: { total: { kind: 'metric', metric: 'sum', field: 'n', max: 100 } },
  });
  load(9, 110);
  await run();
  await mark('total', 9);
  load(9, 9);
  expect(await run()).toBe('9 pass');
  load(9, 9);
  expect(await run()).toBe('9 fail');
});

test('a mark on a masked value ends when it changes', async () => {
  const rules = { top: { kind: 'metric', metric: 'max', field: 'n', max: 100 } };
  const { load, run, mark } = await nightly({ rules }, { fields: { n: { sensitive: true } } });
  load(9, 110);
  await run();
  await mark('top', 9);
  expect(await run()).toBe('9 pass');
  load(9, 9_999_999);
  expect(await run()).toBe('9 fail');
});

test('a mark ends when its rule measures something else', async () => {
  const { load, run, mark, project, configWith, daemon } = await nightly({ key: [] });
  load(9, -1, 1);
  await run();
  await mark('positive', 9);
  project.write({
    'assay.yaml': configWith({ task: { window: 'day', rules: { positive: { kind: 'range', field: 'id', max: 1 } } } }),
  });
  await daemon.reload();
  expect(await run()).toBe('9 fail');
});

test('a window is checked again when an acceptance in it ends', async () => {
  const { load, run, night, daemon } = await nightly();
  for (const day of [9, 10, 11]) load(day, day === 9 ? -1 : 1);
  await run();
  await daemon.post('/api/violations/accept', { all: true, reason: 'Known', until: '2027-04-01' });
  expect([await night(), await night()]).toEqual(['9 pass, 10 pass', '11 pass']);
  await daemon.post('/api/violations/withdraw', { all: true, task: 'a' });
  expect(await run()).toBe('9 fail, 11 pass');
});

test('a row that failed in a day is seen mended in its week', async () => {
  const { load, run, set, project, configWith, daemon } = await nightly();
  load(9, -1);
  await run();
  project.write({
    'assay.yaml': configWith({ task: { key: 'id', window: { field: 'day', size: 'week', offset: 0 } } }),
  });
  await daemon.reload();
  set(1, 1);
  await run();
  expect((await daemon.get('/api/violations?state=all')).items).toMatchObject([{ state: 'fixed' }]);
});
