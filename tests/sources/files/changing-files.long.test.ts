import { appendFileSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { findFiles } from '../../../src/sources/files/storage/find.js';
import { LocalStorage } from '../../../src/sources/files/storage/local.js';
import { readWhenStill, Sighting } from '../../../src/sources/files/storage/stillness.js';
import { FileChanged } from '../../../src/sources/files/storage/storage.js';
import { collect } from '../../../src/support/collections.js';
import { writeParquet } from '../../helpers/backends.js';
import { cleanUp } from '../../helpers/cleanup.js';
import { daemonOn } from '../../helpers/daemon.js';
import { projectOn, withFiles } from '../../helpers/files.js';
import { backdate, verdicts } from '../../helpers/project.js';

const POSITIVE = { r: { kind: 'range', field: 'v', min: 0 } };

async function slowly(...steps) {
  for (const step of steps) {
    step();
    await setTimeout(300);
  }
}

function keepWriting(path) {
  const append = () => appendFileSync(path, '1\n');
  const timer = setInterval(append, 100);
  cleanUp(() => clearInterval(timer));
  append();
}

test('a file that grows is judged when it is whole', async () => {
  const project = projectOn({ 'a.csv': 'v\n' }, { rules: POSITIVE });
  const writing = slowly(...[1, 2, 3, -4].map((v) => () => appendFileSync(project.path('a.csv'), `${v}\n`)));
  expect(verdicts(await project.evaluate())).toEqual({ r: 'fail 1/4' });
  await writing;
});

test('so is a folder that gains files', async () => {
  const project = projectOn({ 'in/_SUCCESS': '' }, { table: 'in', rules: POSITIVE });
  const writing = slowly(...[1, 2, -3].map((v) => () => writeFileSync(project.path(`in/${v}.csv`), `v\n${v}\n`)));
  expect(verdicts(await project.evaluate())).toEqual({ r: 'fail 1/3' });
  await writing;
});

test('half of a Parquet file is waited for', async () => {
  const project = projectOn({ 'a.parquet': '' }, { rules: POSITIVE });
  await writeParquet(project.path('whole'), 'select -1 as v');
  const bytes = readFileSync(project.path('whole'));
  const pieces = [bytes.subarray(0, 20), bytes.subarray(20, 40), bytes.subarray(40)];
  const writing = slowly(...pieces.map((piece) => () => appendFileSync(project.path('a.parquet'), piece)));
  expect(verdicts(await project.evaluate())).toEqual({ r: 'fail 1/1' });
  await writing;
});

test('a writer that never stops is an error, which waitFor may outlast', async () => {
  const project = projectOn({ 'a.csv': 'v\n' }, { timeout: '1s', rules: POSITIVE });
  keepWriting(project.path('a.csv'));
  const run = await project.evaluate();
  expect(verdicts(run).r).toMatch(/^error a.csv is still being written after 1 second/);
  expect(run.retryReason).toBe('file');
});

test('the wait can be aborted', async () => {
  const project = projectOn({ 'a.csv': 'v\n' }, {});
  keepWriting(project.path('a.csv'));
  const signal = AbortSignal.timeout(300);
  const error = await withFiles(project, (source) => source.table({ table: 'a.csv' }), { signal }).catch((e) => e);
  expect(error).toBe(signal.reason);
});

describe('one reading', () => {
  const storageOf = (project) => LocalStorage.open('.', { name: 'data', baseDir: project.dir });

  async function readingOf(project, read) {
    const storage = await storageOf(project);
    const find = () => findFiles(storage, 'a.csv', {});
    const settings = { signal: new AbortController().signal, timeout: 60_000 };
    return readWhenStill({ name: 'a.csv', storage, find, read }, settings as never);
  }

  test('is repeated if the file changed meanwhile, even if it failed', async () => {
    const project = projectOn({ 'a.csv': 'half' }, {});
    const { value } = await readingOf(project, async () => {
      const text = project.read('a.csv');
      if (text === 'whole') return text;
      project.write({ 'a.csv': 'whole' });
      throw new Error('cut short');
    });
    expect(value).toBe('whole');
  });

  test('of a file that has been still starts at once, and one dated in the future soon', async () => {
    const project = projectOn({ 'a.csv': '' }, {});
    const storage = await storageOf(project);
    const owed = async () => (await Sighting.of(storage, () => findFiles(storage, 'a.csv', {}))).quietOwed;
    expect(await owed()).toBe(0);
    utimesSync(project.path('a.csv'), new Date(), new Date(Date.now() + 3_600_000));
    expect(await owed()).toBe(1500);
  });
});

test.each([
  ['"a.parquet"', 'a.parquet'],
  ["read_parquet('a.parquet')", 'a.parquet'],
  ['"*.parquet"', 'a.parquet'],
])('a statement on %s throws once %s has changed', async (from, changed) => {
  const project = projectOn({ 'c.csv': 'v\n1\n' }, {});
  await writeParquet(project.path('a.parquet'), 'select 1 as v');
  backdate(project.path('a.parquet'));
  await withFiles(project, async (source) => {
    const rowsOf = (name) => collect(source.query(`select * from ${name}`));
    expect(await rowsOf(from)).toEqual([['1']]);
    await writeParquet(project.path(changed), 'select 2 as v');
    await expect(rowsOf(from)).rejects.toThrow(FileChanged);
    expect(await rowsOf('"c.csv"')).toEqual([['1']]);
  });
});

test('a run in which a Parquet file is replaced starts over, and only the new one is judged', async () => {
  const project = projectOn({}, { table: 'a.parquet', key: 'id', rules: { r: { kind: 'range', field: 'v', min: 0 } } });
  await writeParquet(project.path('a.parquet'), 'select 1 as id, 1 as v');
  const daemon = await daemonOn(project);
  vi.spyOn(Sighting.prototype, 'isIntact').mockImplementationOnce(async function () {
    await writeParquet(project.path('a.parquet'), 'select 1 as id, -1 as v union all select 2, 2');
    return this.isIntact();
  });
  expect((await daemon.run('t')).results).toMatchObject([{ status: 'fail', checked: 2, failed: 1 }]);
  expect(await daemon.sql('select retries from runs')).toEqual([{ retries: 1 }]);
});
