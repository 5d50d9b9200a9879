import { existsSync } from 'node:fs';
import { Store } from '../../src/store/store.js';
import { daemonOn } from '../helpers/daemon.js';
import { byRule, FILES, named, Project, verdicts } from '../helpers/project.js';
import { Release, RELEASES } from '../helpers/released.js';

const rows = (count) =>
  `email,n\n${Array.from({ length: count }, (_, id) => `${id}@example.com,${id - 1}\n`).join('')}`;
const RULES = {
  volume: { kind: 'change', metric: 'row_count', maxDecrease: '20%' },
  columns: { kind: 'schema' },
  positive: { kind: 'range', field: 'n', min: 0 },
};
const configWith = (tasks = { a: { rules: named(RULES) } }) => ({
  sources: FILES,
  fields: { email: { sensitive: true } },
  defaults: { source: 'data', table: 'a.csv', key: 'email' },
  tasks,
});
const checked = async (project, ...args) => {
  const { status, stdout, stderr } = await project.cli(['check', '--json', ...args]);
  return { status, stderr, runs: stdout && JSON.parse(stdout).runs };
};

// Each start issues another link to set the admin's password.
const contentOf = async (daemon) => (await daemon.everything()).replace(/\[\{"hash".*?\]/, '');

/** A store with one run, one accepted row, and a task made in the dashboard. */
async function used() {
  const project = new Project({ 'a.csv': rows(100), 'assay.yaml': configWith() });
  const daemon = await daemonOn(project, { now: new Date(Date.now() - 60_000) });
  await daemon.run('a');
  await daemon.post('/api/violations/accept', { all: true, reason: 'Known', until: '2099-01-01' });
  const rules = [{ name: 'twins', kind: 'duplicates', match: ['email'] }];
  await daemon.put('/api/definitions/tasks/made', {
    body: { rules, consolidate: { rule: 'twins', to: 'best.csv', sensitive: 'mask' } },
  });
  return { project, daemon };
}

test.each(['while the daemon runs', 'after it has stopped'])(
  'check reads the store %s, and writes nothing',
  async (when) => {
    const { project, daemon } = await used();
    const before = await contentOf(daemon);
    if (when.includes('stopped')) await daemon.stop();

    const whole = await checked(project);
    expect([whole.status, whole.runs.map(({ task }) => task).sort()]).toEqual([0, ['a', 'made']]);
    expect(byRule(whole.runs.find(({ task }) => task === 'a')).positive).toMatchObject({
      status: 'pass',
      failed: 1,
      accepted: 1,
    });

    project.write({ 'a.csv': 'email,n,m\n0@example.com,-1,0\n' });
    const [one, other] = await Promise.all([checked(project, 'a'), checked(project, 'a')]);
    expect([one.status, verdicts(one.runs[0])]).toEqual([
      1,
      { volume: 'fail 1', columns: 'fail 3', positive: 'pass 1/1' },
    ]);
    expect(other).toEqual(one);
    expect(verdicts((await checked(project, 'a', '--no-store')).runs[0])).toEqual({
      volume: 'skip',
      columns: 'skip',
      positive: 'fail 1/1',
    });
    expect(await contentOf(when.includes('stopped') ? await daemonOn(project) : daemon)).toBe(before);
  },
);

test("validate, suggest and consolidate see the dashboard's tasks, and say what of them no longer fits", async () => {
  const { project, daemon } = await used();
  expect((await project.cli(['validate'])).stdout).toContain('task made: 1 rule');
  expect((await project.cli(['suggest', 'made'])).stdout).toContain('made_suggested');
  expect((await project.cli(['consolidate', 'made'])).stdout).toContain('Wrote');
  await daemon.stop();
  project.write({ 'assay.yaml': { sources: FILES } });
  expect(await project.cli(['validate'])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('dashboard: tasks.made'),
  });
});

test('a rename that the store has not seen keeps its history, and an edit of the measure does not', async () => {
  const { project } = await used();
  const rules = { size: { ...RULES.volume, was: 'volume' }, positive: RULES.positive };
  project.write({ 'a.csv': rows(1), 'assay.yaml': configWith({ b: { was: 'a', rules: named(rules) } }) });
  expect(verdicts((await checked(project, 'b')).runs[0])).toMatchObject({ size: 'fail 1', positive: 'pass 1/1' });
  project.write({ 'assay.yaml': configWith({ a: { where: '{n} < 5', rules: named(RULES) } }) });
  expect(verdicts((await checked(project, 'a')).runs[0])).toMatchObject({ volume: 'skip', columns: 'pass 2' });
});

test('without a store it makes none, and says what it could not judge; one that cannot be reached is an error', async () => {
  const project = new Project({ 'a.csv': rows(3).replace('-1', '1'), 'assay.yaml': configWith() });
  expect(await project.cli(['check'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('"assay run" keeps them'),
  });
  expect(existsSync(project.path('.assay'))).toBe(false);
  expect(await project.cli(['check', '--data-dir', 'mistyped'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('There is no store in'),
  });
  const lost = await project.cli(['check'], { ASSAY_DATABASE_URL: 'postgres://nobody@127.0.0.1:1/none' });
  expect(lost).toMatchObject({ status: 2, stderr: expect.stringContaining('--no-store') });
});

test('a store of an earlier release is read as it is, and left so', async () => {
  const release = new Release(RELEASES[0], 'embedded');
  release.unpackEmbeddedStore();
  const { project } = release;
  const { runs } = await checked(project, 'orders');
  expect(byRule(runs[0]).positive).toMatchObject({ accepted: 1 });
  const store = await Store.connect({ dataDir: project.path('.assay') });
  expect(await store.db.query('select name from migrations').finally(() => store.close())).toEqual([
    { name: '0001-initial.sql' },
  ]);
});
