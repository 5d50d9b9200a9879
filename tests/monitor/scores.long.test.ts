import { rmSync } from 'node:fs';
import { march, nightly } from '../helpers/nights.js';
import { chartOf } from '../helpers/project.js';
import { BAD, GOOD, POSITIVE, scenario } from '../helpers/scenario.js';

const scoresOf = async (daemon) =>
  Object.fromEntries(
    (await daemon.get('/api/improvement')).trend.flatMap(({ day, score }) => (score === null ? [] : [[day, score]])),
  );

describe('a day of hourly windows', () => {
  const hourly = async (rules, valueAt) => {
    const setUp = await scenario(() => ({ task: { window: { field: 'at', size: 'hour' }, rules } }));
    const write = (value) => {
      const hours = Array.from({ length: 24 }, (_, hour) => hour).filter((hour) => value(hour) !== null);
      setUp.project.write({
        'a.csv': `at,n\n${hours.map((hour) => `2027-03-09 ${String(hour).padStart(2, '0')}:30,${value(hour)}\n`).join('')}`,
      });
    };
    write(valueAt);
    await setUp.daemon.run('a', { from: '2027-03-09 00:00', to: '2027-03-09 11:00' });
    await setUp.daemon.run('a', { from: '2027-03-09 12:00', to: '2027-03-09 23:00' });
    return { ...setUp, write, score: async () => (await scoresOf(setUp.daemon))['2027-03-09'] };
  };

  test.each([
    ['a row rule', POSITIVE],
    ['a set rule', { total: { kind: 'metric', metric: 'sum', field: 'n', min: 0 } }],
  ])('scores %s by all of them, each as it was last', async (_, rules) => {
    const { daemon, write, score } = await hourly(rules, (hour) => (hour < 5 ? -1 : 1));
    expect(await score()).toBeCloseTo((100 * 19) / 24, 3);
    write(() => 1);
    await daemon.run('a', { from: '2027-03-09 00:00', to: '2027-03-09 01:00' });
    expect(await score()).toBeCloseTo((100 * 21) / 24, 3);
  });

  test('counts an empty hour as one, until it is filled', async () => {
    const { daemon, write, score } = await hourly(POSITIVE, (hour) => (hour === 3 ? null : 1));
    expect(await score()).toBeCloseTo((100 + (100 * 23) / 24) / 2, 3);
    write(() => 1);
    await daemon.run('a', { from: '2027-03-09 03:00', to: '2027-03-09 03:00' });
    expect(await score()).toBe(100);
  });
});

test('a window is scored and drawn on its own date, whatever the zone of the config', async () => {
  const { load, fill, daemon } = await nightly({ timezone: 'Pacific/Auckland' });
  for (const day of [7, 8, 9]) load(day, 1, day === 8 ? -1 : 1);
  await fill(7, 9);
  expect(await scoresOf(daemon)).toMatchObject({ [march(7)]: 100, [march(8)]: 50, [march(9)]: 100 });
  const { daily, series } = chartOf(await daemon.page('/tasks/a/rules/positive'));
  expect([daily, series[0].points.find(({ y }) => y).x]).toEqual([true, Date.parse(march(8))]);
});

test('a run that cannot read the data shows as an error, and takes no score away', async () => {
  const { runOn, daemon, project } = await scenario();
  await runOn(BAD);
  rmSync(project.path('a.csv'));
  await daemon.run('a');
  expect((await daemon.get('/api/improvement')).trend.at(-1)).toMatchObject({ score: 50, unchecked: 1 });
  await daemon.pass('1d');
  await daemon.run('a');
  expect((await daemon.get('/api/improvement')).concentration).toMatchObject([{ rule: 'positive', failed: 1 }]);
});

test.each([
  ['a description', { description: 'No refunds' }, 50],
  ['a dimension', { dimension: 'accuracy' }, 50],
  ['a bound', { min: -1 }, null],
])('an edit of %s counts only if it changes what is judged', async (_, edit, fromData) => {
  const { runOn, daemon, project, configWith } = await scenario();
  await runOn(BAD);
  await daemon.pass('1d');
  project.write({ 'assay.yaml': configWith({ task: { rules: { positive: { ...POSITIVE.positive, ...edit } } } }) });
  await daemon.reload();
  await runOn(GOOD);
  expect((await daemon.get('/api/improvement?from=2027-03-11')).overall.fromData).toBe(fromData);
});

test('improvement counts a weekly task, a removed one and the open rows of a window, each as it is', async () => {
  const other = { source: 'data', table: 'other.csv', rules: [{ name: 'r', ...POSITIVE.positive }] };
  const { load, run, night, daemon, project, configWith } = await nightly();
  const task = { key: 'id', window: { field: 'day', lookback: 0 } };
  const use = (tasks) => (
    project.write({ 'other.csv': BAD, 'assay.yaml': configWith({ task, tasks }) }),
    daemon.reload()
  );
  await use({ weekly: other, removed: other });
  load(9, -1, -1, -1);
  for (const day of [10, 11, 12]) load(day, 1);
  await run();
  for (const name of ['weekly', 'removed']) await daemon.run(name);
  await night(3);
  await daemon.run('removed');
  await use({ weekly: other });
  const { overall, concentration } = await daemon.get('/api/improvement?from=2027-03-11');
  expect(overall).toMatchObject({ rules: 2, removed: 1, added: 0 });
  expect(concentration.map(({ task: name, failed }) => [name, failed])).toEqual([
    ['a', 3],
    ['weekly', 1],
  ]);
  expect(await daemon.page('/improvement?from=2027-03-11')).not.toContain('/tasks/removed');
});

test.each(['/', '/tasks/a'])('a short history is drawn by run on %s, and a longer one by day', async (path) => {
  const { runOn, daemon } = await scenario();
  await runOn(BAD);
  await runOn(GOOD);
  const page = await daemon.page(path);
  expect(chartOf(page).series[0].points.map(({ y }) => y)).toEqual([50, 100]);
  expect(page).toMatch(/\+50\.00.*since the first run/);
  await daemon.pass('2d');
  expect(chartOf(await daemon.page(path))).toMatchObject({ daily: true });
});

test('filling a day leaves the score that a rule on the whole table had then', async () => {
  const { load, run, set, fill, daemon } = await nightly({ rules: { once: { kind: 'unique', field: 'n' } } });
  load(9, 1, 1);
  await run();
  set(1, 2);
  await fill(9, 9);
  expect((await scoresOf(daemon))[march(9)]).toBe(0);
});
