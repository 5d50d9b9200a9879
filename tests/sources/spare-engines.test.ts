import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { startEngine } from '../../src/sources/duckdb/engine.js';
import { Scratch } from '../../src/sources/duckdb/scratch.js';
import { collect } from '../../src/support/collections.js';
import { cleanUp } from '../helpers/cleanup.js';
import { projectOn } from '../helpers/files.js';
import { Project, verdicts } from '../helpers/project.js';

/** One run's DuckDB. Its `folder` tells it from another instance. */
async function open(readable: string, more = {}) {
  const { signal } = new AbortController();
  const settings = {
    name: 's',
    timezone: 'UTC',
    missing: [],
    timeout: 60_000,
    baseDir: '',
    signal,
    snapshot: false,
    ...more,
  };
  const scratch = new Scratch(settings, await startEngine(settings, readable));
  cleanUp(() => scratch.close());
  return { scratch, folder: dirname(scratch.pathFor('any')), rows: (select) => collect(scratch.query(select)) };
}

const newFolder = () => new Project({ 'a.csv': 'n\n1\n' }).dir;

test('the next run gets the same DuckDB, with nothing left in it or in its folder', async () => {
  const readable = newFolder();
  const first = await open(readable);
  await first.scratch.execute(`create table assay_table_1 as select 1; create view assay_table_2 as select 2;
    create temp table assay_table_3 as select 3; create macro left_over() as 4; set variable kept = 5`);
  writeFileSync(first.scratch.pathFor('rows'), 'secret');
  await first.scratch.close();
  expect(readdirSync(first.folder)).toEqual(['lock']);

  const { folder, rows } = await open(readable);
  expect(folder).toBe(first.folder);
  for (const gone of ['* from assay_table_1', '* from assay_table_2', '* from assay_table_3', 'left_over()'])
    await expect(rows(`select ${gone}`)).rejects.toThrow('does not exist');
  expect(await rows("select getvariable('kept')")).toEqual([[null]]);
});

test('the next run has all of its memory, also after a query that was left unread', async () => {
  const readable = newFolder();
  const holdsMuch = ({ scratch }) =>
    scratch.execute("select error('Held') from duckdb_memory() where memory_usage_bytes > 5e6").then(
      () => false,
      () => true,
    );
  const first = await open(readable);
  const table = await first.scratch.keep('select md5(range::varchar) from range(1000000)');
  for await (const batch of first.scratch.query(`select * from ${table}`)) if (batch.length) break;
  expect(await holdsMuch(first)).toBe(true);
  await first.scratch.close();
  const second = await open(readable);
  expect([second.folder, await holdsMuch(second)]).toEqual([first.folder, false]);
});

test('runs that overlap have a DuckDB each', async () => {
  const readable = newFolder();
  await (await open(readable)).scratch.close();
  const [one, other] = await Promise.all([open(readable), open(readable)]);
  expect(one.folder).not.toBe(other.folder);
});

test('a spare keeps its confinement, and goes to no run with another folder or zone', async () => {
  const [own, foreign] = [newFolder(), newFolder()];
  for (const readable of [own, foreign]) await (await open(readable)).scratch.close();
  const zoned = await open(own, { timezone: 'Asia/Tokyo' });
  expect(await zoned.rows("select current_setting('timezone')")).toEqual([['Asia/Tokyo']]);
  const { scratch } = await open(own);
  await scratch.execute(`from read_csv('${own}/a.csv')`);
  await expect(scratch.execute(`from read_csv('${foreign}/a.csv')`)).rejects.toThrow("its source's folder");
  await expect(scratch.execute("set memory_limit = '1TB'")).rejects.toThrow();
});

test('a run that is over cannot reach the DuckDB that it had', async () => {
  const readable = newFolder();
  const first = await open(readable);
  const path = first.scratch.pathFor('rows');
  await first.scratch.close();
  const second = await open(readable);
  await second.scratch.keep('select 1');
  await expect(first.rows('select * from assay_table_1')).rejects.toThrow('closed');
  expect(second.scratch.pathFor('rows')).not.toBe(path);
  // Closing again must not hand on what the second run is using.
  await first.scratch.close();
  expect(await second.rows('select * from assay_table_1')).toEqual([['1']]);
});

test('one that is closed in the middle of a query is not used again', async () => {
  const { scratch, folder } = await open(newFolder());
  const batches = scratch.query('select * from range(1000000)')[Symbol.asyncIterator]();
  await batches.next();
  await scratch.close();
  await batches.return?.();
  expect(existsSync(folder)).toBe(false);
});

test('nor is one that has spilled to disk', async () => {
  process.env.ASSAY_FILE_MEMORY = '40MiB';
  cleanUp(() => delete process.env.ASSAY_FILE_MEMORY);
  const { scratch, folder } = await open(newFolder());
  await scratch.keep('select md5(range::varchar) from range(2000000)');
  await scratch.close();
  expect(existsSync(folder)).toBe(false);
});

test('a query that fails, is left or is cancelled does not disturb the next', async () => {
  const { scratch, rows } = await open(newFolder());
  await expect(rows('select nope')).rejects.toThrow('nope');
  for await (const batch of scratch.query('select * from range(1000000)')) if (batch.length) break;
  const endless = 'select 1 from range(1000000000000) where hash(range) = 1';
  await expect(collect(scratch.query(endless, AbortSignal.timeout(200)))).rejects.toThrow();
  expect([await rows('select 1, 2'), await rows("select 'a'")]).toEqual([[['1', '2']], [['a']]]);
});

test.each(['query', 'keep'])('a seed that is set in a %s does not fix what the next one draws', async (way) => {
  const { scratch, rows } = await open(newFolder());
  async function drawAfterSeed() {
    const seeding = 'select SetSeed(0.5)::varchar';
    await (way === 'keep' ? scratch.keep(seeding) : rows(seeding));
    return rows('select random()');
  }
  expect(await drawAfterSeed()).not.toEqual(await drawAfterSeed());
});

test.each(['select $1', 'select ?', 'select $name'])('%s is refused', async (query) => {
  const project = projectOn({ 'a.csv': 'n\n1\n' }, { rules: { r: { kind: 'sql', query } } });
  expect(verdicts(await project.evaluate()).r).toMatch(/^error The SQL may not have parameters/);
});

test('a command leaves no scratch folder behind', () => {
  const project = projectOn({ 'a.csv': 'n\n1\n' }, { rules: { r: { kind: 'required', field: 'n' } } });
  mkdirSync(project.path('tmp'));
  const env = { ...process.env, TMPDIR: project.path('tmp') };
  execFileSync(process.execPath, [resolve('dist/cli/main.js'), 'check'], { cwd: project.dir, env });
  expect(readdirSync(project.path('tmp'))).toEqual([]);
});
