import { readFileSync, writeFileSync } from 'node:fs';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, named, Project, until } from '../helpers/project.js';
import { recorder } from '../helpers/receiver.js';
import { BAD, GOOD, POSITIVE, scenario } from '../helpers/scenario.js';

const projectWithJob = (more) =>
  new Project({
    'a.csv': BAD,
    'assay.yaml': {
      sources: FILES,
      actions: { job: { type: 'command', run: recorder('starts', more) } },
      tasks: { a: { source: 'data', table: 'a.csv', rules: named(POSITIVE), events: ['job'] } },
    },
  }).withStore();

test('a second daemon is refused; after kill -9 a restart needs no help, and the job that was cut off is shown as unknown', async () => {
  const project = projectWithJob("setInterval(() => fs.existsSync('go') && process.exit(), 20)");
  const first = await project.serve();
  expect(await project.cli(['serve', '--port', '0'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`in use by another Assay process, which serves ${first.url}`),
  });
  await first.post('/api/tasks/a/run');
  await until(() => project.read('starts'));
  first.child.kill('SIGKILL');
  await first.ended;
  project.write({ go: '' });

  const second = await project.serve();
  expect(await second.page('/')).toMatch(/1 delivery cut off, with an unknown outcome[^]*a is failing/);
  expect(project.lines('starts')).toHaveLength(1);
});

test('SIGTERM lets a job finish', async () => {
  const project = projectWithJob("setInterval(() => fs.existsSync('go') && process.exit(), 20)");
  const daemon = await project.serve();
  await daemon.post('/api/tasks/a/run');
  await until(() => project.read('starts'));
  daemon.child.kill('SIGTERM');
  await until(() => daemon.stderr.includes('Stopping'));
  project.write({ go: '' });
  expect(await daemon.ended).toBe(0);
  expect(
    daemon.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toEqual(['Ran', expect.stringContaining('Stopping'), 'Delivered']);
});

test('SIGTERM during a run that was asked for lets its caller have the answer, and records the request', async () => {
  const project = projectWithJob('');
  const daemon = await project.serve();
  // The run waits for a file that has only just been written.
  writeFileSync(project.path('a.csv'), GOOD);
  const asking = daemon.post('/api/tasks/a/run');
  await until(async () => (await daemon.get('/api/runs?state=running')).items.length);
  daemon.child.kill('SIGTERM');
  expect((await asking).runs).toMatchObject([{ task: 'a', status: 'pass' }]);
  expect(await daemon.ended).toBe(0);
  const { items } = await (await daemonOn(project)).get('/api/audit');
  expect(items).toMatchObject([{ action: 'POST /api/tasks/:task/run', status: 200 }]);
});

test('a backup, taken from a running daemon, restores the whole store and overwrites nothing', async () => {
  const { project, daemon, runOn, told } = await scenario(() => ({ task: { key: 'id' } }));
  for (const data of [GOOD, BAD]) await runOn(data);
  expect((await project.cli(['backup', 'one.gz'])).status).toBe(0);
  expect((await project.cli(['backup', 'one.gz'])).stderr).toContain('already exists');
  const before = await daemon.sql('select * from results order by id');
  await runOn(BAD);
  await daemon.stop();

  project.write({ 'short.gz': readFileSync(project.path('one.gz')).subarray(0, -20) });
  expect((await project.cli(['restore', 'one.gz'])).stderr).toContain('The store is not empty');
  expect((await project.cli(['restore', 'short.gz', '--replace'])).stderr).toContain('cut short');
  expect((await project.cli(['restore', 'one.gz', '--replace'])).status).toBe(0);

  const restored = await daemonOn(project, { now: daemon.clock.time });
  expect(await restored.sql('select * from results order by id')).toEqual(before);
  project.write({ 'a.csv': GOOD });
  await restored.run('a');
  expect(told()).toEqual(['positive failed', 'positive resolved']);
});
