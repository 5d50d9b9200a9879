import { rmSync } from 'node:fs';
import { parse } from 'yaml';
import { daemonOn } from '../helpers/daemon.js';
import { byRule, clientOf, Project, verdicts } from '../helpers/project.js';

const SOURCES = 'sources: { shop: { type: files, path: . } }\n';
const FILES = {
  'assay.yaml': `${SOURCES}rules: { from_file: { kind: required, field: id } }`,
  'orders.csv': 'id,total\n1,10\n2,20\n3,300\n',
};
const small = (max) => ({ kind: 'range', field: 'total', max });

async function withTask() {
  const project = new Project(FILES);
  const daemon = await daemonOn(project);
  const save = (path, body, more = {}, token?) =>
    clientOf(daemon.url, token).send('PUT', `/api/definitions/${path}`, { body, ...more });
  expect((await save('rules/small', small(100))).status).toBe(200);
  expect(
    (
      await save('tasks/orders', {
        source: 'shop',
        table: 'orders.csv',
        key: ['id'],
        rules: ['small', 'from_file'],
      })
    ).status,
  ).toBe(200);
  return { project, daemon, save };
}

test('a saved rule runs at once, a stale save is refused, and a revert brings the old limit back', async () => {
  const { daemon, save } = await withTask();
  expect((await daemon.run('orders')).status).toBe('fail');
  expect((await save('rules/small', small(500), { basedOn: 1 })).status).toBe(200);
  expect((await save('rules/small', small(5), { basedOn: 1 })).status).toBe(409);
  expect((await daemon.run('orders')).status).toBe('pass');

  const { items } = await daemon.get('/api/changes?section=rules&name=small');
  expect(items.map(({ version, before }) => [version, before?.max])).toEqual([
    [2, 100],
    [1, undefined],
  ]);
  await daemon.post(`/api/changes/${items[1].id}/revert`);
  expect((await daemon.run('orders')).status).toBe('fail');
});

test('wrong, file-owned and used definitions are guarded, and a rename keeps the history', async () => {
  const { daemon, save } = await withTask();
  await daemon.run('orders');
  expect(await (await save('rules/odd', { kind: 'range', field: 'total', mxa: 1 })).text()).toContain('mxa');
  expect(await (await save('rules/from_file', small(1), { basedOn: 1 })).text()).toContain('assay.yaml');
  expect(await (await daemon.send('DELETE', '/api/definitions/rules/small?basedOn=1&confirmed=true')).text()).toContain(
    'the task \\"orders',
  );

  expect((await save('rules/modest', small(100), { was: 'small', basedOn: 1 })).status).toBe(200);
  await daemon.run('orders');
  expect((await daemon.get('/api/tasks/orders/rules/modest/results')).items).toHaveLength(2);
  expect(await daemon.sql('select id from incidents')).toHaveLength(1);
});

test('a trial stores nothing, and replays the history under the new limit', async () => {
  const { daemon } = await withTask();
  await daemon.run('orders');
  const trial = await daemon.post('/api/definitions/rules/small/try', {
    body: { ...small(100), failAbove: '50%' },
    was: 'small',
    on: 'orders',
  });
  expect(trial.results).toMatchObject([{ rule: 'small', status: 'pass', failed: 1 }]);
  expect(trial.replays[0].results).toMatchObject([{ status: 'fail', would: 'pass' }]);
  expect(await daemon.sql('select id from runs')).toHaveLength(1);
});

test('only an admin writes SQL, and nobody reads the environment through a definition', async () => {
  const { daemon, save } = await withTask();
  const { token } = await daemon.post('/api/tokens', { name: 'stewards', role: 'steward' });
  expect((await save('rules/plain', small(1), {}, token)).status).toBe(200);
  for (const [path, body] of [
    ['rules/a', { kind: 'expression', expect: 'total > 0' }],
    ['rules/b', { ...small(1), where: 'total > 0' }],
    ['tasks/c', { source: 'shop', query: 'select 1' }],
    ['tasks/d', { source: 'shop', table: 'orders.csv', rules: [{ kind: 'expression', name: 'e', expect: '1 = 1' }] }],
    ['metrics/f', { sql: 'sum(total)' }],
  ])
    expect([path, (await save(path, body, {}, token)).status]).toEqual([path, 403]);
  await save('rules/g', { ...small(1), field: '${PATH}' }, { addTo: 'orders' });
  expect(byRule(await daemon.run('orders')).g.message).toContain('There is no column "${PATH}"');
});

test('the export loads to the same checks, and `run` knows tasks from the dashboard', async () => {
  const { project, daemon } = await withTask();
  const before = verdicts(await daemon.run('orders'));
  await daemon.stop();
  const exported = (await project.cli(['export'])).stdout;
  expect(Object.keys(parse(exported).rules).sort()).toEqual(['from_file', 'small']);
  expect((await project.cli(['run', 'orders'])).stdout).toContain('small');

  const copy = new Project({ ...FILES, 'assay.yaml': SOURCES + exported });
  expect(verdicts(JSON.parse((await copy.cli(['check', '--json'])).stdout).runs[0])).toEqual(before);
});

test('a dashboard task whose source leaves the files is set aside, loudly', async () => {
  const { project, daemon } = await withTask();
  project.write({ 'assay.yaml': FILES['assay.yaml'].replace('shop', 'store') });
  await daemon.reload();
  expect(await daemon.page('/')).toContain('no longer fit the config files');
});

test('a template that has gone for a moment costs no task of the dashboard', async () => {
  const actions = { mail: { type: 'email', to: 'a@example.com', template: { text: 'mail.txt' } } };
  const config = {
    ...{ smtp: { url: 'smtp://127.0.0.1:1', from: 'assay@example.com' }, actions },
    ...{ sources: { data: { type: 'files', path: '.' } }, tasks: { all: { source: 'data', tables: ['*.csv'] } } },
  };
  const project = new Project({ 'a.csv': 'id\n1\n', 'b.csv': 'id\n1\n', 'mail.txt': 'Hello', 'assay.yaml': config });
  const daemon = await daemonOn(project);
  await daemon.put('/api/definitions/tasks/mine', { body: { source: 'data', table: 'a.csv' }, basedOn: 0 });
  rmSync(project.path('mail.txt'));
  await expect(daemon.post('/api/tasks/all.b.csv/dismiss')).rejects.toThrow('mail.txt');
  expect((await daemon.get('/api/tasks?task=mine')).items).toHaveLength(1);
});

test('a task of the dashboard cannot take the history of a paused task of the files', async () => {
  const task = { source: 'data', table: 'a.csv' };
  const config = { sources: { data: { type: 'files', path: '.' } }, tasks: { paused: { ...task, enabled: false } } };
  const daemon = await daemonOn(new Project({ 'a.csv': 'id\n1\n', 'assay.yaml': config }));
  const answer = await daemon.send('PUT', '/api/definitions/tasks/mine', {
    body: { ...task, was: 'paused' },
    basedOn: 0,
  });
  expect([answer.status, await answer.text()]).toEqual([400, expect.stringContaining('whose history stays its own')]);
});
