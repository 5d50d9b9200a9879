import { DateTime } from 'luxon';
import { byRule, verdicts } from '../helpers/project.js';
import { scenario } from '../helpers/scenario.js';

const PER_REGION = { kind: 'metric', metric: 'row_count', min: 1, groupBy: 'region' };
const day = (number) => DateTime.utc(2027, 2, 1).plus({ days: number });

/** One row for each region that `regionsOn` gives for each day from 1 February, a Monday. */
const rowsUpTo = (last, regionsOn) =>
  `id,day,region,n\n${Array.from({ length: last + 1 }, (_, number) =>
    regionsOn(number).map((region) => `${number}${region},${day(number).toISODate()},${region},5\n`),
  )
    .flat()
    .join('')}`;

async function daily(regionsOn, rules: object = { r: PER_REGION }, task = {}) {
  const setUp = await scenario(() => ({ task: { window: 'day', rules, ...task } }));
  const { project, daemon } = setUp;
  project.write({ 'a.csv': rowsUpTo(70, regionsOn) });
  const fill = (last) => daemon.run('a', { from: day(0).toISODate(), to: day(last).toISODate() });
  const runFor = (number) => ((daemon.clock.time = day(number + 1).toJSDate()), daemon.run('a'));
  return { ...setUp, fill, runFor };
}

const southUntil =
  (last, again = Infinity) =>
  (number) =>
    number <= last || number >= again ? ['north', 'south'] : ['north'];

test('a regular group that stops coming fails until it returns, and no day of it is called mended', async () => {
  const { fill, runFor, told, daemon } = await daily(southUntil(28, 50));
  await fill(28);
  const first = await runFor(29);
  expect(verdicts(first)).toEqual({ 'r[north]': 'pass 1', 'r[south]': 'fail 0' });
  expect(byRule(first)['r[south]'].message).toBe(
    'No rows came for this group, which every recent run had: row_count is 0, which is below 1',
  );
  expect((await runFor(30)).status).toBe('fail');
  // These days are caught up in one run, and are more than count as recent.
  expect((await runFor(49)).status).toBe('fail');
  expect((await runFor(50)).status).toBe('pass');
  await runFor(57);
  expect(told().filter((subject) => !subject.includes('still'))).toEqual(Array(3).fill('r [south] failed'));
  expect((await daemon.get('/api/incidents?state=all')).items).toMatchObject([{ closure: 'unmended' }]);
});

test('one that has returned is missed again', async () => {
  const { fill } = await daily((number) => ([20, 23].includes(number) ? ['north'] : ['north', 'south']));
  expect(verdicts(await fill(23))['r[south]']).toBe('fail 0');
});

test('marked as expected, it is no longer waited for', async () => {
  const { fill, runFor, daemon, told } = await daily(southUntil(28));
  await fill(28);
  await runFor(29);
  expect(await daemon.page('/tasks/a/rules/r')).toContain('Mark as expected');
  const { id } = (await daemon.get('/api/tasks/a/rules/r/results')).items.find(({ status }) => status === 'fail');
  await daemon.put(`/api/results/${id}/expected`);
  for (const number of [30, 31]) expect(verdicts(await runFor(number))).toEqual({ 'r[north]': 'pass 1' });
  expect([told(), (await daemon.get('/api/incidents')).items]).toEqual([
    ['r [south] failed', 'r [south] resolved'],
    [],
  ]);
});

test.each([
  ['every third day', (number) => number % 3 === 0],
  ['on all days but Sunday', (number) => (number + 5) % 7 !== 6],
  ['once', (number) => number === 40],
])('one that comes %s is not missed', async (_, comes) => {
  const { project } = await daily((number) => (comes(number) ? ['north', 'south'] : ['north']));
  const runs = await project.evaluateWindows({ range: { from: day(0).toISODate(), to: day(70).toISODate() } });
  expect(runs.filter(({ status }) => status !== 'pass')).toEqual([]);
});

test('one that sleeps at night is not missed by an hourly window', async () => {
  const hours = Array.from({ length: 72 }, (_, hour) => day(0).plus({ hours: hour }));
  const rows = hours.flatMap((at) =>
    ['north', ...(at.hour < 18 ? ['south'] : [])].map((region) => `${at.toISO()},${region}\n`),
  );
  const { project } = await scenario(() => ({
    task: { window: { field: 'at', size: 'hour' }, rules: { r: PER_REGION } },
  }));
  const runs = await project
    .write({ 'a.csv': `at,region\n${rows.join('')}` })
    .evaluateWindows({ range: { from: '2027-02-01', to: '2027-02-03' } });
  expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(['pass']));
});

test('every kind judges it as it would an empty table, and a day with no rows at all is one finding', async () => {
  const groupBy = 'region';
  const rules = {
    change: { kind: 'change', metric: 'row_count', maxDecrease: '50%', groupBy },
    anomaly: { kind: 'anomaly', metric: 'row_count', groupBy },
    sum: { kind: 'metric', metric: 'sum', field: 'n', min: 1, groupBy, severity: 'warn' },
    fresh: { kind: 'freshness', field: 'day', maxAge: '1000d', groupBy, scope: 'window' },
    atMost: { kind: 'metric', metric: 'row_count', max: 5, groupBy },
    mean: { kind: 'metric', metric: 'mean', field: 'n', max: 9, groupBy },
    required: { kind: 'required', field: 'n', groupBy },
  };
  const { fill, runFor } = await daily((number) => (number === 28 ? [] : southUntil(27)(number)), rules);
  expect((await fill(28)).results.filter(({ status }) => status === 'fail').map(({ rule }) => rule)).toEqual([
    'has_rows',
  ]);
  const south = async (number) =>
    (await runFor(number)).results
      .filter(({ group }) => group === 'south')
      .map(({ rule, status }) => `${rule} ${status}`);
  const failing = ['change fail', 'anomaly fail', 'sum warn', 'fresh fail'];
  expect(await south(29)).toEqual([...failing, 'atMost pass', 'mean skip', 'required skip']);
  expect(await south(30)).toEqual(failing);
});

test('without a window it is missed too, by a gate as well, but not once the groups mean something else', async () => {
  const { runOn, project, daemon, configWith } = await scenario(() => ({ task: { rules: { r: PER_REGION } } }), {
    now: new Date(Date.now() - 60_000),
  });
  for (let run = 0; run < 3; run++) await runOn('id,region\n1,north\n2,south\n3,\n');
  project.write({ 'a.csv': 'id,region\n1,north\n' });
  expect(await project.cli(['check'])).toMatchObject({ status: 1, stdout: expect.stringContaining('r [south]') });
  expect(verdicts(await daemon.run('a'))).toEqual({ 'r[north]': 'pass 1', 'r[south]': 'fail 0' });

  const runWith = async (more) => {
    project.write({ 'assay.yaml': configWith(more) });
    await daemon.reload();
    return verdicts(await daemon.run('a'));
  };
  const masked = await runWith({ fields: { region: { sensitive: true } }, task: { rules: { r: PER_REGION } } });
  expect(Object.values(masked).sort()).toEqual(['fail 0', 'pass 1']);
  expect(Object.keys(masked).join()).not.toMatch(/north|south/);
  expect(await runWith({ task: { rules: { r: { ...PER_REGION, groupBy: 'id' } } } })).toEqual({ 'r[1]': 'pass 1' });
});
