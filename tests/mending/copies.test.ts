import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { strFromU8, unzipSync } from 'fflate';
import { writeParquet } from '../helpers/backends.js';
import { projectOn, readTable, workbook } from '../helpers/files.js';
import { backdate } from '../helpers/project.js';
import { copyOf } from '../helpers/repair.js';

const filled = (field, value) => ({ kind: 'required', field, default: value });
const RULES = { spelling: { kind: 'standard', field: 'town', scheme: { Plzeň: ['Pilsen'] } } };

async function copied(name, content, task = {}) {
  const project = projectOn({ [name]: content }, { rules: RULES, ...task });
  const account = await copyOf(project, `out/${name}`);
  const bytes = readFileSync(project.path(`out/${name}`));
  return { project, account, bytes, text: String(bytes) };
}

const same = (text) => text;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

describe('all but the new values stays byte for byte in', () => {
  const many = (line) =>
    Array.from({ length: 9000 }, (_, id) => line(id, id % 1000 === 999 ? 'Pilsen' : 'Zlín')).join('');
  test.each([
    [
      'a report',
      'a.csv',
      'Towns, 2027\r\n\r\nid;town;n\r\n1; "Pilsen" ;1,50\r\n\r\n2;"two\nlines";2\r3;Pilsen;3\nTotal;;6',
      same,
      { footerRows: 1 },
    ],
    ['padded and guarded cells', 'a.csv', 'id, town\n="01", Pilsen\n2, ="Pilsen"\n', same, {}],
    ['a file without a header', 'a.tsv', '1\tPilsen\t\n2\tZlín\t\n', same, { headerRow: 0, bind: { town: 'column2' } }],
    ['a long file', 'a.csv', `id,town,note\r\n${many((id, town) => `${id},${town},"so\r\n""so"""\r\n`)}`, same, {}],
    ['UTF-8 with a mark', 'a.csv', '\ufefftown,id\nPilsen,1\n', same, {}],
    ['UTF-16', 'a.txt', 'id\ttown\r\n1\tPilsen\r\n', utf16, {}],
    [
      'windows-1250',
      'a.csv',
      'id,town\n1,Žďár\n2,Pilsen\n',
      createSinglebyteEncoder('windows-1250'),
      { encoding: 'cp1250' },
    ],
    ['gb18030', 'a.csv', 'id,town\n1,北京\n2,Pilsen\n', createMultibyteEncoder('gb18030'), { encoding: 'gb18030' }],
    [
      'JSON Lines',
      'a.jsonl',
      '// towns\n{"n":1.10, "town" : "Pilsen"}\r\n\n{"n":NaN,"town":"Pilsen","x":{"town":"\\u0041"}}',
      same,
      {},
    ],
    [
      'a wrapped list',
      'a.json',
      `{"meta": {"town": "P"},\n "data": [\n${many((id, town) => `  {"id": ${id}, "t": [{"town": "}\\\\"}], "town": "${town}"},\n`)} {}], "next": null}\n`,
      same,
      { records: 'data' },
    ],
    ['objects in a row', 'a.json', '{\n  "town": "Zlín"\n}\n{\n  "town": "Pilsen"\n}', same, {}],
  ])('%s', async (_, name, text, encode, task) => {
    const { bytes } = await copied(name, encode(text), task);
    expect(bytes.toString('latin1')).toBe(Buffer.from(encode(text.replaceAll('Pilsen', 'Plzeň'))).toString('latin1'));
  });
});

test.each([
  ['a.csv', 'id,town\n1,Pilsen,surplus\n2,Pilsen\n', 'id,town\n1,Pilsen,surplus\n2,Plzeň\n'],
  ['a.jsonl', '{"town":"Pilsen"\n{"town":"Pilsen"}\n', '{"town":"Pilsen"\n{"town":"Plzeň"}\n'],
  ['a.json', '["Pilsen", {"town":"Pilsen"}]', '["Pilsen", {"town":"Plzeň"}]'],
])('what cannot be read of %s is kept, and told', async (name, before, after) => {
  const { text, account } = await copied(name, before);
  expect([text, account.at(-1)]).toEqual([after, expect.stringContaining('1 line that could not be read')]);
});

test('a value is quoted where it must be, and an empty line of one column is filled', async () => {
  expect((await copied('a.csv', 'town\nZlín\n\nBrno\n\n', { rules: { filled: filled('town', 'a,"b"') } })).text).toBe(
    'town\nZlín\n"a,""b"""\nBrno\n\n',
  );
});

test('a packed file gives a packed copy', async () => {
  expect(String(gunzipSync((await copied('a.csv.gz', gzipSync('id,town\n1,Pilsen\n'))).bytes))).toBe(
    'id,town\n1,Plzeň\n',
  );
});

test('a value that the encoding lacks leaves no copy', async () => {
  const project = projectOn({ 'a.csv': 'id,town\n1,Pilsen\n' }, { rules: RULES, encoding: 'windows-1252' });
  await expect(copyOf(project, 'fixed.csv.gz')).rejects.toThrow('cannot be written in windows-1252');
  expect(project.read('fixed.csv.gz')).toBe('');
});

test('fixed widths are kept', async () => {
  const rules = { ...RULES, n: filled('n', '0'), id: filled('id', 'too wide') };
  const { text, account } = await copied(
    'a.txt',
    'id town    n\n-- ------- --\n1  Pilsen   5\n2    Pilsen\n   Zlín    7\n',
    { widths: [3, 8, 2], rules },
  );
  expect(text).toBe('id town    n\n-- ------- --\n1  Plzeň    5\n2     Plzeň0\n   Zlín    7\n');
  expect(account.at(-1)).toMatch(/leaves 1 unchanged.*does not fit/);
});

test('JSON gets a missing key, in the type and the place that other rows have it', async () => {
  const rules = { n: filled('n', '0'), zip: filled('at.zip', '100') };
  const lines = [
    ['{"n": null, "at": {"zip": ""}}', '{"n": 0, "at": {"zip": "100"}}'],
    ['{"n":5,"at":{"zip":"602"}}', '{"n":5,"at":{"zip":"602"}}'],
    ['{"at": null}', '{"at": {"zip": "100"}, "n": 0}'],
    ['{"n":{"deep":1},"at":"home"}', '{"n":{"deep":1},"at":"home"}'],
    ['{}', '{"n":0,"at":{"zip":"100"}}'],
  ];
  const { text, account } = await copied('a.jsonl', lines.map(([before]) => before).join('\n'), { rules });
  expect(text.split('\n')).toEqual(lines.map(([, after]) => after));
  expect(account.at(-1)).toMatch(/leaves 2 unchanged/);
});

test('Parquet keeps its types and order', async () => {
  const rules = { ...RULES, price: filled('price', '1.5'), at: filled('at', '2027-03-01T10:00:00Z') };
  const project = projectOn({}, { table: 'a.parquet', rules }, { timezone: 'Europe/Prague' });
  const rows = (town, price, at) =>
    `select 5000 - i as id, if(i % 999 = 0, '${town}', 'Zlín') as town, if(i = 7, ${price}, 2)::decimal(5, 2) as price,
      if(i = 8, ${at}, timestamp '2027-01-01') as "at", {'Deep': [i]} as more from range(5000) t(i)`;
  await writeParquet(project.path('a.parquet'), rows('Pilsen', 'null', 'null'));
  await writeParquet(project.path('wanted.parquet'), rows('Plzeň', '1.5', "timestamp '2027-03-01 11:00:00'"));
  await copyOf(project, 'fixed.parquet');
  const [fixed, wanted] = await Promise.all(['fixed', 'wanted'].map((name) => readTable(project, `${name}.parquet`)));
  expect(JSON.stringify([fixed.columns, fixed.rows])).toBe(JSON.stringify([wanted.columns, wanted.rows]));

  await writeParquet(project.path('a.parquet'), rows('Zlín', '1', "timestamp '2027-01-01'"));
  await copyOf(project, 'fixed.parquet');
  expect((await readTable(project, 'fixed.parquet')).rows).toEqual((await readTable(project, 'a.parquet')).rows);
});

test('a workbook keeps its other parts, styles, formulas and merged cells', async () => {
  const words = (at, text) => `<c r="${at}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const number = (at, value, style = 0) => `<c r="${at}" s="${style}"><v>${value}</v></c>`;
  const rest = (line) => number(`D${line}`, 46000, 1) + words(`E${line}`, 'x');
  const rows = [
    ['id', 'town', 'day', 'note'].map((name, index) => words(`${'BCDE'[index]}1`, name)).join(''),
    `${number('B2', 1)}<c r="C2" s="2" t="s"><v>0</v></c><c r="D2" s="1"/>`,
    `<c r="C3" t="str"><f>C2</f><v>Pilsen</v></c>${rest(3)}`,
    number('B4', 3) + words('C4', 'Pilsen') + rest(4),
    number('B5', 4) + rest(5),
  ].map((cells, index) => `<row r="${index + 1}" ht="20">${cells}</row>`);
  const before = workbook(
    { towns: rows.join(''), hidden: '<row/>' },
    { strings: '<si><t>Pilsen</t></si>', merged: ['C4:C5'] },
  );
  const rules = {
    ...RULES,
    id: filled('id', '9'),
    day: filled('day', '2027-03-01'),
    note: filled('note', '<&> _x0041_\r'),
  };
  const { project, bytes, account } = await copied('a.xlsx', before, { rules });
  backdate(project.path('out/a.xlsx'));
  expect((await readTable(project, 'out/a.xlsx')).rows.slice(1, 4)).toEqual([
    ['1', 'Plzeň', '2027-03-01', '<&> _x0041_\r'],
    ['9', 'Pilsen', '2025-12-09', 'x'],
    ['3', 'Pilsen', '2025-12-09', 'x'],
  ]);
  expect(account.slice(-2).sort()).toEqual([
    expect.stringMatching(/1 unchanged.*formulas/),
    expect.stringMatching(/2 unchanged.*merged/),
  ]);
  const [{ 'xl/worksheets/sheet0.xml': sheet, ...others }, { 'xl/worksheets/sheet0.xml': _, ...originals }] = [
    bytes,
    before,
  ].map((zip) => unzipSync(zip));
  expect(others).toEqual(originals);
  for (const kept of [
    '<row r="2" ht="20">',
    '<c r="C2" s="2" t="inlineStr">',
    '<c r="D2" s="1"><v>46447</v></c>',
    '<c r="B3"><v>9</v></c><c r="C3" t="str"><f>',
  ])
    expect(strFromU8(sheet!)).toContain(kept);
});
