import { readFileSync, utimesSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import writeXlsxFile from 'write-excel-file/node';
import { loadConfig } from '../../../src/definitions/bind/load-config.js';
import { writeParquet } from '../../helpers/backends.js';
import { daemonOn } from '../../helpers/daemon.js';
import { projectOn, readBack, workbook } from '../../helpers/files.js';
import { FILES, named, Project, verdicts } from '../../helpers/project.js';

const COUNT = { count: { kind: 'metric', metric: 'row_count', min: 1 } };
const inline = (text, at = '') => `<c ${at && `r="${at}"`} t="inlineStr"><is><t>${text}</t></is></c>`;

describe('JSON', () => {
  const items = [
    '{"id": 9007199254740993, "price": 1.10, "at": {"city": "Brno"}}',
    '{"price": null, "tags": [1, 2.50], "ok": true}',
  ];
  const rows = [
    ['id', 'price', 'at.city', 'tags', 'ok'],
    ['9007199254740993', '1.10', 'Brno', null, null],
    [null, null, null, '[1,2.50]', 'true'],
  ];

  test.each([
    ['a.jsonl', `${items.join('\r\n\r\n')}\r\n`],
    ['a.json', items.join('\n')],
    ['a.json', `\ufeff [\n${items.join(',\n')}\n]`],
    ['a.jsonl', items.map((item) => item.replace('{', '{\n')).join('\n')],
    ['a.json.gz', gzipSync(`[${items}]`)],
  ])('%s keeps every digit and every key (%#)', async (name, content) => {
    expect(await readBack(name, content)).toEqual({ rows, malformed: [] });
  });

  test('a bad line is named, and a key that turns up late is read', async () => {
    const { rows: read, malformed } = await readBack('a.jsonl', `${'{"a":1}\n'.repeat(5000)}{"a":\n5\n{"b":2}\n`);
    expect({ last: read.at(-1), malformed }).toEqual({
      last: [null, '2'],
      malformed: ['line 5001 is not valid JSON', 'line 5002 is not an object'],
    });
  });

  test("Python's NaN is a value that does not convert", async () => {
    expect(await readBack('a.jsonl', '{"a": NaN, "b": "NaN, x"}')).toEqual({
      rows: [
        ['a', 'b'],
        ['NaN', 'NaN, x'],
      ],
      malformed: [],
    });
  });

  test('an array that is cut short is an error', async () => {
    await expect(readBack('a.json', '[{"a": 1}, {"a": "secret')).rejects.toThrow(
      /^a.json is not valid JSON.*item 2\.$/,
    );
  });

  test.each([
    ['a.json', '[]'],
    ['a.jsonl', ''],
    ['a.csv', ''],
  ])('an empty %s fails has_rows', async (name, content) => {
    const run = await projectOn({ [name]: content }, { rules: { r: { kind: 'unique', field: 'id' } } }).evaluate();
    expect(verdicts(run)).toEqual({ r: 'skip', has_rows: 'fail 0' });
  });
});

describe('xlsx', () => {
  test("another program's workbook, with an empty first cell in a column", async () => {
    const day = { value: new Date('2027-03-04T13:05:00Z'), format: 'dd/mm/yyyy hh:mm' };
    const bytes = await writeXlsxFile([
      ['n', 'note', 'at'],
      [1, null, day],
      [2.5, 'late & ž', null],
    ]).toBuffer();
    expect((await readBack('a.xlsx', bytes)).rows).toEqual([
      ['n', 'note', 'at'],
      ['1', null, '2027-03-04 13:05:00'],
      ['2.5', 'late & ž', null],
    ]);
  });

  test('cells read as the sheet shows them', async () => {
    const cells = [
      '<c s="1"><v>46450</v></c>',
      '<c s="2"><v>120</v></c>',
      '<c s="3"><v>0.5</v></c>',
      '<c><f>a</f><v>0.30000000000000004</v></c>',
      '<c t="e"><v>#N/A</v></c>',
      '<c t="b"><v>0</v></c>',
      '<c t="s"><v>0</v></c>',
    ];
    const sheet = `<row>${[...'abcdefg'].map((name) => inline(name)).join('')}</row><row>${cells.join('')}</row>`;
    const strings = '<si><r><t>ri</t></r><r><t>ch_x000D_!</t></r><rPh><t>guide</t></rPh></si>';
    expect((await readBack('a.xlsx', workbook({ one: sheet }, { strings }))).rows[1]).toEqual([
      '2027-03-04',
      '00120',
      '12:00:00',
      '0.3',
      '#N/A',
      'false',
      'rich\r!',
    ]);
    expect((await readBack('a.xlsx', workbook({ one: sheet }, { strings, date1904: true }))).rows[1][0]).toBe(
      '2031-03-05',
    );
  });

  test('the table may lie anywhere, on the first visible or a named sheet', async () => {
    const table = `<row r="2">${inline('Title', 'B2')}</row><row r="4">${inline('k', 'B4')}${inline('v', 'C4')}</row><row r="5">${inline('a', 'B5')}<c r="C5"><v>1</v></c></row><row r="6">${inline('b', 'B6')}<c r="C6"><f>1+1</f></c></row>`;
    const bytes = workbook({ hidden: `<row>${inline('x')}</row>`, Data: table, Other: `<row>${inline('y')}</row>` });
    expect(await readBack('a.xlsx', bytes)).toEqual({
      rows: [
        ['k', 'v'],
        ['a', '1'],
      ],
      malformed: [expect.stringContaining('line 6 has a formula without a value')],
    });
    expect((await readBack('a.xlsx.gz', gzipSync(bytes), { sheet: 'other' })).rows).toEqual([['y']]);
    await expect(readBack('a.xlsx', bytes, { sheet: 'Dat' })).rejects.toThrow('Did you mean "Data"');
    await expect(readBack('a.xlsx', 'k,v\n')).rejects.toThrow('is not an xlsx workbook');
  });
});

test('Parquet keeps its types, packed or not, and a damaged file is named', async () => {
  const path = new Project().path('a.parquet');
  await writeParquet(
    path,
    "select 0.1::float as f, 'NaN'::double as d, timestamptz '2027-03-10 04:00:00Z' as t, [1] as list",
  );
  const rules = {
    f: { kind: 'range', field: 'f', max: 0.1 },
    d: { kind: 'range', field: 'd', min: 0 },
    t: { kind: 'freshness', field: 't', maxAge: '2h' },
    list: { kind: 'required', field: 'list' },
  };
  const run = await projectOn(
    { 'a.parquet.gz': gzipSync(readFileSync(path)) },
    { rules },
    { timezone: 'Asia/Seoul' },
  ).evaluate();
  expect(verdicts(run)).toEqual({ f: 'pass 0/1', d: 'fail 1/1', t: 'pass 1', list: 'pass 0/1' });
  await expect(readBack('a.parquet', 'nothing of the kind')).rejects.toThrow('is not a Parquet file');
});

describe('drops', () => {
  const drops = { 'in/o_20270309.csv': 'id,n\n1,1\n', 'in/o_20270310.csv': 'N;ID;more\n2;2;x\n3;3;y\n' };

  test('a glob reads every match by column name, and says which files lack a column', async () => {
    const run = await projectOn(drops, {
      table: 'in/o_*.csv',
      rules: {
        id: { kind: 'metric', metric: 'sum', field: 'id', min: 0 },
        more: { kind: 'length', field: 'more', max: 5 },
      },
    }).evaluate();
    expect(verdicts(run)).toEqual({ id: 'pass 6', more: 'error Column "more" is not in in/o_20270309.csv.' });
    expect(run.files).toEqual(Object.keys(drops));
  });

  test('the latest is the one with the newest date in its name, or else the one changed last', async () => {
    const project = projectOn(drops, { table: 'in/*.csv', pick: 'latest', rules: COUNT });
    utimesSync(project.path('in/o_20270310.csv'), 1, 1);
    expect((await project.evaluate()).files).toEqual(['in/o_20270310.csv']);
    utimesSync(project.write({ 'in/undated.csv': 'id\n1\n' }).path('in/undated.csv'), 2, 2);
    expect((await project.evaluate()).files).toEqual(['in/o_20270309.csv']);
  });

  test("{date} is the run's date in the task's zone", async () => {
    const task = { table: 'in/o_{date:yyyyMMdd}.csv', rules: COUNT };
    expect((await projectOn(drops, task).evaluate()).files).toEqual(['in/o_20270310.csv']);
    expect((await projectOn(drops, { ...task, timezone: 'America/Denver' }).evaluate()).files).toEqual([
      'in/o_20270309.csv',
    ]);
    for (const where of ["date = '{date}'", 'date = {date}', '{date} >= {date}']) {
      expect(
        verdicts(
          await projectOn({ 'a.csv': 'date,n\n2027-03-10,1\n2027-03-09,1\n' }, { where, rules: COUNT }).evaluate(),
        ),
      ).toEqual({ count: 'pass 1' });
    }
  });

  test('a late file is awaited, past midnight too, and one that never comes is an error', async () => {
    const project = projectOn({}, { table: '{date}.csv', schedule: '0 23 * * *', waitFor: '3h', rules: COUNT });
    const daemon = await daemonOn(project);
    const runs = async () =>
      (await daemon.sql('select state, status from runs order by seq')).map(({ state, status }) => status ?? state);
    await daemon.pass('18h');
    await daemon.pass('2h');
    expect(await runs()).toEqual(['queued']);
    project.write({ '2027-03-10.csv': 'a\n1\n' });
    await daemon.pass('1m');
    await daemon.pass('22h');
    await daemon.pass('3h');
    expect(await runs()).toEqual(['pass', 'error']);
  });
});

test("a query reads files by name, through Assay's own reader", async () => {
  const files = { 'a.csv': 'Report;;\nid;mail;n\n1;ann@secret;1,5\n2;x\n', 'b.jsonl': '{"id": 1, "m": 2}\n' };
  const query = 'select lower(a.mail) as who, a.n, b.m from "a.csv" a join \'b.jsonl\' b using (id)';
  const rules = { r: { kind: 'expression', expect: '{n} + {m} = 3.5' }, who: { kind: 'length', field: 'who', max: 1 } };
  const run = await projectOn(files, { query, rules }, { fields: { mail: { sensitive: true } } }).evaluate();
  expect(verdicts(run)).toEqual({ r: 'pass 0/1', who: 'fail 1/1', well_formed: 'fail 1/2' });
  expect(JSON.stringify(run)).not.toContain('secret');
});

test('defaults and tables make one task for each table', async () => {
  const project = new Project({
    'x_1.csv': 'id\n1\n',
    'x_2.csv': 'id\n1\n',
    'y.csv': 'id\n1\n',
    'assay.yaml': {
      sources: FILES,
      defaults: { source: 'data', owner: 'ops', rules: named(COUNT) },
      tasks: { all: { tables: ['x_*.csv', 'y.csv'] }, none: { tables: 'z*', owner: 'me' } },
    },
  });
  const { tasks } = await loadConfig(project.configPath);
  expect([...tasks.values()].map(({ name, options }) => `${name} ${options.owner}`)).toEqual([
    'all.x_1.csv ops',
    'all.x_2.csv ops',
    'all.y.csv ops',
    'none.z* me',
  ]);
  expect((await project.cli(['check', 'all'])).stdout).toContain('3 pass');
  expect(await project.cli(['check', 'none'])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('No table of source "data" matches "z*"'),
  });
});
