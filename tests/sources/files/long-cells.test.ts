import { accountOf } from '../../helpers/files.js';

// Enough rows for those after them to meet the pattern of a plain row.
const ROWS = Array.from({ length: 450 }, (_, index) => `${index},a`);

test.each([
  ['a very long name', `id,${'word '.repeat(9000)}end`],
  ['quotes in its names', '"the ""id""","""a"" b"'],
])('a header with %s is read, and is found when it comes again', async (_, header) => {
  const { rows, malformed } = await accountOf('a.csv', [header, 'x,a', ...ROWS, header, ...ROWS].join('\n'), {
    headerRow: 1,
    unitRows: 0,
  });
  expect([rows.length, malformed]).toEqual([902, [expect.stringContaining('line 453 repeats the header')]]);
});

test('a survey with whole questions for names is read at once', async () => {
  const names = Array.from({ length: 200 }, (_, index) => `Q${index} ${'How good was the service? '.repeat(12)}`);
  const started = performance.now();
  const { rows } = await accountOf('a.csv', [names, ...ROWS.map(() => names.map(() => 'good'))].join('\n'));
  expect(rows).toHaveLength(451);
  expect(performance.now() - started).toBeLessThan(15_000);
});

test.each([
  ['a blank line', ' '.repeat(12e6), 901],
  ['a cell', `${' '.repeat(1e6)}x,a`, 902],
])('a great many spaces in %s are no trouble', async (_, line, length) => {
  const { rows, malformed } = await accountOf('a.csv', ['id,name', ...ROWS, line, ...ROWS].join('\n'));
  expect([rows.length, malformed]).toEqual([length, []]);
});
