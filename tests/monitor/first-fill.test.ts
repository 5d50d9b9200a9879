import { nightly } from '../helpers/nights.js';

const WINDOW = { window: { field: 'day', size: 'day', fill: 8, lookback: 2 } };
const fills = async (daemon) =>
  (await daemon.sql("select range from runs where trigger = 'backfill' and state = 'done'")).map(({ range }) => range);

test('the first run fills in the history, tells nobody of it, and no later run fills again', async () => {
  const { load, run, night, news, daemon } = await nightly(WINDOW);
  for (let day = 1; day <= 10; day++) load(day, day === 2 || day === 8 ? -1 : 1);
  expect([await run(), news()]).toEqual(['9 pass', []]);
  expect(await daemon.sql("select from task_windows where status = 'fail'")).toHaveLength(2);
  expect(await daemon.sql('select from task_windows')).toHaveLength(9);
  await night();
  expect([news(), await fills(daemon)]).toEqual([[], [{ from: '2027-03-01', to: '2027-03-08' }]]);
});

test('where the table could not be read, the next run fills it in', async () => {
  const { load, run, daemon, project } = await nightly(WINDOW);
  project.write({ 'a.csv': 'other\n1\n' });
  expect(await run()).toMatch(/9 error$/);
  for (let day = 1; day <= 9; day++) load(day, 1);
  expect(await run()).toMatch(/9 pass$/);
  expect(await daemon.sql('select from task_windows where rows = 1')).toHaveLength(9);
});
