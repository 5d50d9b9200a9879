import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commonType } from '../../../src/sources/files/formats/common-type.js';
import { findFiles } from '../../../src/sources/files/storage/find.js';
import { LocalStorage } from '../../../src/sources/files/storage/local.js';
import { writeParquet } from '../../helpers/backends.js';
import { projectOn, readTable } from '../../helpers/files.js';
import { backdate, verdicts } from '../../helpers/project.js';

async function withParquet(selects, others = {}, task = {}) {
  const project = projectOn(others, { table: 'events', ...task });
  for (const [name, select] of Object.entries(selects)) {
    await writeParquet(project.write({ [name]: '' }).path(name), select);
    backdate(project.path(name));
  }
  return project;
}
const typesOf = ({ columns }) => columns.map(({ nativeType }) => nativeType);

test("a folder of Spark's is one table, whose folders are columns", async () => {
  const project = await withParquet(
    {
      'events/region=eu/part-0.snappy.parquet': 'select 1 as v',
      'events/region=a%2Fb%3Ac d/part-0.parquet': 'select 2 as v',
      'events/region=__HIVE_DEFAULT_PARTITION__/000000_0': 'select 3 as v',
      'events/_temporary/0/region=eu/part-1.parquet': 'select -1 as v',
    },
    { 'events/_SUCCESS': '', 'events/region=eu/.part-0.snappy.parquet.crc': 'x', 'events/README.md': 'x' },
    { rules: { r: { kind: 'range', field: 'v', min: 0 }, region: { kind: 'required', field: 'region' } } },
  );
  const [names, ...rows] = (await readTable(project, 'events')).rows;
  expect([names, ...rows.sort()]).toEqual([
    ['v', 'region'],
    ['1', 'eu'],
    ['2', 'a/b:c d'],
    ['3', null],
  ]);
  expect(verdicts(await project.evaluate())).toEqual({ r: 'pass 0/3', region: 'fail 1/3' });
  expect((await readTable(project, 'events/**/*.parquet')).files).toHaveLength(2);
});

test('the folders of Parquet files are numbers or dates where no value would change', async () => {
  const project = await withParquet({
    'events/year=2027/day=2027-03-01/shop=007/a.parquet': 'select 1 as v',
    'events/year=2028/day=2028-03-01/shop=12/a.parquet': 'select 1 as v',
  });
  const { columns } = await readTable(project, 'events/');
  expect(Object.fromEntries(columns.map(({ name, type }) => [name, type]))).toEqual({
    v: 'integer',
    year: 'integer',
    day: 'date',
    shop: 'text',
  });
});

test.each([
  ['csv', 'v,w\n1,a\n', 'v,w\n2,\n'],
  ['json', '{"v":1,"w":"a"}\n', '{"v":2}\n'],
])('a folder of %s parts is one table', async (extension, first, second) => {
  const files = {
    [`events/_k=01/part-0.${extension}`]: first,
    [`events/_k=50%25/part-0.${extension}`]: second,
    [`events/_k=50%25/part-1.${extension}`]: '',
  };
  const project = projectOn(files, { query: 'from events', rules: { w: { kind: 'required', field: 'w' } } });
  expect((await readTable(project, 'events')).rows.join(' ')).toBe('v,w,_k 1,a,01 2,,50%');
  expect(verdicts(await project.evaluate())).toEqual({ w: 'fail 1/2' });
});

test('a text file keeps its own column, and gains none from a folder that its name spells out', async () => {
  const project = projectOn({ 'day=1/shop=2/v=3/a.csv': 'v\n4\n' }, {});
  expect((await readTable(project, 'day=1/*/*/a.csv')).rows.join(' ')).toBe('v,shop 4,2');
});

test.each([
  [{ 'events/_SUCCESS': '' }, /holds no data files/],
  [{ 'events/a.csv': 'v\n1\n', 'events/b.orc': '' }, /not read: events\/b.orc/],
  [{ 'events/a.csv': 'v\n1\n', 'events/manifest.json': '{}' }, /several formats/],
  [{ 'events/a.parquet': '', 'events/_delta_log/0.json': '{}' }, /Delta Lake/],
])('a folder that is not plainly one table is an error (%#)', async (files, message) => {
  await expect(readTable(projectOn(files, {}), 'events')).rejects.toThrow(message);
});

test('a folder that is a link may not lead out of the source', async () => {
  const project = projectOn({ 'a.csv': '' }, {});
  symlinkSync(projectOn({ 'b.csv': 'v\n1\n' }, {}).dir, project.path('events'));
  await expect(readTable(project, 'events')).rejects.toThrow('leads out');
});

test('Parquet files whose types differ meet in one that holds both', async () => {
  const project = await withParquet({
    'a.parquet':
      "select 1::int as i, 1.5::decimal(4,1) as d, date '2027-03-01' as t, 0.1::float as f, [1] as l, true as x",
    'b.parquet':
      "select 9007199254740993 as i, 0.125::decimal(9,3) as d, timestamp '2027-03-01 10:00' as t, 0.2::double as f, [2::bigint] as l, 1 as x",
  });
  const read = await readTable(project, '*.parquet');
  expect(typesOf(read)).toEqual(['bigint', 'decimal(9,3)', 'timestamp', 'double', 'bigint[]', 'varchar']);
  expect(read.rows.slice(1)).toEqual([
    ['1', '1.500', '2027-03-01 00:00:00', '0.1', '[1]', 'true'],
    ['9007199254740993', '0.125', '2027-03-01 10:00:00', '0.2', '[2]', '1'],
  ]);
});

test.each([
  [['ubigint', 'integer'], 'hugeint'],
  [['bigint', 'decimal(10,2)'], 'decimal(21,2)'],
  [['integer', 'float'], 'double'],
  [['date', 'timestamp_ns', 'timestamp with time zone'], 'timestamp with time zone'],
  [['"null"', 'date'], 'date'],
  [['decimal(38,0)', 'decimal(38,10)'], undefined],
  [['date', 'integer'], undefined],
])('the common type of %j is %s', (types, expected) => {
  expect(commonType(types)).toBe(expected);
});

test('a part whose name starts like a document is read', async () => {
  const files = { 'in/a.csv': 'v\n1\n', 'in/license-plates.csv': 'v\n2\n', 'in/LICENSE': 'x', 'in/readme.txt': 'x' };
  expect((await readTable(projectOn(files, {}), 'in')).files).toEqual(['in/a.csv', 'in/license-plates.csv']);
});

test.each([
  ['day=2027-03-01/a.csv', ['day=2027-03-02/a.csv', 'day=2027-03-02/b.csv']],
  ['day=2027-03-01/region=eu/a.csv', ['day=2027-03-02/region=eu/a.csv', 'day=2027-03-02/region=us/a.csv']],
  ['2027-03-01.csv', ['2027-03-02.csv']],
])('the latest of a folder is whole, and leaves out %s', async (older, newer) => {
  const files = Object.fromEntries([older, ...newer].map((name) => [`in/${name}`, 'v\n1\n']));
  const table = await readTable(projectOn(files, {}), 'in', { pick: 'latest' });
  expect(table.files).toEqual(newer.map((name) => `in/${name}`));
});

test.each([
  ['*.csv', 'a1 a2'],
  ['./a?.csv', 'a1 a2'],
  ['a[!1].csv', 'a2'],
  ['**/a*.csv', 'a1 a2 a3 a4'],
  ['{a1,x/a3}.csv', 'a1 a3'],
  ['x/*/*.{csv,tsv}', 'a4'],
  ['**/[bx]*', 'b'],
  ['{x,z}', 'a3 a4'],
  ['old (1)/*.csv', 'b'],
])('the glob %s reads %s', async (pattern, expected) => {
  const names = ['a1', 'a2', 'x/a3', 'x/y/a4', 'old (1)/b'];
  const project = projectOn(
    Object.fromEntries(names.map((name) => [`${name}.csv`, `v\n${name.split('/').at(-1)}\n`])),
    {},
  );
  expect((await readTable(project, pattern)).rows.slice(1).flat().sort().join(' ')).toBe(expected);
});

test('a glob of many wildcards is answered, beside a long name', async () => {
  const project = projectOn({ [`${'a'.repeat(55)}.csv`]: 'v\n1\n' }, {});
  await expect(readTable(project, `${'*?'.repeat(14)}z`)).rejects.toThrow('No file matches');
});

test("a table's folder that may not be read is an error, and any other is passed over", async () => {
  // Nothing is denied to root.
  const user = process.geteuid();
  process.seteuid(user || 65534);
  const dir = mkdtempSync(join(tmpdir(), 'assay-test-'));
  const shut = ['e/k=2', 'f/lost+found', 'f/_logs', 'other'];
  try {
    for (const folder of ['e/k=1', 'f', ...shut]) {
      mkdirSync(join(dir, folder), { recursive: true });
      writeFileSync(join(dir, folder, 'a.csv'), '');
    }
    for (const folder of shut) chmodSync(join(dir, folder), 0);
    const storage = await LocalStorage.open(dir, { name: 'data', baseDir: '.' });
    for (const table of ['e', 'e/k=2', 'e/k=?'])
      await expect(findFiles(storage, table, {})).rejects.toThrow('may not read e/k=2.');
    for (const table of ['f', '*/a.csv']) expect((await findFiles(storage, table, {})).files).toHaveLength(1);
  } finally {
    for (const folder of shut) chmodSync(join(dir, folder), 0o700);
    rmSync(dir, { recursive: true });
    process.seteuid(user);
  }
});
