// Has a built checkout of a release watch a table for some nights, and keeps its backup, with incidents open and a mark made.
//   node scripts/keep-release-nights.js CHECKOUT tests/released/format-N/windows
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const [checkout, kept] = process.argv.slice(2).map((path) => resolve(path));
const [{ openDaemon }, { Worker }, { Log }, { ManualClock, DAY }] = await Promise.all(
  ['dashboard/daemon.js', 'monitor/worker.js', 'support/log.js', 'support/time.js'].map(
    (file) => import(join(checkout, 'dist', file)),
  ),
);

const project = mkdtempSync(join(tmpdir(), 'assay-release-'));
cpSync(kept, project, { recursive: true });
const clock = new ManualClock(new Date('2027-02-01T05:00:00Z'));
const settings = { configPath: join(project, 'assay.yaml'), store: { dataDir: join(project, '.assay') } };
const { app, url, stop } = await openDaemon({
  settings,
  clock,
  log: new Log('error'),
  host: '127.0.0.1',
  port: 0,
  apiToken: 'token',
});
const api = async (method, path) =>
  (await fetch(`${url}/api/${path}`, { method, headers: { authorization: 'Bearer token' } })).json();

// The last night checks 28 February.
for (let night = 0; night < 28; night++) {
  clock.time = new Date(clock.time.getTime() + DAY);
  await app.get(Worker).settle();
}
const { items } = await api('GET', 'tasks/daily/rules/usual/results');
await api('PUT', `results/${items.find(({ windowStart }) => windowStart === '2027-02-24').id}/expected`);
await stop();
execFileSync(process.execPath, [join(checkout, 'dist/cli/main.js'), 'backup', join(kept, 'backup.gz')], {
  cwd: project,
});
rmSync(project, { recursive: true });
