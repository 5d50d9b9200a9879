import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

const measuring = (...metrics) =>
  Object.fromEntries(metrics.map((metric) => [metric, { kind: 'metric', metric, field: 'v', min: -1e30 }]));
const valuesOf = (run) => Object.fromEntries(run.results.map(({ rule, value }) => [rule, value]));

onEveryBackend((check) => {
  test.each(['v', 'v:number', 'v:double'])('every built-in metric is exact on %s', async (name) => {
    const metrics = measuring(
      'null_count',
      'null_percent',
      'distinct_count',
      'min',
      'max',
      'sum',
      'mean',
      'median',
      'stddev',
    );
    expect(valuesOf(await check(column(name, '0.1', '0.2', '0.2', '1.5', null), metrics))).toEqual({
      null_count: '1',
      null_percent: '20',
      distinct_count: '3',
      min: '0.1',
      max: '1.5',
      sum: '2',
      mean: '0.5',
      median: '0.2',
      stddev: '0.668331255192',
    });
  });

  test.each(['v', 'v:integer'])('big integers keep every digit on %s', async (name) => {
    const run = await check(column(name, '9007199254740992', '9007199254740993'), {
      ...measuring('distinct_count', 'max', 'sum', 'median'),
      bound: { kind: 'metric', metric: 'max', field: 'v', max: '9007199254740992' },
    });
    expect(valuesOf(run)).toMatchObject({
      distinct_count: '2',
      max: '9007199254740993',
      sum: '18014398509481985',
      median: '9007199254740992.5',
    });
    expect(byRule(run).bound.status).toBe('fail');
  });

  test('no type is guessed from a sample', async () => {
    const table = { columns: ['v'], rows: [...Array(30_000).fill(['1']), ['2.6']] };
    const run = await check(table, { ...measuring('max'), integer: { kind: 'type', field: 'v', type: 'integer' } });
    expect(verdicts(run)).toEqual({ max: 'pass 2.6', integer: 'fail 1/30001' });
  });

  test('tiny and huge numbers are not rounded to fit', async () => {
    expect(valuesOf(await check(column('v', '1e-7', '2.5E+3'), measuring('min', 'sum')))).toEqual({
      min: '0.0000001',
      sum: '2500.0000001',
    });
  });

  test('a metric leaves out what does not convert, and says how many', async () => {
    const { sum, median } = byRule(await check(column('v', '1', '2', 'abc', 'NaN', '6'), measuring('sum', 'median')));
    expect(sum.message).toBe('sum of v is 9; left out 2 values that did not convert');
    expect(median.message).toBe('median of v is 2; left out 2 values that did not convert');
  });

  test('an undefined metric is skipped', async () => {
    const run = await check(
      { columns: ['id', 'v:integer'], rows: [['a', null]] },
      measuring('sum', 'mean', 'median', 'stddev'),
    );
    expect(Object.values(verdicts(run))).toEqual(['skip', 'skip', 'skip', 'skip']);
  });

  test('groups are judged apart, and a custom metric obeys the filter', async () => {
    const table = {
      columns: ['region', 'gross:number'],
      rows: [
        ['N', 5],
        ['N', 7],
        ['n', 1],
        ['S', 2],
        [null, 20],
      ],
    };
    const run = await check(
      table,
      {
        each: { kind: 'metric', metric: 'revenue', groupBy: 'region', min: 3 },
        north: { kind: 'metric', metric: 'revenue', where: "{region} = 'N'", min: 3 },
        some: {
          kind: 'metric',
          metric: 'median',
          field: 'total',
          groupBy: 'region',
          where: '{total} between 2 and 9',
          min: 3,
        },
      },
      { metrics: { revenue: { sql: 'sum({total})' } }, task: { bind: { total: 'gross' } } },
    );
    expect(verdicts(run)).toEqual({
      'each[N]': 'pass 12',
      'each[n]': 'fail 1',
      'each[S]': 'fail 2',
      'each[(missing)]': 'pass 20',
      north: 'pass 12',
      'some[N]': 'pass 6',
      'some[S]': 'fail 2',
    });
  });

  describe('freshness, at 05:00 UTC on 10 March', () => {
    const fresh = async (table, maxAge, more?) =>
      byRule(await check(table, { r: { kind: 'freshness', field: 'v', maxAge } }, more)).r;

    test.each(['v', 'v:date'])('a date counts calendar days on %s', async (name) => {
      expect(await fresh(column(name, '2027-03-09'), '1d')).toMatchObject({ status: 'pass' });
      expect(await fresh(column(name, '2027-03-08'), '1d')).toMatchObject({
        status: 'fail',
        message: 'The newest v is 2 days old, and the limit is 1d',
      });
    });

    test('a far-future date does not count', async () => {
      expect(await fresh(column('v:date', '2027-03-03', '9999-12-31'), '1d')).toMatchObject({
        status: 'fail',
        value: '168',
      });
      expect(await fresh(column('v:date', '9999-12-31', null), '1d')).toMatchObject({
        status: 'fail',
        message: expect.stringContaining('1 value in the future'),
      });
    });

    test.each(['v', 'v:timestamp'])("a timestamp without a zone is in the source's on %s", async (name) => {
      const result = await fresh(column(name, '2027-03-10 09:00:00'), '2h', { source: { timezone: 'Asia/Seoul' } });
      expect(result).toMatchObject({ status: 'fail', message: expect.stringContaining('5 hours old') });
    });

    test.each([
      '2027-03-10T02:00:00Z',
      '2027-03-09 21:00:00 -0500',
      '2027-03-10T07:30:00.000+05:30',
      '2027-03-10 02:00:00 UTC',
    ])('%s keeps its own zone', async (text) => {
      expect(await fresh(column('v', text), '4h', { source: { timezone: 'Europe/Berlin' } })).toMatchObject({
        status: 'pass',
        value: '3',
      });
    });
  });
});
