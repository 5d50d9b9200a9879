import { gzipSync } from 'node:zlib';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { projectOn, readBack } from '../../helpers/files.js';
import { byRule, verdicts } from '../../helpers/project.js';

const CLEAN = [
  ['id', 'name', 'zip'],
  ['1', 'Zoë', '00120'],
  ['2', '#b', null],
];

test.each([
  ['commas', 'id,name,zip\n1,Zoë,00120\n2,#b,\n'],
  ['semicolons', 'id;name;zip\n1;Zoë;00120\n2;#b;'],
  ['tabs', 'id\tname\tzip\n1\tZoë\t00120\n2\t#b\t\n'],
  ['bars', 'id|name|zip\n1|Zoë|00120\n2|#b|\n'],
  ['old Mac line ends', 'id,name,zip\r1,Zoë,00120\r2,#b,\r'],
  ['mixed line ends', 'id,name,zip\r\n1,Zoë,00120\n2,#b,\r'],
  ['a byte-order mark', '\ufeff"id",name,zip\n1,Zoë,00120\n2,#b,\n'],
  ['UTF-16', Buffer.from('\ufeffid\tname\tzip\r\n1\tZoë\t00120\r\n2\t#b\t\r\n', 'utf16le')],
  ['empty rows', '\nid,name,zip\n\n1,Zoë,00120\n  \n,,\n2,#b,\n,,\n\n'],
  ['rows of bare commas', 'id,name,zip\n1,Zoë,00120\n,,\n2,#b,\n,,\n'],
  ['a title', 'Report,,\n,,\nid,name,zip\n1,Zoë,00120\n2,#b,\n'],
  ['export details', 'Customers, all regions\nExported;2027-03-01\nid;name;zip\n1;Zoë;00120\n2;#b;\n'],
  ['a sep= line', 'sep=;\nid;name;zip\n1;Zoë;00120\n2;#b;\n'],
  ['spaces around names', ' id ,name , zip\n1,Zoë,00120\n2,#b,\n'],
  ['a space after each comma', 'id, name, zip\n1, "Zoë", 00120\n2, #b, \n'],
  ['a comma after each row', 'id,name,zip,\n1,Zoë,00120,\n2,#b,,\n'],
  ['a comma after each data row', 'id,name,zip\n1,Zoë,00120,\n2,#b,,\n'],
])('a file with %s reads like a clean one', async (_, content) => {
  expect(await readBack('a.csv', content)).toEqual({ rows: CLEAN, malformed: [] });
});

test.each([
  ['a.csv.gz', gzipSync('id,name,zip\n1,Zoë,00120\n2,#b,\n'), {}],
  ['a [1].CSV', 'id,name,zip\n1,Zoë,00120\n2,#b,\n', {}],
  ['a.csv', Buffer.from('id,name,zip\n1,Zoë,00120\n2,#b,\n', 'latin1'), { encoding: 'windows-1252' }],
  ['a.csv', '\ufeffid,name,zip\n1,Zoë,00120\n2,#b,\n', { encoding: 'windows-1252' }],
  ['a.txt', 'a~b~c\nid~name~zip\n1~Zoë~00120\n2~#b~\nend~~\n', { delimiter: '~', headerRow: 2, footerRows: 1 }],
  ['a.txt', 'id name zip\n-- ---- -----\n1  Zoë  00120\n2  #b\n', { widths: [3, 5, 5] }],
])('%s reads with its options (%#)', async (name, content, options) => {
  expect(await readBack(name, content, options)).toEqual({ rows: CLEAN, malformed: [] });
});

test('a file gives back what was written, packed or not', async () => {
  const cell = fc.string({
    unit: fc.constantFrom('a', 'é', '1', ',', ';', '"', '\n', '\r\n', ' ', '\\', "'", '😀', '#'),
    maxLength: 6,
  });
  const property = fc.asyncProperty(
    fc.array(fc.tuple(cell, cell), { maxLength: 8 }),
    fc.constantFrom(',', ';', '\t'),
    fc.constantFrom('\n', '\r\n'),
    async (cells, delimiter, end) => {
      const rows = [['id', 'a', 'b'], ...cells.map((pair, index) => [String(index), ...pair])];
      const text = stringify(rows, { delimiter, record_delimiter: end, quoted_match: /[\r\n]/ });
      const expected = { rows: rows.map((row) => row.map((value) => (value.trim() ? value : null))), malformed: [] };
      expect(await readBack('a.csv', text)).toEqual(expected);
      expect(await readBack('a.csv.gz', gzipSync(text))).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 40 });
});

test('rows with the wrong number of cells fail well_formed with their lines, and the rest are checked', async () => {
  const text =
    'id,name,note\n1,a\n2,"two\r\nlines",x\n3,Smith, John,\n4,,x\n5,b,x,y\n6,"open,x\n7,"c",x\n8,d,x\n9,e,x\n';
  const run = await projectOn({ 'a.csv': text }, { rules: { r: { kind: 'required', field: 'NAME' } } }).evaluate();
  expect(verdicts(run)).toEqual({ r: 'fail 1/4', well_formed: 'fail 5/9' });
  expect(byRule(run).well_formed.message).toContain(
    'line 2 has 2 cells, not 3, line 5 has 4 cells, not 3, line 7 has 4 cells, not 3, line 8 opens a quote',
  );
});

test('a surplus empty cell deep in an otherwise clean file is found', async () => {
  const { rows, malformed } = await readBack('a.csv', `a,b\n${'1,2\n'.repeat(30_000)}1,2,\n1,"x,y"\n`);
  expect({ count: rows.length, last: rows.at(-1), malformed }).toEqual({
    count: 30_002,
    last: ['1', 'x,y'],
    malformed: ['line 30002 has 3 cells, not 2'],
  });
});

test.each([
  ['one column with gaps', 'v\n1\n\n2\n\n', [['v'], ['1'], [null], ['2']]],
  ['one column of decimal commas', 'v\n1,5\n2\n3,25\n', [['v'], ['1,5'], ['2'], ['3,25']]],
  ['one column with a stray semicolon', 'v\na\nb\nc\nd;e\n', [['v'], ['a'], ['b'], ['c'], ['d;e']]],
  [
    'an unnamed index',
    ',v\n0,a\n',
    [
      ['column1', 'v'],
      ['0', 'a'],
    ],
  ],
  [
    'years as names',
    'Sales\n\nregion,2026,2027\nN,1,2\n',
    [
      ['region', '2026', '2027'],
      ['N', '1', '2'],
    ],
  ],
  [
    'details above two columns',
    'Exported,2027-03-01\n\nk,v\na,1\n',
    [
      ['k', 'v'],
      ['a', '1'],
    ],
  ],
  [
    'an inch mark',
    'k,v\n5" nail,1\n',
    [
      ['k', 'v'],
      ['5" nail', '1'],
    ],
  ],
])('%s', async (_, content, rows) => {
  expect(await readBack('a.csv', content)).toEqual({ rows, malformed: [] });
});

test('a row of totals is not summed in silence', async () => {
  const files = { 'a.csv': 'name,n\na,1\nb,2\nTotal,3\n' };
  const rules = { sum: { kind: 'metric', metric: 'sum', field: 'n', min: 0 } };
  expect(verdicts(await projectOn(files, { rules }).evaluate())).toEqual({ sum: 'pass 3', well_formed: 'fail 1/3' });
  expect(verdicts(await projectOn(files, { rules, footerRows: 1 }).evaluate())).toEqual({
    sum: 'pass 3',
    well_formed: 'pass 0/2',
  });
  expect(verdicts(await projectOn(files, { rules, footerRows: 0 }).evaluate())).toEqual({ sum: 'pass 6' });
});

test.each([
  ['a.csv', Buffer.from(`v,w\n${'1,a\n'.repeat(50_000)}1,Zoë\n`, 'latin1'), /not utf-8 text. Set "encoding"/],
  ['a.csv', Buffer.from('v,w\n1,2\n', 'utf16le'), /Set "encoding"/],
  ['a.csv', 'v,w\n1,2\n3,"4\n5,6\n', /Line 3 of a.csv opens a quote that is never closed/],
  ['a.csv', 'v,V\n1,2\n', /2 columns are named "v"/],
  ['a.csv', 'v;w\n1.234;a\n5;b\n', /Set "decimal"/],
  ['a.csv', 'ann@example.com,1\nbob@example.com,2\n', /^(?!.*ann@).*There is no column "v"/],
  ['a.csv.gz', gzipSync(`v\n${'1\n'.repeat(9000)}`).subarray(0, 30), /cut short/],
  ['a.xls', 'v', /Save it as xlsx or CSV/],
])('a faulty %s gives an error that names the cause (%#)', async (name, content, message) => {
  const run = await projectOn({ [name]: content }, { rules: { r: { kind: 'range', field: 'v', min: 0 } } }).evaluate();
  expect(byRule(run).r).toMatchObject({ status: 'error', message: expect.stringMatching(message) });
});

test('a code that is guarded against a spreadsheet reads as the code', async () => {
  expect((await readBack('a.csv', 'id,zip\n1,="00120"\n2,"=""00130"""\n3,=1+1\n')).rows.slice(1)).toEqual([
    ['1', '00120'],
    ['2', '00130'],
    ['3', '=1+1'],
  ]);
});

test('NUL may be the delimiter', async () => {
  const { rows } = await readBack('a.csv', 'id\0name\n1\0Ann\n', { delimiter: '\0' });
  expect(rows.flat()).toEqual(['id', 'name', '1', 'Ann']);
});

test('spaces around a quoted cell are not part of it, and those of any other are', async () => {
  const lines = ['1, "Smith, Ann",a', '2,"Bob" ,b', '3,  "c""d"  , ""', '4, "e" f, 12"', '5, " g ", h '];
  expect(await readBack('a.csv', ['id,name,note', ...lines].join('\n'))).toEqual({
    rows: [
      ['id', 'name', 'note'],
      ['1', 'Smith, Ann', 'a'],
      ['2', 'Bob', 'b'],
      ['3', 'c"d', null],
      ['4', ' "e" f', ' 12"'],
      ['5', ' g ', ' h '],
    ],
    malformed: [],
  });
});
