import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { restoreBackup } from '../../src/store/backup/restore.js';
import { saveBackup, writeBackup } from '../../src/store/backup/write.js';
import { SettingRepository } from '../../src/store/setting.repository.js';
import { Store } from '../../src/store/store.js';
import { writeAtomically } from '../../src/support/files.js';
import { cleanUp } from '../helpers/cleanup.js';
import { Project } from '../helpers/project.js';
import { BAD, scenario } from '../helpers/scenario.js';

describe('a backup', () => {
  let store: Store;
  let heading: string;
  let batches: string[];
  const packed = (...lines: string[]) => gzipSync(`${lines.join('\n')}\n`);
  const restore = (...lines: string[]) =>
    restoreBackup(store, new Project({ 'b.gz': packed(...lines) }).path('b.gz'), true);
  const state = async () => [
    await store.db.query('select * from results order by id'),
    await store.db.query('select * from settings order by key'),
    await store.db.query(`select conname, pg_get_constraintdef(oid) from pg_constraint where contype = 'f' order by 1`),
  ];

  beforeAll(async () => {
    const { project, daemon, runOn } = await scenario(() => ({ task: { key: 'id' } }));
    await runOn(BAD);
    store = daemon.app.get(Store);
    await new SettingRepository(store.db).getOr('odd', 'a\u2028b\u2029c\nd');
    await writeBackup((work) => store.snapshot(work), project.path('b.gz'));
    const text = String(gunzipSync(readFileSync(project.path('b.gz'))));
    [heading, ...batches] = text.split('\n').slice(0, -2);
  });

  test('is restored whatever the order of its tables, and the foreign keys stay', async () => {
    const before = await state();
    for (const order of [batches, batches.toReversed()]) {
      await restore(heading, ...order, 'end');
      expect(await state()).toEqual(before);
    }
  });

  test('is not restored if a row refers to one that it lacks', async () => {
    const before = await state();
    const changed = batches.map((line) => line.replace(/"check_id":\d+/, '"check_id":999'));
    await expect(restore(heading, ...changed, 'end')).rejects.toThrow('foreign key');
    expect(await state()).toEqual(before);
  });

  test('that lacks rows which the store counted is neither written nor restored', async () => {
    const lines = [heading, ...batches.filter((line) => !line.startsWith('results\t')), 'end'];
    const project = new Project();
    const message = 'holds 0 rows of results, where the store had 1';
    await expect(saveBackup(project.path('b.gz'), Readable.from([packed(...lines)]))).rejects.toThrow(message);
    expect(readdirSync(project.dir)).toEqual([]);
    await expect(restore(...lines)).rejects.toThrow(message);
  });

  test('that is cut short is not written', async () => {
    const project = new Project();
    for (const bytes of [packed(heading, ...batches), packed(heading, ...batches, 'end').subarray(0, -9)])
      await expect(saveBackup(project.path('b.gz'), Readable.from([bytes]))).rejects.toThrow('is cut short');
    expect(readdirSync(project.dir)).toEqual([]);
  });

  test('that cannot be read or written says why, and lets go of the store', async () => {
    const project = new Project({ file: '' });
    const broken = (work) => store.snapshot((db) => db.query('select 1 / 0').then(work));
    await expect(writeBackup(broken, project.path('b.gz'))).rejects.toThrow('division by zero');
    await expect(writeBackup((work) => store.snapshot(work), project.path('file/b.gz'))).rejects.toThrow('EEXIST');
    expect(readdirSync(project.dir)).toEqual(['file']);
    expect(await new SettingRepository(store.db).getOr('after', 1)).toBe(1);
  });

  test('with no rows, such as 0.1 wrote behind a pooler, does not replace a store', async () => {
    const before = await state();
    await expect(restore('{"format":"assay-backup","migrations":["0001-initial.sql"]}', 'end')).rejects.toThrow(
      'holds no rows',
    );
    expect(await state()).toEqual(before);
  });
});

/** A process that has written half of a file, and goes no further. */
async function halfWritten(module, writer, path) {
  const code = `import { ${writer} } from '${pathToFileURL(resolve('dist', module))}';
    await ${writer}(process.argv[1], (async function* () {
      yield 'half';
      console.log('waiting');
      await new Promise((resolve) => process.stdin.once('data', resolve));
    })());`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', code, path]);
  const ended = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), ended);
  cleanUp(kill);
  await once(child.stdout, 'data');
  return { kill };
}

test('a backup that is killed leaves no file', async () => {
  const project = new Project();
  await (await halfWritten('store/backup/write.js', 'saveBackup', project.path('b.gz'))).kill();
  expect(readdirSync(project.dir)).toEqual([]);
});

test("the next write in a folder removes a killed writer's draft, but not a live one's, nor a user's file", async () => {
  const project = new Project({ '.download.part': 'mine' });
  const writer = await halfWritten('support/files.js', 'writeAtomically', project.path('a.csv'));
  await writeAtomically(project.path('b.csv'), ['b']);
  expect(readdirSync(project.dir).sort()).toEqual([
    expect.stringMatching(/^\.a\.csv.*part$/),
    '.download.part',
    'b.csv',
  ]);
  await writer.kill();
  await writeAtomically(project.path('b.csv'), ['b']);
  expect(readdirSync(project.dir).sort()).toEqual(['.download.part', 'b.csv']);
});
