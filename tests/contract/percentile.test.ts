import { column, onEveryBackend } from '../helpers/backends.js';
import { verdicts } from '../helpers/project.js';

const percentile = (at, more = {}) => ({ kind: 'metric', metric: 'percentile', field: 'v', at, min: -1e30, ...more });

onEveryBackend((check, prepare) => {
  test.each(['v', 'v:number', 'v:double'])('a percentile interpolates exactly on %s', async (name) => {
    const rules = Object.fromEntries([0, 0.1, 0.25, 0.5, 0.95, 1].map((at, index) => [`p${index}`, percentile(at)]));
    const { results } = await check(column(name, '0.2', null, '-0.1', '1.5', '0.2', '10'), rules);
    expect(results.map(({ value }) => value)).toEqual(['-0.1', '0.02', '0.2', '0.2', '8.3', '10']);
  });

  test('it keeps every digit, and is undefined without values', async () => {
    const table = column('v:integer', '9007199254740992', '9007199254740993', null);
    const rules = {
      big: percentile('0.33333333333333333'),
      one: percentile(0.9, { where: '{v} > 9007199254740992' }),
      none: percentile(0.5, { where: '{v} is null' }),
    };
    expect(verdicts(await check(table, rules))).toEqual({
      big: 'pass 9007199254740992.33333333333333333',
      one: 'pass 9007199254740993',
      none: 'skip',
    });
  });

  test('each group of each window has its own', async () => {
    const rows = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => [
      n * n,
      n % 2 ? 'odd' : 'even',
      n < 5 ? '2027-03-08' : '2027-03-09',
    ]);
    const project = await prepare(
      { columns: ['v:integer', 'g', 'day:date'], rows },
      { p: percentile(0.75, { groupBy: 'g' }) },
      { task: { window: 'day' } },
    );
    const windows = await project.evaluateWindows({ range: { from: '2027-03-08', to: '2027-03-09' } });
    expect(windows.map(verdicts)).toEqual([
      { 'p[even]': 'pass 13', 'p[odd]': 'pass 7' },
      { 'p[even]': 'pass 57', 'p[odd]': 'pass 43' },
    ]);
  });

  test('that of a sensitive field is masked', async () => {
    const run = await check(column('v:integer', 98765), { p: percentile(0.5) }, { fields: { v: { sensitive: true } } });
    expect(run.results[0]).toMatchObject({
      message: 'percentile 0.5 of v is hidden',
      value: expect.stringMatching(/^•••/),
    });
  });
});
