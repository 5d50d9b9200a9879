import { chmodSync, mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { DateTime } from 'luxon';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, NOW, Project, until } from '../helpers/project.js';
import { sftpFolder, STORAGES } from '../helpers/storage-backends.js';
import { projectFor, relayTo, verdictOn } from './helpers.js';

const actionOn = (source, name, more = {}) => ({ ...source, type: 'file', path: `${source.path}/${name}`, ...more });

const rowsOf = (count) => Array.from({ length: count }, (_, index) => [String(index), 'x'.repeat(40)]);

/** One attempt of an action to write these batches. */
async function write(action, batches, { run = 'run-1', task = 't' } = {}) {
  const config = await loadConfig(new Project({ 'assay.yaml': { actions: { out: action } } }).configPath);
  const { type, options } = config.actions.get('out');
  const columns = ['v', 'pad'].map((name) => ({ name, type: 'text' }));
  const records = { parts: { task, run, date: DateTime.fromJSDate(NOW) }, columns, batches, key: 'rows' };
  return type.output.write(records, options, { ...config, signal: new AbortController().signal });
}

describe.each(STORAGES)('on $name', ({ create }) => {
  test("each run's results and failing rows arrive, and their folder is a table", async () => {
    const folder = await create();
    const actions = {
      log: actionOn(folder.source, 'log/{task}.jsonl'),
      bad: actionOn(folder.source, '{date:yyyy/MM}/bad rows+.csv', {
        records: 'failing',
        mode: 'overwrite',
        columns: { v: 'v' },
      }),
    };
    const project = projectFor(FILES.data, { table: 'a.csv', events: ['log', 'bad'] }, { actions });
    const daemon = await daemonOn(project.write({ 'a.csv': 'v\n1\n-1\n' }));
    await daemon.run('t');
    project.write({ 'a.csv': 'v\n1\n-2\n' });
    await daemon.run('t');
    const part = expect.stringMatching(/^log\/t\.[\da-f]{20}\.jsonl$/);
    expect(await folder.names()).toEqual(['2027/03/bad rows+.csv', part, part]);
    expect(await folder.read('2027/03/bad rows+.csv')).toBe('v\n-2\n');
    expect(await verdictOn(folder.source, 'log', { rules: { r: { kind: 'unique', field: 'run_id' } } })).toBe(
      'pass 0/2',
    );
  });

  test('an append that is tried again is not doubled, and another run has its own', async () => {
    const folder = await create();
    const action = actionOn(folder.source, 'out.csv');
    const counts = [];
    for (const run of ['one', 'one', 'two']) counts.push(await write(action, [rowsOf(2), rowsOf(1)], { run }));
    expect(counts).toEqual([3, 0, 3]);
    expect(await verdictOn(folder.source, 'out.*.csv')).toBe('pass 0/6');
  });

  test("a task's name cannot lead anywhere else", async () => {
    const folder = await create();
    await write(actionOn(folder.source, 'out/{task}/a.csv', { mode: 'overwrite' }), [rowsOf(1)], { task: '../%2e?#' });
    expect(await folder.names()).toEqual([expect.stringMatching(/^out\/_\.__2e___\w{8}\/a.csv$/)]);
  });

  test('onlyIfAny creates nothing, and an overwrite still empties', async () => {
    const folder = await create();
    const action = (mode) => actionOn(folder.source, 'out.csv', { mode, onlyIfAny: true });
    for (const mode of ['append', 'overwrite']) await write(action(mode), []);
    expect(await folder.names()).toEqual([]);
    for (const batches of [[rowsOf(1)], []]) await write(action('overwrite'), batches);
    expect(await folder.read('out.csv')).toBe('v,pad\n');
  });

  test('a write that breaks leaves the old file, and one that breaks once is completed', async () => {
    const folder = await create();
    await folder.put({ 'out.csv': 'old' });
    const overwrite = async (options, more = {}) => {
      const relay = await relayTo(folder, { after: 200_000, upward: true, ...options });
      const action = actionOn(relay.source, 'out.csv', { mode: 'overwrite', ...more });
      return write(action, [rowsOf(10_000)]).finally(() => until(() => !relay.open.size));
    };
    await expect(overwrite({})).rejects.toThrow(/^Cannot reach s(3|ftp):\/\/\S+out.csv: /);
    await expect(overwrite({ stall: true }, { timeout: '2s' })).rejects.toThrow('It was stopped after 2s');
    async function* failing() {
      yield rowsOf(5);
      throw new Error('The source has gone');
    }
    await expect(write(actionOn(folder.source, 'out.csv', { mode: 'overwrite' }), failing())).rejects.toThrow(
      'has gone',
    );
    expect((await folder.names()).filter((name) => !name.startsWith('.'))).toEqual(['out.csv']);
    expect(await folder.read('out.csv')).toBe('old');
    expect(await overwrite({ times: 1 })).toBe(10_000);
    expect((await folder.read('out.csv')).split('\n')).toHaveLength(10_002);
  });

  test('validate tries the account, and writes nothing', async () => {
    const folder = await create();
    const wrong = folder.dir ? { hostKey: undefined } : { secretKey: 'not-the-secret' };
    const actions = { good: actionOn(folder.source, '{task}/a.csv'), bad: actionOn(folder.source, 'a.csv', wrong) };
    const { status, stdout } = await new Project({ 'assay.yaml': { actions } }).cli(['validate']);
    expect([status, stdout]).toEqual([2, expect.stringMatching(/action good: file\n.*action bad: Cannot reach /)]);
    expect(await folder.names()).toEqual([]);
  });
});

describe('on SFTP', () => {
  test('a drop box takes files, and a folder that may not be written says so', async () => {
    const { source, dir, read } = await sftpFolder();
    for (const [name, mode] of Object.entries({ box: 0o333, shut: 0o555 })) {
      mkdirSync(join(dir, name));
      chmodSync(join(dir, name), mode);
    }
    await write(actionOn(source, 'box/a.csv', { mode: 'overwrite' }), []);
    expect(await read('box/a.csv')).toBe('v,pad\n');
    await expect(write(actionOn(source, 'shut/a.csv'), [])).rejects.toThrow(/^Assay may not write sftp:/);
  });

  test('what a writer left a day ago is removed', async () => {
    const { source, dir, put, names } = await sftpFolder();
    const [old, recent] = ['a', 'b'].map((name) => `.${name}.csv.${crypto.randomUUID()}.part`);
    await put({ [old]: 'half', [recent]: 'half', '.theirs.part': 'half' });
    for (const name of [old, '.theirs.part']) utimesSync(join(dir, name), 1, 1);
    await write(actionOn(source, 'c.csv', { mode: 'overwrite' }), []);
    expect(await names()).toEqual([recent, '.theirs.part', 'c.csv']);
  });
});
