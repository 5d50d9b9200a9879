import { daemonOn } from '../helpers/daemon.js';
import { MailServer } from '../helpers/mail-server.js';
import { chartOf, FILES, named, Project, verdicts } from '../helpers/project.js';

const GOOD = 'id,n,note\n1,5,hush-hush\n2,6,x\n';
const BAD = 'id,n,note\n1,5,hush-hush\n2,-6,x\n';
const POSITIVE = { positive: { kind: 'range', field: 'n', min: 0 } };

async function setUp(rules = POSITIVE, task = {}) {
  const mail = await MailServer.start();
  const configOf = (ownRules, more = {}, name = 'a') => ({
    smtp: mail.smtp,
    sources: FILES,
    actions: { mail: { type: 'email', to: 'team@example.com' } },
    tasks: {
      [name]: {
        source: 'data',
        table: 'a.csv',
        key: 'id',
        rules: named(ownRules),
        events: [{ do: 'mail' }],
        ...task,
        ...more,
      },
    },
  });
  const project = new Project({ 'a.csv': GOOD, 'assay.yaml': configOf(rules) });
  return { mail, project, configOf, daemon: await daemonOn(project) };
}

test('a schedule gives a result for every run, one mail for a failure and one for the recovery', async () => {
  const { mail, project, daemon } = await setUp(POSITIVE, { schedule: '0 2 * * *', timezone: 'Europe/Prague' });
  for (const data of [GOOD, BAD, BAD, BAD, GOOD, GOOD]) {
    project.write({ 'a.csv': data });
    await daemon.pass('1d');
  }
  expect(mail.subjects).toEqual([
    '[Assay] a: 1 of 2 rows has n below 0 (positive failed)',
    '[Assay] a: positive resolved',
  ]);
  expect(mail.mails[0].text).toMatch(/1 of 2 rows has n below 0[^]*id 2[^]*\/incidents\/1/);
  expect((await daemon.sql('select slot from runs order by seq limit 1'))[0].slot.toISOString()).toBe(
    '2027-03-11T01:00:00.000Z',
  );
  expect(chartOf(await daemon.page('/tasks/a/rules/positive')).series[0].points.map(({ y }) => y)).toEqual([
    0, 1, 1, 1, 0, 0,
  ]);
  expect((await daemon.everything()) + JSON.stringify(mail.mails)).not.toContain('hush-hush');
});

test('two rules of one kind that fail together are both named in one mail', async () => {
  const { mail, daemon } = await setUp({
    low: { kind: 'range', field: 'n', min: 6 },
    high: { kind: 'range', field: 'n', max: 5 },
  });
  await daemon.run('a');
  expect(mail.subjects).toEqual(['[Assay] a: 1 of 2 rows has n below 6 (low, high failed)']);
});

test('a dropped column and an empty table are told, and are no recovery', async () => {
  const { mail, project, daemon } = await setUp();
  const statuses = [];
  for (const data of [BAD, 'id,m\n1,1\n', 'id,n\n', GOOD]) {
    project.write({ 'a.csv': data });
    statuses.push((await daemon.run('a')).status);
  }
  expect(statuses).toEqual(['fail', 'error', 'fail', 'pass']);
  expect(mail.subjects.map((subject) => subject.slice(11))).toEqual([
    '1 of 2 rows has n below 0 (positive failed)',
    'There is no column "n"',
    'a.csv has no rows',
    'positive, has_rows resolved',
  ]);
  expect(mail.mails[1].text).toContain('There is no column "n". The nearest are: m');
});

test('an alert outlives a mail outage and a restart, and the dashboard names the cause meanwhile', async () => {
  const { mail, project, daemon } = await setUp();
  await mail.down();
  project.write({ 'a.csv': BAD });
  await daemon.run('a');
  expect(await daemon.page('/')).toMatch(
    /1 delivery waiting[^]*Cannot reach the mail server at 127.0.0.1:\d+.*smtp.url/,
  );
  await daemon.stop();

  await mail.up();
  const restarted = await daemonOn(project);
  await restarted.pass('1m');
  await restarted.pass('1h');
  expect(mail.subjects).toEqual(['[Assay] a: 1 of 2 rows has n below 0 (positive failed)']);
});

test('every edit is a version, and each result names the one that it ran', async () => {
  const { project, configOf, daemon } = await setUp();
  await daemon.run('a');
  await daemon.reload();
  project.write({ 'assay.yaml': configOf({ positive: { ...POSITIVE.positive, min: 6 } }) });
  await daemon.reload();
  expect(verdicts(await daemon.run('a'))).toEqual({ positive: 'fail 1/2' });
  expect(await daemon.sql('select version from results order by id')).toEqual([{ version: 1 }, { version: 2 }]);
  expect(await daemon.sql('select name, version, author from definition_versions order by id')).toEqual(
    [1, 2].map((version) => ({ name: 'a', version, author: project.configPath })),
  );
});

test('a renamed task and rule keep their history and their open incident', async () => {
  const { mail, project, configOf, daemon } = await setUp();
  project.write({ 'a.csv': BAD });
  await daemon.run('a');
  project.write({ 'assay.yaml': configOf({ sane: { ...POSITIVE.positive, was: 'positive' } }, { was: 'a' }, 'b') });
  await daemon.reload();
  await daemon.reload();
  await daemon.run('b');
  expect(chartOf(await daemon.page('/tasks/b/rules/sane')).series[0].points).toHaveLength(2);
  expect(mail.mails).toHaveLength(1);
});

test('a pass that has gone stale is not shown as one', async () => {
  const { daemon } = await setUp(POSITIVE, { schedule: '0 2 * * *' });
  await daemon.start();
  expect(await daemon.page('/')).toContain('a has not run yet.');
  await daemon.post('/api/tasks/a/run');
  expect(await daemon.page('/')).toContain('a passes.');
  await daemon.sql('update tasks set next_slot = null');
  daemon.clock.time = new Date('2027-03-11T03:00:00Z');
  for (const path of ['/', '/tasks/a', '/tasks/a/rules/positive'])
    expect(await daemon.page(path)).toContain('Stale</span>');
});

test('a halved table and a lost column do not become the new normal', async () => {
  const { project, daemon } = await setUp({
    count: { kind: 'change', metric: 'row_count', maxDecrease: '20%' },
    weekly: { kind: 'change', metric: 'row_count', maxDecrease: '20%', since: '3d' },
    shape: { kind: 'schema' },
  });
  const seen = [];
  for (const data of [GOOD, GOOD, 'id\n1\n', 'id\n1\n', GOOD]) {
    project.write({ 'a.csv': data });
    seen.push((await daemon.run('a')).results.map(({ status }) => status).join(' '));
    await daemon.pass('1d');
  }
  expect(seen).toEqual(['skip skip skip', 'pass skip pass', 'fail skip fail', 'fail fail fail', 'pass pass pass']);
});
