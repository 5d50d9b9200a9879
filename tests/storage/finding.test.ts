import { appendFileSync, chmodSync, mkdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Denied } from '../../src/sources/faults.js';
import { collect } from '../../src/support/collections.js';
import { writeParquet } from '../helpers/backends.js';
import { readTable, withFiles, workbook } from '../helpers/files.js';
import { FILES, named, Project, until, verdicts } from '../helpers/project.js';
import { s3Folder, sftpFolder, STORAGES } from '../helpers/storage-backends.js';
import { projectFor, relayTo, verdictOn } from './helpers.js';

const NAMES = [
  ...['a.csv', 'a b+c%20d.csv', 'Žluťoučký 表.csv', "it's (1) & [2].csv", 'q?#.csv', 'UPPER.CSV', 'notes.md', 'x.yaml'],
  ...['.hidden.csv', '.git/a.csv', '~$open.xlsx', 'node_modules/p/a.csv', '1/2/3/deep.csv', '1/2/3/4/deeper.csv'],
  ...Array.from({ length: 16 }, (_, day) => `orders_202703${String(day + 1).padStart(2, '0')}.csv`),
  ...['orders_old/a.csv', 'events-old.csv', 'events/_SUCCESS', 'events/README', 'events/_temporary/0/part-9.csv'],
  ...['events/day=2027-03-09/part-0.csv', 'events/day=2027-03-10/part-0.csv', 'events/day=2027-03-10/part-1.csv'],
  ...['delta/_delta_log/0.json', 'delta/a.csv', 'hudi/.hoodie/x', 'hudi/a.csv', 'mixed/a.csv', 'mixed/b.json'],
];
const TREE = Object.fromEntries(NAMES.map((name, index) => [name, `v\n${index}\n`]));

const PATTERNS = [
  ...NAMES.slice(0, 10),
  ...[
    './a.csv',
    'events/../a.csv',
    '../a.csv',
    '/etc/passwd',
    'nothing*.csv',
    'orders_*',
    'orders_*.csv',
    '**/orders*',
  ],
  ...[
    'orders_2027030[1-3].csv',
    'orders_{20270301,20270316}.csv',
    '{a,1/2/3/deep}.csv',
    '*/a.csv',
    '1/**',
    '1/*/3/*.csv',
  ],
  ...['**/part-?.csv', 'events', 'events/', 'event[s]', 'events/day=*9', 'events/day=2027-03-10', 'events/*/*.csv'],
  ...['**/day=*10', 'delta', 'hudi', 'mixed', 'a*+c%*', 'Žl*', 'a.csv/*'],
];

const outcomeOf = (source, table, read) =>
  source.table({ table, read }).then(
    async ({ files, from }) => ({ files, rows: await collect(source.query(`select * from ${from}`)) }),
    (error) => `${error.constructor.name} ${error.message.replace(/ in \S+\. /, '. ')}`,
  );

const sqlOn = (source, select) =>
  withFiles(projectFor(source, { table: 'a.csv' }), (opened) => collect(opened.query(select)));

describe.each(STORAGES)('on $name', ({ create }) => {
  test('every name, glob and folder gives what it gives on this machine', async () => {
    const folder = await create();
    await folder.put(TREE);
    const local = projectFor({ ...FILES.data, path: 'in' }, { table: 'a.csv' });
    local.write(Object.fromEntries(NAMES.map((name) => [`in/${name}`, TREE[name]])));
    const survey = async (source) => {
      const found = { names: await source.tableNames() };
      for (const table of PATTERNS) found[table] = await outcomeOf(source, table, {});
      for (const table of ['orders_*.csv', 'events'])
        found[`latest ${table}`] = await outcomeOf(source, table, { pick: 'latest' });
      return found;
    };
    const [here, there] = [
      await withFiles(local, survey),
      await withFiles(projectFor(folder.source, { table: 'a.csv' }), survey),
    ];
    expect(there).toEqual(here);
    expect(there['orders_*.csv'].files).toHaveLength(16);
    expect(there['latest events'].rows).toEqual([
      [expect.any(String), '2027-03-10'],
      [expect.any(String), '2027-03-10'],
    ]);
  });

  test('every format is read, packed or not', async () => {
    const [folder, project] = [await create(), new Project()];
    await writeParquet(project.path('p'), 'select 7 as v');
    const parquet = readFileSync(project.path('p'));
    const files = {
      'a.csv.gz': gzipSync('v\n7\n'),
      'a.jsonl': '{"v":7}\n',
      'a.parquet': parquet,
      'a.parquet.gz': gzipSync(parquet),
      'hive/000000_0': parquet,
      'a.xlsx': workbook({ one: '<row><c t="inlineStr"><is><t>v</t></is></c></row><row><c><v>7</v></c></row>' }),
    };
    await folder.put({ ...files, 'empty.csv': '' });
    for (const table of Object.keys(files))
      expect((await readTable(projectFor(folder.source, { table }), table)).rows).toEqual([['v'], ['7']]);
    expect(await readTable(projectFor(folder.source, { table: 'x' }), 'empty.csv')).toMatchObject({
      isShapeless: true,
    });
  });

  test('a dated name is waited for, and the file changed last is the latest', async () => {
    const folder = await create();
    await folder.put({ 'z.csv': 'v\n1\n' });
    const run = await projectFor(folder.source, { table: 'd_{date:yyyyMMdd}.csv' }).evaluate();
    expect(verdicts(run).r).toMatch(/^error No file is named "d_20270310.csv" in s(3|ftp):\/\//);
    expect(run.retryReason).toBe('file');

    const relay = await relayTo(folder);
    const check = projectFor(relay.source, { table: 'late.csv', waitFor: '1m' }).start(['check']);
    await until(() => relay.received && !relay.open.size);
    await folder.put({ 'late.csv': 'v\n-1\n' });
    expect([await check.ended, check.stdout]).toEqual([1, expect.stringContaining('1 of 1')]);
    expect(await verdictOn(folder.source, '*.csv', { pick: 'latest' })).toBe('fail 1/1');
  });

  test("SQL names files as tables and through DuckDB's readers, and nothing outside", async () => {
    const folder = await create();
    await folder.put({ 'a.csv': 'v\n1\n', 'b [1].csv': 'v\n2\n', 'e/k=x/1.csv': 'v\n3\n', 'e/k=y/1.csv': 'v\n4\n' });
    const sql = (select) => sqlOn(folder.source, select);
    expect(await sql('select * from "a.csv", "b [1].csv"')).toEqual([['1', '2']]);
    expect(await sql("select v, k from read_csv('e/*/*.csv') order by 1")).toEqual([
      ['3', 'x'],
      ['4', 'y'],
    ]);
    expect(await sql("select sum(v) from read_csv(['a.csv', 'e/k=x/1.csv'], hive_partitioning = false)")).toEqual([
      ['4'],
    ]);
    for (const path of ['../a.csv', '/tmp/a.csv'])
      await expect(sql(`select * from read_csv('${path}')`)).rejects.toThrow("source's own folder");
    expect(await verdictOn(folder.source, undefined, { query: 'select * from "a.csv"' })).toBe('pass 0/1');
  });

  test('a folder that gains parts is judged when it has them all', async () => {
    const folder = await create();
    async function add(v) {
      await folder.put({ [`in/${v}.csv`]: `v\n${v}\n` });
      if (folder.dir) utimesSync(join(folder.dir, `in/${v}.csv`), new Date(), new Date());
    }
    await add(1);
    const judging = verdictOn(folder.source, 'in');
    for (const v of [2, -3]) await setTimeout(300).then(() => add(v));
    expect(await judging).toBe('fail 1/3');
  });

  describe('a column that another source of the same files binds to a sensitive field', () => {
    async function samplesWith(otherOf) {
      const folder = await create();
      await folder.put({ 'hr/people_20270301.csv': 'v,who\n-1,Ada Lovelace\n' });
      const rules = named({ r: { kind: 'pattern', field: 'who', match: '^x$' } });
      const other = await otherOf(folder);
      const project = new Project({
        'assay.yaml': {
          sources: { data: folder.source, hr: { ...other, path: `${other.path}/hr/` } },
          fields: { person: { sensitive: true } },
          tasks: {
            t: { source: 'data', table: 'hr/people_20270301.csv', rules },
            own: { source: 'hr', table: 'people_{date:yyyyMMdd}.csv', bind: { person: 'who' } },
          },
        },
      });
      const run = await project.evaluate();
      expect(verdicts(run).r).toBe('fail 1/1');
      return JSON.stringify(run.results);
    }

    test('is masked, under whatever address that has the server', async () => {
      expect(await samplesWith(async (folder) => (await relayTo(folder)).source)).not.toContain('Lovelace');
    });

    test('is masked while that source cannot be reached', async () => {
      expect(await samplesWith(async (folder) => (await relayTo(folder, { after: 0 })).source)).not.toContain(
        'Lovelace',
      );
    });

    test('is shown if those are other files', async () => {
      const other = await create();
      await other.put({ 'hr/people_20270301.csv': 'v,who\n' });
      expect(await samplesWith(async () => other.source)).toContain('Lovelace');
    });
  });

  test('a task on local files asks no server', async () => {
    const relay = await relayTo(await create());
    const project = new Project({
      'a.csv': 'v\n1\n',
      'assay.yaml': {
        sources: { ...FILES, far: relay.source },
        fields: { person: { sensitive: true } },
        tasks: {
          t: { source: 'data', table: 'a.csv', rules: named({ r: { kind: 'required', field: 'v' } }) },
          other: { source: 'far', table: 'a.csv', bind: { person: 'v' } },
        },
      },
    });
    expect([verdicts(await project.evaluate()).r, relay.sent]).toEqual(['pass 0/1', '']);
  });
});

describe('in a bucket', () => {
  test('a pattern lists only the keys that start as it does, page by page', async () => {
    const folder = await s3Folder();
    await folder.put(TREE);
    const relay = await relayTo(folder);
    expect(await verdictOn(relay.source, 'orders_2027*.csv')).toBe('pass 0/16');
    const listings = [...relay.sent.matchAll(/GET \S+\?(\S+)/g)].map(([, query]) => new URLSearchParams(query));
    const long = listings.filter((query) => !query.has('max-keys'));
    expect(new Set(long.map((query) => query.get('prefix')))).toEqual(new Set(['in/orders_2027']));
    expect(long.some((query) => query.has('continuation-token'))).toBe(true);
  });

  test('markers of folders are not files, and a part with a doubled slash is not lost', async () => {
    const folder = await s3Folder();
    const markers = { '': '', e: '', 'e/': '', 'e/k=1': '', 'e/k=1/': '', 'e/k=1_$folder$': '', 'none/': '' };
    await folder.put({ ...markers, 'e/k=1/a.csv': 'v\n1\n', 'e//b.csv': 'v\n-1\n' });
    expect(await verdictOn(folder.source, 'e')).toBe('fail 1/2');
    expect(await verdictOn(folder.source, 'none')).toMatch(/holds no data files/);
    expect(await verdictOn(folder.source, 'e/k=*')).toMatch(/No file matches/);
  });
});

describe('on SFTP', () => {
  test('a file that grows is judged when it is whole, though the clock of its server is behind', async () => {
    const { dir, source } = await sftpFolder();
    function add(text) {
      appendFileSync(join(dir, 'a.csv'), text);
      utimesSync(join(dir, 'a.csv'), new Date(), new Date(Date.now() - 600_000));
    }
    add('v\n');
    const judging = verdictOn(source, 'a.csv');
    for (const v of [1, 2, 3, -4]) await setTimeout(400).then(() => add(`${v}\n`));
    expect(await judging).toBe('fail 1/4');
  });

  test('links are followed inside the folder, once, and not out of it', async () => {
    const [{ dir, source, put }, other] = [await sftpFolder(), await sftpFolder()];
    await Promise.all([
      put({ 'e/a.csv': 'v\n1\n', 'f/b.csv': 'v\n1\n', 'g/c.csv': 'v\n1\n' }),
      other.put({ 'x.csv': 'v\n1\n' }),
    ]);
    const links = { 'now.csv': 'e/a.csv', 'e/f': '../f', 'f/e': '../e', 'e/lost.csv': 'nothing', 'g/out': other.dir };
    for (const [name, target] of Object.entries({ ...links, 'out.csv': join(other.dir, 'x.csv') }))
      symlinkSync(target, join(dir, name));
    expect(await verdictOn(source, 'now.csv')).toBe('pass 0/1');
    expect(await verdictOn(source, 'e')).toBe('pass 0/2');
    for (const table of ['out.csv', 'g', 'g/out/x.csv', 'g/out'])
      expect(await verdictOn(source, table)).toMatch(/is a link that leads out of the source's folder/);
  });

  test('in a folder that may not be listed, a file is found by its name, or waited for', async () => {
    const { dir, source, put } = await sftpFolder();
    await put({ 'a.csv': 'v\n1\n' });
    chmodSync(dir, 0o311);
    expect(await verdictOn(source, 'a.csv')).toBe('pass 0/1');
    expect((await projectFor(source, { table: 'b.csv' }).evaluate()).retryReason).toBe('file');
  });

  test('a part that may not be read is an error, and hides no other table', async () => {
    const { dir, source, put } = await sftpFolder();
    await put({ 'a.csv': 'v\n1\n', 'e/k=1/a.csv': 'v\n1\n', 'e/k=2/a.csv': 'v\n-1\n' });
    for (const name of ['a.csv', 'e/k=2']) chmodSync(join(dir, name), 0);
    await withFiles(projectFor(source, { table: 'e' }), async (opened) => {
      for (const table of ['a.csv', 'e']) await expect(opened.table({ table })).rejects.toThrow(Denied);
      expect(await opened.tableNames()).toEqual(['a.csv', 'e/k=1/a.csv']);
    });
  });

  test('a folder that may be read and not entered does not pass for an empty one', async () => {
    const { dir, source, put } = await sftpFolder();
    await put({ 'e/k=1/a.csv': 'v\n1\n', 'e/k=2/a.csv': 'v\n-1\n' });
    mkdirSync(join(dir, 'e/k=3'));
    expect(await verdictOn(source, 'e')).toBe('fail 1/2');
    chmodSync(join(dir, 'e/k=2'), 0o444);
    for (const table of ['e', 'e/*/*.csv']) expect(await verdictOn(source, table)).toMatch(/may not list \S+k=2/);
  });
});
