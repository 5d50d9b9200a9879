import { NEXT_RUN } from '../../src/monitor/runs/run.repository.js';
import { Scheduler } from '../../src/monitor/runs/scheduler.js';
import { Worker } from '../../src/monitor/worker/worker.js';
import { daemonOn } from '../helpers/daemon.js';
import { until } from '../helpers/project.js';
import { BAD, GOOD, POSITIVE, scenario } from '../helpers/scenario.js';

const HOURLY = () => ({ task: { schedule: '0 * * * *' } });
const runsOf = async (daemon) =>
  (await daemon.sql('select slot, state, status from runs order by slot')).map(
    ({ slot, state, status }) => `${slot.getUTCHours()} ${status ?? state}`,
  );

test('after downtime the latest slot runs and the others are recorded as missed', async () => {
  const { project, daemon } = await scenario(HOURLY);
  await daemon.stop();
  const restarted = await daemonOn(project, { now: new Date('2027-03-10T09:30Z') });
  await restarted.settle();
  await restarted.settle();
  expect(await runsOf(restarted)).toEqual(['6 missed', '7 missed', '8 missed', '9 pass']);
  expect((await restarted.page('/system?state=missed')).match(/Missed<\/span/g)).toHaveLength(3);
});

test('a slot that comes while the last run is unfinished is skipped, and recorded', async () => {
  const { daemon } = await scenario(HOURLY);
  daemon.clock.time = new Date('2027-03-10T06:00Z');
  await daemon.app.get(Scheduler).queueDue();
  await daemon.pass('1h');
  expect(await runsOf(daemon)).toEqual(['6 pass', '7 skipped']);
});

test('a lost connection is tried again before it becomes an error', async () => {
  const { hook, daemon, told } = await scenario(({ hook }) => ({
    sources: { data: { type: 'postgres', url: hook.url.replace('http:', 'postgres:') } },
    ...HOURLY(),
  }));
  hook.answer = 500;
  for (const wait of ['1h', '2s']) {
    await daemon.pass(wait);
    expect([await runsOf(daemon), told()]).toEqual([['6 queued'], []]);
  }
  await daemon.pass('8s');
  expect([await runsOf(daemon), told()]).toEqual([['6 error'], [expect.stringMatching(/^Cannot reach source "data"/)]]);
});

test('a run that is cut off again and again ends as an error', async () => {
  const { daemon, told } = await scenario(HOURLY);
  daemon.clock.time = new Date('2027-03-10T06:00Z');
  await daemon.app.get(Scheduler).queueDue();
  await daemon.sql("update runs set state = 'running', attempts = 10");
  await daemon.settle();
  expect([await runsOf(daemon), told()]).toEqual([['6 error'], ['The run was cut off 10 times']]);
});

test('a changed config is loaded; a bad or emptied one is not, and a removed rule retires its incident', async () => {
  const { project, daemon, configWith, runOn, told } = await scenario();
  const save = async (config) => {
    project.write({ 'assay.yaml': config });
    await daemon.maintain();
    await daemon.maintain();
    return daemon.page('/');
  };
  await runOn(BAD);
  expect(await save(configWith({ task: { shedule: 'x' } }))).toMatch(
    /config was rejected[^]*Did you mean &quot;schedule/,
  );
  expect(await save('')).toContain('The config is empty');
  expect((await runOn(BAD)).status).toBe('fail');

  expect(await save(configWith({ task: { rules: { other: { kind: 'required', field: 'id' } } } }))).not.toContain(
    'rejected',
  );
  expect((await runOn(BAD)).status).toBe('pass');
  expect(await daemon.sql('select closure from incidents')).toEqual([{ closure: 'retired' }]);
  expect(await daemon.page('/tasks/a/rules/positive')).toMatch(/no longer in use[^]*1 of 2 rows/);
  expect(told()).toEqual(['positive failed']);
});

test('a silence holds events back until it ends, and an acknowledgement stops reminders', async () => {
  const { daemon, runOn, told } = await scenario(() => ({ task: { remindAfter: '1d' } }));
  expect((await daemon.send('POST', '/incidents/silences', { task: 'a', for: '4h' })).status).toBe(400);
  await daemon.send('POST', '/incidents/silences', { task: 'a', for: '4h', reason: 'Migration' });
  const runAfter = async (wait) => (await daemon.pass(wait), runOn(BAD));
  await runAfter('1h');
  expect(told()).toEqual([]);
  await runAfter('3h');
  await runAfter('1d');
  await daemon.send('POST', '/incidents/1/acknowledge');
  await daemon.send('POST', '/incidents/1/notes', { text: 'Asked the vendor' });
  await runAfter('2d');
  await runOn(GOOD);
  expect(told()).toEqual(['positive failed', 'positive still open', 'positive resolved']);
  expect(await daemon.page('/incidents/1')).toMatch(
    /mail: resolved[^]*Asked the vendor[^]*acknowledged[^]*mail: still open[^]*mail: failed [^]*Sent/,
  );
});

test('/healthz fails when the scheduler stalls, and the heartbeat and metrics tell of a working one', async () => {
  const { hook, daemon, runOn } = await scenario(({ hook }) => ({ heartbeat: `${hook.url}/beat` }));
  await runOn(BAD);
  await daemon.start();
  await until(() => hook.requests.length);
  expect((await fetch(`${daemon.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${daemon.url}/metrics`)).status).toBe(401);
  expect(await daemon.page('/metrics')).toMatch(
    /assay_rule_failed_rows\{task="a",rule="positive"\} 1[^]*assay_incidents_open\{status="fail"\} 1/,
  );

  await daemon.app.get(Worker).stop();
  daemon.clock.time = new Date(+daemon.clock.time + 120_000);
  expect((await fetch(`${daemon.url}/healthz`)).status).toBe(503);
  expect(await daemon.page('/')).toContain('The scheduler has stalled');
});

test('old results are thinned to the worst of each day, and the trend and the last good result stay', async () => {
  const { daemon, runOn } = await scenario(() => ({ retention: '2d', task: { rules: POSITIVE } }));
  for (const day of [[GOOD, BAD, GOOD], [GOOD, GOOD, BAD], [], [], [BAD, BAD]]) {
    await daemon.pass('1d');
    for (const data of day) await runOn(data);
  }
  await daemon.maintain();
  expect(
    (await daemon.sql('select at, status from results order by id')).map(
      ({ at, status }) => `${at.getUTCDate()} ${status}`,
    ),
  ).toEqual(['11 fail', '12 pass', '12 fail', '15 fail', '15 fail']);
  expect(
    await daemon.sql(
      'select (select count(*) from runs) as runs, (select count(*) from task_days) as days, (select count(*) from deliveries) as deliveries',
    ),
  ).toEqual([{ runs: 5, days: 3, deliveries: 0 }]);
});

test('finding the next run reads a long queue a few times, although the planner takes it for empty', async () => {
  const { daemon } = await scenario(HOURLY);
  const [{ id }] = await daemon.sql('select id from tasks');
  await daemon.sql(`insert into runs (id, task_id, cause, trigger, state, slot, due_at)
    select gen_random_uuid(), ${id}, 'queued ' || n, 'manual', 'queued', now(), '2000-01-01' from generate_series(1, 300) n`);
  const values = { $2: 'now()', $3: "'{}'", $4: 'null::uuid[]', $5: `array[${id}]` };
  const select = `select q.id from runs q ${NEXT_RUN.replace(/\$\d/g, (name) => values[name])}`;
  const [explained] = await daemon.sql(`explain (analyze, format json) ${select}`);
  const rowsRead = (node) =>
    node['Actual Loops'] * (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0)) +
    (node.Plans ?? []).reduce((sum, inner) => sum + rowsRead(inner), 0);
  const [[{ Plan }]] = Object.values<{ Plan: object }[]>(explained);
  expect(Plan).toMatchObject({ 'Actual Rows': 1 });
  expect(rowsRead(Plan)).toBeLessThan(10 * 300);
});
