import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { cleanUp } from '../helpers/cleanup.js';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, named, Project, until } from '../helpers/project.js';
import { BAD, GOOD, POSITIVE, scenario } from '../helpers/scenario.js';
import { postgresDatabase } from '../helpers/servers.js';

test("a backup moves an embedded store to a server, beside that database's own tables", async () => {
  const { project, daemon, runOn, told } = await scenario(() => ({ task: { key: 'id' } }));
  for (const data of [GOOD, BAD]) await runOn(data);
  const before = await daemon.sql('select * from results order by id');
  await daemon.stop();
  const { url, sql } = await postgresDatabase();
  await sql('create table users as select 1 as id');
  await project.cli(['backup', 'store.gz']);
  expect(await project.cli(['restore', 'store.gz'], { ASSAY_DATABASE_URL: url })).toMatchObject({ status: 0 });

  const moved = await daemonOn(project, { databaseUrl: url, now: daemon.clock.time });
  expect(await moved.sql('select * from results order by id')).toEqual(before);
  await moved.run('a');
  project.write({ 'a.csv': GOOD });
  await moved.run('a');
  expect(told()).toEqual(['positive failed', 'positive resolved']);
  expect(await sql('select * from users')).toEqual([{ id: 1 }]);
});

// It mounts a small file system, so it needs root.
test('a full disk gives a clear error, and the daemon carries on when there is room', async () => {
  const project = new Project({
    'a.csv': GOOD,
    'assay.yaml': {
      sources: FILES,
      tasks: { a: { source: 'data', table: 'a.csv', schedule: '* * * * * *', rules: named(POSITIVE) } },
    },
  });
  const disk = project.path('.assay');
  mkdirSync(disk);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=120m', 'tmpfs', disk]);
  cleanUp(() => execFileSync('umount', ['-l', disk]));
  cpSync(`${process.env.TEST_ROOT}/template`, disk, { recursive: true });
  const fill = () =>
    expect(() =>
      writeFileSync(`${disk}/filler`, Buffer.alloc(statfsSync(disk).blocks * statfsSync(disk).bsize)),
    ).toThrow('ENOSPC');

  const daemon = await project.serve();
  const [{ id }] = (await daemon.post('/api/tasks/a/run')).runs;
  fill();
  await until(() => daemon.stderr.includes('is full'));
  // An idle connection may be closed just as it is used again. A daemon that has died fails the next line.
  await until(
    async () =>
      daemon.child.exitCode !== null || (await daemon.request('/healthz').catch(() => undefined))?.status === 503,
  );
  expect([daemon.child.exitCode, daemon.stderr]).toEqual([null, expect.any(String)]);
  expect(await daemon.page('/')).toMatch(/The disk that holds .* is full/);
  await expect(daemon.post('/api/tasks/a/run')).rejects.toThrow('is full');
  rmSync(`${disk}/filler`);
  await until(async () => (await daemon.request('/healthz')).status === 200);

  fill();
  daemon.child.kill('SIGKILL');
  await daemon.ended;
  expect(await project.cli(['run'])).toMatchObject({ status: 2, stderr: expect.stringContaining('is full') });
  rmSync(`${disk}/filler`);
  expect(await (await daemonOn(project)).sql('select status from results where run_id = $1', [id])).toEqual([
    { status: 'pass' },
  ]);
});
