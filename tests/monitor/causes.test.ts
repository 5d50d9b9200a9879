import { Scratch } from '../../src/sources/duckdb/scratch.js';
import { TableChanged } from '../../src/sources/faults.js';
import { daemonOn } from '../helpers/daemon.js';
import { byRule, FILES, Project } from '../helpers/project.js';

/** On each day, so many of the app's 100 orders have no email. */
function orders(gaps: Record<string, number>, more = '') {
  const lines = Object.entries(gaps).flatMap(([day, count]) =>
    Array.from(
      { length: 300 },
      (_, n) => `${day},${['app', 'web', 'shop'][n % 3]},${n % 3 === 0 && n < 3 * count ? '' : 'a@b.c'}\n`,
    ),
  );
  return { 'orders.csv': `day,channel,email\n${lines.join('')}${more}` };
}

async function watched(files, task = {}) {
  const rules = [{ name: 'r', kind: 'required', field: 'email' }];
  const tasks = { t: { source: 'data', table: 'orders.csv', rules, ...task } };
  const project = new Project({ ...files, 'assay.yaml': { sources: FILES, tasks } });
  const daemon = await daemonOn(project);
  const real = Scratch.prototype.query;
  const query = vi.spyOn(Scratch.prototype, 'query');
  // Only the search for causes reads this column.
  const isOfSearch = (text) => text.includes('_t."channel"');
  return {
    project,
    daemon,
    async run(range?) {
      query.mockClear();
      const { causes, status } = byRule(await daemon.run('t', range)).r;
      return {
        causes: causes ?? undefined,
        status,
        statements: query.mock.calls.filter(([text]) => isOfSearch(text)).length,
      };
    },
    breakSearch: (error) =>
      query.mockImplementation(function (this: Scratch, text, signal) {
        if (isOfSearch(text)) throw error;
        return real.call(this, text, signal);
      }),
  };
}

afterEach(() => void vi.restoreAllMocks());

const inApp = (failed) => [{ where: { channel: 'app' }, checked: 100, failed }];

test.each([
  ['a table', {}],
  ['a window', { window: 'day' }],
])('the fault of %s is searched only when it is new or worse', async (_, task) => {
  const { project, run } = await watched(orders({ '2027-03-09': 0 }), task);
  const runOn = (count, more?) => (project.write(orders({ '2027-03-09': count }, more)), run());
  expect(await run()).toEqual({ status: 'pass', statements: 0 });
  expect(await runOn(40)).toEqual({ status: 'fail', statements: 2, causes: inApp(40) });
  for (let again = 0; again < 2; again++)
    expect(await run()).toEqual({ status: 'fail', statements: 0, causes: inApp(40) });
  expect(await runOn(50)).toEqual({ status: 'fail', statements: 2, causes: inApp(50) });
  expect(await runOn(50, '2027-03-09,app,a@b.c\n')).toEqual({ status: 'fail', statements: 0 });
  expect(await runOn(0)).toEqual({ status: 'pass', statements: 0 });
  expect(await runOn(20)).toEqual({ status: 'fail', statements: 2, causes: inApp(20) });
});

test('filling history costs one search, and an earlier window that gets worse another', async () => {
  const days = { '2027-03-06': 30, '2027-03-07': 30, '2027-03-08': 30, '2027-03-09': 30 };
  const { project, daemon, run } = await watched(orders(days), { window: 'day' });
  expect(await run({ from: '2027-03-06', to: '2027-03-09' })).toMatchObject({ statements: 2, causes: inApp(30) });
  project.write(orders(days, '2027-03-07,app,\n'));
  expect(await run()).toMatchObject({ statements: 2, causes: inApp(30) });
  expect(
    await daemon.sql("select causes from results where window_start = '2027-03-07' and causes is not null"),
  ).toEqual([{ causes: [{ where: { channel: 'app' }, checked: 101, failed: 31 }] }]);
});

test('a search that fails leaves the result and its incident, and is not tried again', async () => {
  const { daemon, run, breakSearch } = await watched(orders({ '2027-03-09': 40 }));
  breakSearch(new TableChanged());
  expect(await run()).toEqual({ status: 'fail', statements: 1 });
  expect(await daemon.sql('select retries from runs')).toEqual([{ retries: 0 }]);
  expect(await daemon.sql('select id from incidents')).toHaveLength(1);
  expect(daemon.logs.join()).toContain('Gave up looking for a cause');
});
