import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { layoutOf } from '../../../src/sources/files/formats/grid/layout.js';
import { loadInParts } from '../../../src/sources/files/formats/grid/load.js';
import { TidyCsv } from '../../../src/sources/files/formats/grid/tidy-csv.js';
import { plainRowPattern } from '../../../src/sources/files/formats/text/plain-row.js';
import { RecordParser } from '../../../src/sources/files/formats/text/records.js';
import { collect } from '../../../src/support/collections.js';
import { accountOf, projectOn, readTable, withFiles } from '../../helpers/files.js';
import { verdicts } from '../../helpers/project.js';

// The first 200 rows are always split into cells. These tests are about the rows after them.
const LEAD = 450;
const HEADER = ['id', 'name', 'amount', 'day', 'at'];
const usualRow = (index) => [`${index}`, `n${index}`, `${index % 90}.50`, '2027-03-01', '2027-03-01 10:00:00'];
const usualRows = (count) => Array.from({ length: count }, (_, index) => usualRow(index));
const gridOf = (rows) => rows.map((cells, index) => ({ line: index + 1, lastLine: index + 1, cells }));
const layoutFor = (rows) => layoutOf({ name: 'a.csv', path: '' }, gridOf(rows), {})!;

const NUMBERS = ['0', '-0', '-0.00', '7', '-7', '007', '7.5', '7.50', '-0.50', '.5', '5.', '+5', '1e3', '1,5', '1.000'];
const LONG = [
  '2147483648',
  '9223372036854775808',
  '123456789012345678',
  '1234567.89',
  '12345678.91',
  '0.1234567890123',
];
const DAYS = ['2028-02-29', '2027-02-29', '0001-01-01', '2027-3-1', '2027-03-01T10:00:00', '2027-03-01 24:00:00'];
const TIMES = ['2027-03-28 02:30:00', '2027-03-01 10:00:00.50', '2027-03-01T23:30:00Z', '2027-03-01 23:30:00-05'];
const WORDS = [
  '',
  ' ',
  '\t',
  '\u00a0',
  ' a',
  'a ',
  'é😀',
  '"',
  'a"b',
  '""',
  ';',
  '|',
  ', ',
  '\\',
  '\ufeffa',
  '\0',
  'NULL',
];
const anyCell = fc.constantFrom(...NUMBERS, ...LONG, ...DAYS, ...TIMES, ...WORDS, 'a\nb', 'a\r\nb', 'a\rb', '="01"');
const changes = (cell) => fc.array(fc.tuple(fc.nat(LEAD + 49), fc.integer({ min: 1, max: 4 }), cell), { maxLength: 5 });

function changed(edits) {
  const rows = usualRows(LEAD + 100);
  for (const [row, column, cell] of edits) rows[50 + row][column] = cell;
  return rows;
}

test('records are split as csv-parse splits them', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ',', ';;', ';', '"', '""', '\n', '\r', ' '), maxLength: 14 });
  const property = fc.property(text, fc.constantFrom(',', ';;'), fc.boolean(), (content, delimiter, padded) => {
    // It keeps the spaces around a quoted cell.
    fc.pre(!/ "|" /.test(content));
    const expected = parse(content, {
      delimiter: padded ? [`${delimiter} `, delimiter] : delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_error: true,
    });
    expect(new RecordParser({ delimiter, padded }).first(content, 99)).toEqual(expected);
  });
  fc.assert(property, { seed: 18, numRuns: 5000 });
});

test('a line that passes as plain would have been written with the same cells, and have widened no spelling', () => {
  const layout = layoutFor([HEADER, ...usualRows(5)]);
  const written = fc.oneof(
    anyCell,
    fc.constantFrom('ID', 'amount', '```'),
    anyCell.map((cell) => `"${cell}"`),
  );
  const edit = (cell) => fc.array(fc.tuple(fc.nat(4), cell), { maxLength: 2 });
  const rowWith = (edits) => edits.reduce((row, [column, cell]) => row.with(column, cell), usualRow(1));
  let passed = 0;
  const separators = fc.constantFrom(',', '\t', '||', ' ', '-');
  const property = fc.property(edit(anyCell), edit(written), separators, (before, now, delimiter) => {
    const csv = new TidyCsv(layout, delimiter);
    const parser = new RecordParser({ delimiter, padded: false });
    for (const row of gridOf([usualRow(1), rowWith(before)])) csv.add(row, 0);
    csv.drain();
    const { spellings } = csv;
    const line = `${rowWith(now).join(delimiter)}\n`;
    const [plain] = plainRowPattern(layout, delimiter, spellings).exec(line) ?? [];
    if (!plain) return;
    passed++;
    const rows = parser.first(plain, 9);
    csv.add(gridOf(rows)[0], 0);
    expect(parser.first(csv.drain(), 9)).toEqual(rows);
    expect(csv.spellings).toBe(spellings);
  });
  fc.assert(property, { seed: 18, numRuns: 4000 });
  expect(passed).toBeGreaterThan(800);
});

test('a long file gives back the very text that was written, whatever type it was kept in', async () => {
  const syntax = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t', '||', '§§§'),
    record_delimiter: fc.constantFrom('\n', '\r\n', '\r'),
    quoted: fc.boolean(),
  });
  const property = fc.asyncProperty(changes(anyCell), syntax, async (edits, options) => {
    const rows = [HEADER, ...changed(edits)];
    const text = stringify(rows, { ...options, quoted_match: /[\r\n]/ });
    const read = await accountOf('a.csv', text, { delimiter: options.delimiter });
    const cleaned = (cell) => (cell === '="01"' ? '01' : /^[ \t\u00a0]*$/.test(cell) ? null : cell);
    expect(read).toEqual({ rows: rows.map((row) => row.map(cleaned)), malformed: [], passedOver: [] });
  });
  await fc.assert(property, { seed: 18, numRuns: 60 });
});

test('rules judge what the reader has seen as they judge a column that is surveyed', async () => {
  const rules = {
    range: { kind: 'range', field: 'amount', min: 0.5, max: 1000 },
    sum: { kind: 'metric', metric: 'sum', field: 'amount', min: 0 },
    shape: { kind: 'pattern', field: 'amount', match: '^\\d+\\.\\d\\d$' },
    once: { kind: 'unique', fields: ['amount'] },
    square: { kind: 'expression', expect: '{amount} * {amount} * 1000000000 < 5000000000000' },
    order: { kind: 'expression', expect: '{day} <= {at}' },
    day: { kind: 'range', field: 'day', max: '2027-03-01' },
    latest: { kind: 'metric', metric: 'max', field: 'at', min: '2027-01-01' },
    fresh: { kind: 'freshness', field: 'at', maxAge: '3d' },
    freshDay: { kind: 'freshness', field: 'day', maxAge: '3d' },
    present: { kind: 'required', field: 'at', groupBy: ['day'] },
  };
  const edits = changes(fc.constantFrom(...NUMBERS, ...LONG, ...DAYS, ...TIMES, ''));
  const setting = fc.record({
    delimiter: fc.constantFrom(',', ';'),
    timezone: fc.constantFrom('UTC', 'Europe/Prague'),
  });
  const property = fc.asyncProperty(edits, setting, async (some, { delimiter, timezone }) => {
    const files = { 'a.csv': stringify([HEADER, ...changed(some)], { delimiter }) };
    // A query's columns come without what the reader has seen.
    const [seen, surveyed] = await Promise.all(
      [{}, { query: 'select * from "a.csv"' }].map(async (place) => {
        const { results } = await projectOn(files, { ...place, rules }, { timezone }).evaluate({ causes: false });
        return results.map(({ rule, group, status, checked, failed, value, message }) =>
          [rule, group, status, checked, failed, value, status === 'error' && message].join(),
        );
      }),
    );
    expect(seen.sort()).toEqual(surveyed.sort());
  });
  await fc.assert(property, { seed: 18, numRuns: 25 });
});

test.each([
  ['a short row', '9,x,1.50,2027-03-01', 'has 4 cells, not 5'],
  ['a long row', `${usualRow(9).join()},`, 'has 6 cells, not 5'],
  ['the header again', HEADER.join().toUpperCase(), 'repeats the header'],
  ['the header in another order', HEADER.toReversed().join(), 'looks like the header of another table'],
  ['two stray quotes', `9,"x,1.50,2027-03-01,\n9,x",1.50,2027-03-01,`, 'opens a quote that runs on'],
])('%s deep in a file is reported with its line', async (_, odd, fault) => {
  // With a word in each column, no spelling helps to find it.
  for (const first of [usualRow(0), ['-', '-', '-', '-', 'n/a']]) {
    const lines = [HEADER, ...usualRows(LEAD).with(150, first), '', ',,,,', odd, ...usualRows(50)];
    const { rows, malformed } = await accountOf('a.csv', lines.join('\r\n'));
    expect(rows).toHaveLength(LEAD + 51);
    expect(malformed).toEqual([expect.stringContaining(`line ${LEAD + 4} ${fault}`)]);
  }
});

test('a footer is found among plain rows, and leaves the spelling as it was', async () => {
  const text = [HEADER, ...usualRows(LEAD), 'Total,,1234.567,,', ''].join('\n');
  const three = await accountOf('a.csv', text, { footerRows: 3 });
  expect([three.rows.at(-1), three.passedOver]).toEqual([usualRow(LEAD - 3), ['lines 450 to 452 (footer)']]);
  const { columns, malformed } = await readTable(projectOn({ 'a.csv': text }, {}), 'a.csv');
  expect([columns[2].spelling?.scale, malformed.places]).toEqual([
    2,
    [expect.stringContaining('452 looks like totals')],
  ]);
});

test('in a long file of one column, empty lines are missing values until the last value', async () => {
  const { rows } = await accountOf('a.csv', `n\n${'1\n'.repeat(LEAD)}\n\n2\n\n3\n\n\n`);
  expect(rows.slice(LEAD).flat()).toEqual(['1', null, null, '2', null, '3']);
});

test('a file larger than every buffer keeps its rows and their order', async () => {
  const lines = Array.from({ length: 400_000 }, (_, index) => `${index},"ř,""${index}""",${index % 7}.5`);
  const text = lines.map((line, index) => line + ['\n', '\r\n', '\r'][index % 3]).join('');
  const query = `select count(*) as n from (select *, row_number() over () - 1 as place from "a.csv")
    where id = place::varchar and name = 'ř,"' || place || '"' and amount = place % 7 || '.5'`;
  const project = projectOn({ 'a.csv': `id,name,amount\n${text}` }, {});
  expect(await withFiles(project, (source) => collect(source.query(query)))).toEqual([['400000']]);
});

test('a column that a later part spells otherwise keeps the text of the earlier parts', async () => {
  const parts = [
    ['', '1', '-0.50', '2027-03-01', '2027-03-01 10:00:00'],
    ['5', '12345678901', '123456789.10', '0001-01-01', '2027-03-01 10:00:00'],
    ['5.5', 'x', '1.5', 'soon', '2027-03-01T10:00:00Z'],
  ];
  const csv = new TidyCsv(layoutFor([HEADER, ...usualRows(5)]), ',');
  async function* texts() {
    for (const row of gridOf(parts)) yield (csv.add(row, 0), csv.drain());
  }
  const rows = await withFiles(projectOn({ 'a.csv': '' }, {}), async (scratch) =>
    collect(scratch.query(`from ${await loadInParts(csv, texts(), scratch, 1)}`)),
  );
  expect(rows).toEqual(parts.map((row) => row.map((cell) => cell || null)));
});

test("users' SQL meets the file's own columns and no others", async () => {
  const files = { 'a.csv': 'id,n,n (typed)\n1,5,x\n2,-5,y\n', 'b.csv': 'id\n1\n' };
  const rules = {
    whole: {
      kind: 'sql',
      query: 'select * from {table} where {n} < 0 union all from "a.csv" where false',
      groupBy: ['id'],
    },
  };
  expect((await projectOn(files, { key: ['id'], rules }).evaluate()).results.map(({ failed }) => failed)).toEqual([
    0, 1,
  ]);
  const others = { named: { kind: 'expression', expect: `id in (from "b.csv") and "n (typed)" = 'x' and {n} > 0` } };
  expect(verdicts(await projectOn(files, { rules: others }).evaluate())).toEqual({ named: 'fail 1/2' });
});

test.each([
  [{ rules: { r: { kind: 'expression', expect: `to_json(_t)::text = '{"id":"1","n":"5"}'` } } }, 'fail 1/2'],
  [{ rules: { r: { kind: 'expression', expect: "columns('^n') like '-%'" } } }, 'fail 1/2'],
  [{ where: "columns('^n') like '-%'", rules: { r: { kind: 'required', field: 'id' } } }, 'pass 0/1'],
  [
    { bind: { all: { sql: 'to_json(_t)::text' } }, rules: { r: { kind: 'length', field: 'all', max: 18 } } },
    'fail 1/2',
  ],
])('SQL on all columns at once meets only those of the file: %j', async (task, r) => {
  expect(verdicts(await projectOn({ 'a.csv': 'id,n\n1,5\n2,-5\n' }, task).evaluate())).toEqual({ r });
});

test('files that spell a column differently keep their own text', async () => {
  const files = { 'a1.csv': 'id,n\n1,5\n', 'a2.csv': 'id,n\n12345678901,5.0\n', 'a3.csv': 'id,n\n,-1\n' };
  expect((await readTable(projectOn(files, {}), 'a*.csv')).rows.slice(1)).toEqual([
    ['1', '5'],
    ['12345678901', '5.0'],
    [null, '-1'],
  ]);
});
