import { RunQueue } from '../../src/monitor/runs/run-queue.js';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, Project } from '../helpers/project.js';
import { postgresDatabase } from '../helpers/servers.js';

const rule = (name) => ({ name, kind: 'range', field: 'n', min: 0 });
const task = (more = {}) => ({ source: 'data', table: 'a.csv', schedule: '0 * * * *', rules: [rule('r')], ...more });
const configOf = (tasks) => ({ 'assay.yaml': { sources: FILES, tasks } });
const projectOf = (tasks) => new Project({ 'a.csv': 'n\n-1\n', ...configOf(tasks) });

async function failingDaemon() {
  const { url: databaseUrl } = await postgresDatabase();
  const project = projectOf({ kept: task({ rules: [rule('r'), rule('newer')] }), other: task() });
  const daemon = await daemonOn(project, { databaseUrl });
  await daemon.pass('1h');
  return { daemon, project, databaseUrl };
}
const stateOf = async ({ sql }) => ({
  scheduled: (await sql('select name from tasks where next_slot is not null order by 1')).map(({ name }) => name),
  open: (await sql('select id from incidents where closed_at is null')).length,
});
const watch = async (daemon) => (await daemon.pass('10s'), daemon.maintain());

test("a run with an old config leaves a live daemon's tasks, schedule and incidents alone, and says so", async () => {
  const { daemon, databaseUrl } = await failingDaemon();
  const old = projectOf({ kept: task({ schedule: undefined }), former: task() });
  const { stderr, status } = await old.cli(['run', 'kept'], { ASSAY_DATABASE_URL: databaseUrl });
  expect([status, stderr]).toEqual([1, expect.stringContaining('has another config for: former, kept, other')]);
  expect(await stateOf(daemon)).toEqual({ scheduled: ['former', 'kept', 'other'], open: 3 });
  await watch(daemon);
  expect(await stateOf(daemon)).toEqual({ scheduled: ['kept', 'other'], open: 3 });
});

test('a second daemon with fewer tasks shows the difference, and retires the rest once the first has gone', async () => {
  const { daemon: first, databaseUrl } = await failingDaemon();
  const second = await daemonOn(projectOf({ kept: task() }), { databaseUrl, now: first.clock.now() });
  await watch(first);
  for (const daemon of [first, second]) expect(await daemon.page('/')).toContain('They differ in: kept, other.');
  expect(await stateOf(second)).toEqual({ scheduled: ['kept', 'other'], open: 3 });

  await first.stop();
  await watch(second);
  expect(await stateOf(second)).toEqual({ scheduled: ['kept'], open: 1 });
  expect(await second.page('/')).not.toContain('another config');
});

test('a task is retired when the last replica drops it, or has been silent for too long', async () => {
  const { daemon: first, project, databaseUrl } = await failingDaemon();
  const second = await daemonOn(project, { databaseUrl, now: first.clock.now() });
  project.write(configOf({ kept: task(), other: task() }));
  await first.reload();
  expect((await stateOf(first)).open).toBe(3);
  await second.reload();
  expect((await stateOf(first)).open).toBe(2);

  project.write(configOf({ kept: task() }));
  await first.reload();
  await first.sql(
    `update settings set value = value || '{"until": "2000-01-01"}' where value -> 'tasks' ? 'other' returning key`,
  );
  await watch(first);
  expect(await stateOf(first)).toEqual({ scheduled: ['kept'], open: 1 });
});

test('a run of a task that one replica has not loaded yet waits for one that has', async () => {
  const { daemon: behind, project, databaseUrl } = await failingDaemon();
  project.write(configOf({ kept: task(), other: task(), added: task() }));
  const ahead = await daemonOn(project, { databaseUrl, now: behind.clock.now() });
  const id = await ahead.app.get(RunQueue).enqueue('added', 'manual');
  const state = async () => (await ahead.sql('select state from runs where id = $1', [id]))[0].state;
  await behind.settle();
  expect(await state()).toBe('queued');
  await ahead.settle();
  expect(await state()).toBe('done');
});
