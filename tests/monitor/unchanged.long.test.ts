import { RunQueue } from '../../src/monitor/runs/run-queue.js';
import { daemonOn } from '../helpers/daemon.js';
import { projectOn } from '../helpers/files.js';
import { Project } from '../helpers/project.js';
import { scenario } from '../helpers/scenario.js';
import { counts, mark, watchedFile } from '../helpers/unchanged.js';

const FIRST = 'id,a,b\nqz1,x,1\nqz2,y,2\nqz3,z,3\n';
const EDITED = 'id,a,b\nqz1,x,1\nqz2,y,9\nqz4,w,4\n';
const DIFFERENT = counts(1, 1, 1, 1);
const RULE = { kind: 'unchanged' };

test('rows fail until they are put back or marked as expected, and a mark can be undone', async () => {
  const { daemon, runOn } = await watchedFile();
  expect(await runOn(FIRST)).toMatchObject({ status: 'skip', counts: counts(0, 0, 3, 0) });
  expect(await runOn(EDITED)).toMatchObject({
    status: 'fail',
    counts: DIFFERENT,
    columns: ['b'],
    violations: { new: 2 },
  });
  expect(await daemon.page('/tasks/t/rules/r')).toContain('Mark as expected');
  await mark(daemon);
  // The marked run's rows count, and not those of the next.
  expect(await runOn(EDITED.replace('w', 'v'))).toMatchObject({ status: 'fail', counts: counts(2, 1, 0, 0) });
  await mark(daemon, { back: 1, expected: false });
  expect((await runOn(EDITED)).counts).toEqual(DIFFERENT);
  expect(await runOn(FIRST)).toMatchObject({ status: 'pass', violations: { fixed: 2 } });
  expect(await runOn('id,a,b\n')).toMatchObject({ status: 'fail', counts: counts(0, 0, 0, 3) });
  expect(await runOn('')).toMatchObject({ status: 'fail', counts: counts(0, 0, 0, 3) });
});

test('an accepted change stays out of the baseline, while new rows join it', async () => {
  const { daemon, runOn } = await watchedFile();
  await runOn(FIRST);
  await runOn(EDITED);
  await daemon.post('/api/violations/accept', { all: true, reason: 'Known', until: '2030-01-01' });
  expect(await runOn(EDITED)).toMatchObject({ status: 'pass', failed: 2, accepted: 2 });
  await daemon.post('/api/violations/withdraw', { all: true, task: 't' });
  expect(await runOn(EDITED)).toMatchObject({ status: 'fail', counts: counts(2, 1, 0, 1) });
});

test('a new column is watched from then on, its place does not count, and a lost one fails', async () => {
  const { runOn } = await watchedFile();
  await runOn('id,a\n1,x\n');
  expect((await runOn('c,A,id\nk,x,1\n')).status).toBe('pass');
  expect((await runOn('id,a,c\n1,x,l\n')).columns).toEqual(['c']);
  expect((await runOn('id,c\n1,k\n')).message).toBe(
    '1 of 1 row differs from the last good run: 1 changed (in the lost column a)',
  );
});

test('renames and new limits keep the baseline; another key or other fields start afresh, until that is undone', async () => {
  const { runOn, edit, stored } = await watchedFile();
  await runOn(FIRST);
  for (const change of [{ key: 'a' }, { rules: { r: { ...RULE, fields: ['b'] } } }]) {
    await edit(change);
    expect([(await runOn(EDITED)).status, (await runOn(EDITED)).status]).toEqual(['skip', 'pass']);
    await edit({});
    expect((await runOn(EDITED)).counts).toEqual(DIFFERENT);
  }
  await edit({ name: 'u', was: 't', rules: { s: { ...RULE, was: 'r', warnAbove: 0 } } });
  expect(await runOn(EDITED, 'u')).toMatchObject({ rule: 's', status: 'warn', counts: DIFFERENT });
  expect(await stored()).toEqual({ baselines: 5, chunks: 4 });
  await edit({ name: 'u', key: [] });
  expect((await runOn(EDITED, 'u')).message).toContain('Give the task a "key"');
});

test('superseded baselines go, and a result whose rows have gone cannot be marked', async () => {
  const { daemon, runOn, edit, stored } = await watchedFile();
  await runOn(FIRST);
  for (let run = 0; run < 11; run++) await runOn(EDITED);
  expect((await stored()).baselines).toBe(11);
  expect(await (await mark(daemon, { back: 10 })).json()).toMatchObject({
    error: expect.stringContaining('no longer kept'),
  });
  await runOn(FIRST);
  expect(await stored()).toEqual({ baselines: 1, chunks: 1 });
  await edit({ rules: {} });
  for (const [time, left] of [
    ['2h', 1],
    ['1000d', 0],
  ]) {
    await daemon.pass(time);
    await daemon.maintain();
    expect(await stored()).toEqual({ baselines: left, chunks: left });
  }
});

test('the rows of a run that was never recorded do not count, and are removed', async () => {
  const { project, daemon, runOn, stored } = await watchedFile();
  await runOn(FIRST);
  await daemon.sql("alter table runs add constraint lost check (state <> 'done') not valid");
  project.write({ 't.csv': `${FIRST}other,w,4\n` });
  await daemon.app.get(RunQueue).enqueue('t', 'manual');
  await daemon.settle();
  expect((await stored()).chunks).toBe(2);
  await daemon.sql('alter table runs drop constraint lost');
  project.write({ 't.csv': FIRST });
  await daemon.pass('1m');
  expect(await daemon.sql('select status from results order by id')).toEqual([{ status: 'skip' }, { status: 'pass' }]);
  expect(await stored()).toEqual({ baselines: 1, chunks: 1 });
});

test('`check` and "Try it" read the baseline and record nothing, and a backup holds it', async () => {
  const { project, daemon, runOn } = await watchedFile();
  const checked = async (one, ...more) =>
    JSON.parse((await one.cli(['check', '--json', ...more])).stdout).runs[0].results[0];
  await runOn(FIRST);
  project.write({ 't.csv': EDITED });
  const body = { source: 'data', table: 't.csv', key: 'id', rules: [{ name: 'r', ...RULE }] };
  await daemon.put('/api/definitions/tasks/copy', { body });
  project.write({ 't.csv': FIRST });
  await daemon.run('copy');
  project.write({ 't.csv': EDITED });
  const before = await daemon.sql('select id from baselines union all select run_id from results');
  expect((await daemon.post('/api/definitions/tasks/copy/try', { body })).results[0].counts).toEqual(DIFFERENT);
  expect((await checked(project, 't')).counts).toEqual(DIFFERENT);
  expect(await daemon.sql('select id from baselines union all select run_id from results')).toEqual(before);
  expect((await project.cli(['backup', 'b.gz'])).status).toBe(0);
  await daemon.stop();

  const restored = new Project({ 't.csv': EDITED, 'assay.yaml': project.read('assay.yaml') }).withStore();
  expect((await restored.cli(['restore', project.path('b.gz')])).status).toBe(0);
  expect((await checked(restored, 't')).counts).toEqual(DIFFERENT);
  expect((await checked(restored, 't', '--no-store')).status).toBe('skip');
});

test('no value is stored, and a key that becomes sensitive is masked without losing the baseline', async () => {
  const { daemon, runOn } = await watchedFile();
  const inChunks = async () =>
    (await daemon.sql('select data from baseline_chunks')).map(({ data }) => String(data)).join();
  const secret = (text) => text.replace(/,x,/, ',salary,');
  await runOn(secret(FIRST));
  await runOn(secret(EDITED));
  expect(await inChunks()).toContain('qz3');
  expect((await inChunks()) + (await daemon.everything())).not.toContain('salary');

  for (const sensitive of [true, false]) {
    await daemon.put('/api/definitions/fields/id', { body: { sensitive }, basedOn: sensitive ? 0 : 1 });
    if (sensitive) expect(await inChunks()).not.toMatch(/qz\d/);
    const result = await runOn(secret(EDITED));
    expect(result.counts).toEqual(DIFFERENT);
    if (!sensitive) continue;
    expect(result.violations).toEqual({ new: 0, open: 2, fixed: 0 });
    expect((await inChunks()) + (await daemon.everything())).not.toMatch(/qz\d/);
  }
  expect((await runOn(secret(FIRST))).counts).toEqual(counts(3, 0, 0, 0));
});

test('a task with a window compares its whole table', async () => {
  const { daemon, runOn } = await watchedFile({}, { task: { window: 'day' } });
  const rows = 'id,day,n\n1,2026-01-01,5\n2,2027-03-09,6\n';
  await runOn(rows);
  await daemon.pass('1d');
  expect((await runOn(rows.replace(',5', ',7'))).counts).toEqual(counts(1, 1, 0, 0));
  await mark(daemon);
  expect((await runOn(rows.replace(',5', ',7'))).status).toBe('pass');
});

test('each dated file is compared with the one before, and no earlier one again', async () => {
  const { project, daemon } = await watchedFile({}, { task: { table: 't_{date}.csv' } });
  const found = [];
  for (const [index, rows] of [FIRST, EDITED, FIRST].entries()) {
    project.write({ [`t_2027-03-1${index}.csv`]: rows });
    await daemon.run('t');
    await daemon.pass('1d');
  }
  for (const { status } of await daemon.sql('select status from results order by id')) found.push(status);
  expect(found).toEqual(['skip', 'fail', 'pass']);
});

test('mails name changed and deleted keys', async () => {
  const { mail, runOn } = await scenario(() => ({ task: { key: 'id', rules: { r: RULE } } }));
  await runOn(FIRST);
  await runOn(EDITED);
  for (const key of ['qz2', 'qz3']) expect(JSON.stringify(mail.mails)).toContain(key);
});

test('data rows are known by a masked key', async () => {
  const actions = { bad: { type: 'file', path: 'bad.csv', records: 'failing', columns: { b: 'b' } } };
  const { project, runOn } = await watchedFile(
    {},
    { task: { events: ['bad'] }, root: { actions, fields: { id: { sensitive: true } } } },
  );
  await runOn(FIRST);
  await runOn(EDITED);
  expect(project.lines('bad.csv')).toEqual(['b', '9']);
});

test('a table past the limit is refused before it is read', async () => {
  const wide = Array.from({ length: 40 }, (_, index) => `i as c${index}`).join();
  const task = { query: `select i as id, ${wide} from range(6000000) t (i)`, key: 'id', rules: { r: RULE } };
  const daemon = await daemonOn(projectOn({}, task));
  expect((await daemon.run('t')).results[0]!.message).toContain(
    'more than 5,000,000 rows, which is the limit for 40 fields',
  );
});

describe('in a task with a window', () => {
  const rows = (...values) => `id,day,x\n${values.map((x, index) => `${index},2027-03-09,${x}\n`).join('')}`;

  test('a mark accepts the changes of its own run, and no later one', async () => {
    const { daemon, runOn } = await watchedFile({}, { task: { window: 'day' } });
    await runOn(rows(1, 1));
    await runOn(rows(2, 1));
    await mark(daemon);
    expect(await runOn(rows(999, 1))).toMatchObject({ status: 'fail', failed: 1 });
    await runOn(rows(999, 5));
    await mark(daemon, { back: 1 });
    expect(await runOn(rows(999, 5))).toMatchObject({ status: 'fail', failed: 1 });
  });
});

test.each([[{}], [{ fields: ['a', 'b'] }]])(
  'giving one field a type forgives no change in another: %j',
  async (rule) => {
    const { daemon, project, runOn } = await watchedFile(rule);
    await runOn('id,a,b\n1,x,1.50\n2,x,2.0\n');
    const changed = 'id,a,b\n1,y,1.50\n2,x,2.0\n';
    await runOn(changed);
    project.write({ 'assay.yaml': `${project.read('assay.yaml')}\nfields: { b: { type: number } }\n` });
    await daemon.reload();
    expect(await runOn(changed)).toMatchObject({ failed: 1, columns: ['a'] });
    await runOn('id,a,b\n1,x,1.50\n2,x,2.0\n');
    expect(await runOn('id,a,b\n1,x,1.5\n2,x,3\n')).toMatchObject({ failed: 1, columns: ['b'] });
  },
);

test('a result of filled history, whose rows were never kept, cannot be marked', async () => {
  const { daemon, project, runOn } = await watchedFile({}, { task: { window: 'day' } });
  await runOn('id,day,x\n1,2027-03-09,1\n');
  project.write({ 't.csv': 'id,day,x\n1,2027-03-09,2\n' });
  await daemon.run('t', { from: '2027-03-09', to: '2027-03-09' });
  expect((await mark(daemon)).status).toBe(400);
});
