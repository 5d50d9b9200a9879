import { closeSync, openSync } from 'node:fs';
import { tryLock } from 'fs-native-extensions';
import { withDeadline } from '../../src/actions/deadline.js';
import { Worker } from '../../src/monitor/worker/worker.js';
import { Project, until, verdicts } from '../helpers/project.js';
import { BAD, scenario } from '../helpers/scenario.js';
import { startStallingServer } from '../helpers/stalling-server.js';

describe.each(['smtp', 'http'] as const)('an %s server that never finishes its answer', (protocol) => {
  async function setUp(timeout) {
    const server = await startStallingServer(protocol);
    const slow = protocol === 'smtp' ? { type: 'email', to: 'a@example.com' } : { type: 'webhook', url: server.url };
    const config = {
      ...(protocol === 'smtp' && { smtp: { url: server.url, from: 'assay@example.com' } }),
      actions: { slow: { ...slow, timeout } },
      task: { events: ['slow'] },
    };
    return { server, ...(await scenario(() => config)) };
  }

  test('is hung up on at the time limit, in a delivery and in a test, and the trouble shows', async () => {
    const { server, daemon, runOn } = await setUp('500ms');
    await runOn(BAD);
    expect(await daemon.page('/')).toMatch(/slow: 1 delivery waiting[^]*stopped after 500ms, its time limit/);
    await expect(daemon.post('/api/actions/slow/test')).rejects.toThrow(/stopped after 500ms/);
    await until(() => !server.waiting.size);
  });

  test('is hung up on when the daemon stops, and the delivery is kept', async () => {
    const { server, daemon, project } = await setUp('1h');
    project.write({ 'a.csv': BAD });
    await daemon.start();
    await daemon.post('/api/tasks/a/run');
    const testing = daemon.post('/api/actions/slow/test').catch(() => undefined);
    await until(() => server.waiting.size === 2);
    await daemon.app.get(Worker).stop(0);
    expect(await daemon.sql('select state, error from deliveries')).toEqual([
      { state: 'queued', error: 'Assay was stopped' },
    ]);
    await daemon.stop();
    await testing;
    await until(() => !server.waiting.size);
  });
});

test('Ctrl-C ends "assay validate" while it checks an action', async () => {
  const server = await startStallingServer('smtp');
  const smtp = { url: server.url, from: 'assay@example.com' };
  const project = new Project({ 'assay.yaml': { smtp, actions: { mail: { type: 'email', to: 'a@example.com' } } } });
  const run = project.start(['validate']);
  await until(() => server.waiting.size);
  run.child.kill('SIGINT');
  await until(() => run.child.exitCode !== null, 10_000);
  expect([await run.ended, run.stderr]).toEqual([2, 'Stopped.\n']);
});

test('a file that stays locked is given up on, and its result rows come once it is free', async () => {
  const { project, daemon, runOn } = await scenario(() => ({
    actions: {
      audit: { type: 'file', path: 'audit.jsonl', timeout: '2s' },
      rows: { type: 'file', path: 'rows.jsonl', records: 'failing', timeout: '300ms' },
    },
  }));
  const locks = ['.audit.jsonl.lock', '.rows.jsonl.lock'].map((name) => openSync(project.path(name), 'a+'));
  expect(locks.map((lock) => tryLock(lock))).toEqual([true, true]);
  expect(verdicts(await runOn(BAD)).rows_written).toMatch(/^error .*stopped after 300ms/);
  expect(await daemon.page('/')).toMatch(/audit: 1 delivery waiting[^]*stopped after 2s/);
  locks.forEach((lock) => closeSync(lock));
  await daemon.pass('1m');
  expect([project.lines('audit.jsonl').length, project.read('rows.jsonl')]).toEqual([2, '']);
});

test('a slow read of a file ends at the time limit of the action that wants its rows', async () => {
  const sql = '(select count(*) from range(100000000000) r(i) where hash(i) % 7 = 0)';
  const { runOn } = await scenario(() => ({
    actions: {
      rows: { type: 'file', path: 'rows.csv', records: 'failing', timeout: '500ms', columns: { x: { sql } } },
    },
    task: { timeout: '30s' },
  }));
  const start = performance.now();
  expect(verdicts(await runOn(BAD)).rows_written).toMatch(/^error .*stopped after 500ms/);
  expect(performance.now() - start).toBeLessThan(20_000);
});

test('work that ignores the abort is left behind', async () => {
  await expect(withDeadline('1ms', undefined, () => new Promise(() => undefined))).rejects.toThrow(/its time limit/);
});
