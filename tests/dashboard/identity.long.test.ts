import { readFileSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { Store } from '../../src/store/store.js';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, Project } from '../helpers/project.js';

const limit = (max) => ({ kind: 'range', field: 'n', max });
const taskWith = (...rules) => ({ source: 'data', table: 'a.csv', rules });

async function manager() {
  const project = new Project({ 'assay.yaml': { sources: FILES }, 'a.csv': 'id,n\n1,10\n2,20\n' });
  const daemon = await daemonOn(project);
  const read = (path) => daemon.get(`/api/definitions/${path}`);
  const versionOf = (path) =>
    read(path).then(
      ({ version }) => version,
      () => 0,
    );
  return {
    project,
    daemon,
    read,
    save: async (path, body) => daemon.put(`/api/definitions/${path}`, { body, basedOn: await versionOf(path) }),
    async rename(path, name) {
      const [[section, was], { body, version }] = [path.split('/'), await read(path)];
      return daemon.put(`/api/definitions/${section}/${name}`, { body, was, basedOn: version });
    },
    remove: async (path) =>
      (await daemon.send('DELETE', `/api/definitions/${path}?basedOn=${await versionOf(path)}`)).json(),
    log: async (query = '') => (await daemon.get(`/api/changes?limit=500&${query}`)).items,
    names: async (section) => (await daemon.get(`/api/definitions/${section}`)).items.map(({ name }) => name),
    history: async (task, rule) =>
      (await daemon.get(`/api/tasks/${task}/rules/${rule}/results?limit=500`)).items
        .map(({ status }) => status)
        .reverse(),
  };
}

describe('a revert', () => {
  test('after a rename brings back the rule that is in use, with its history, and the log shows one rule', async () => {
    const { daemon, save, rename, log, names, history } = await manager();
    await save('rules/small', limit(5));
    await save('tasks/t', taskWith('small'));
    await daemon.run('t');
    await save('rules/small', limit(50));
    await rename('rules/small', 'modest');
    await daemon.run('t');
    const versions = await log('section=rules&name=modest');
    expect(versions.map(({ name, formerName, body }) => [name, formerName, body.max])).toEqual([
      ['modest', 'small', 50],
      ['small', null, 50],
      ['small', null, 5],
    ]);
    expect(await daemon.page('/definitions/changes')).toContain('renamed from small');

    await daemon.post(`/api/changes/${versions.at(-1).id}/revert`);
    await daemon.run('t');
    expect([await names('rules'), await history('t', 'small')]).toEqual([['small'], ['fail', 'pass', 'fail']]);
  });

  test('of a renamed task follows a rule that has been renamed since, and refuses one that has been deleted', async () => {
    const { daemon, save, rename, remove, log, read, history } = await manager();
    await save('rules/small', limit(5));
    await save('tasks/t', taskWith('small'));
    await daemon.run('t');
    await rename('tasks/t', 'u');
    await rename('rules/small', 'modest');
    await save('rules/small', limit(99));
    const { id } = (await log('section=tasks')).at(-1);
    await daemon.post(`/api/changes/${id}/revert`);
    await daemon.run('t');
    expect([(await read('tasks/t')).body.rules, await history('t', 'modest')]).toEqual([['modest'], ['fail', 'fail']]);

    await save('tasks/t', taskWith());
    await remove('rules/modest');
    await expect(daemon.post(`/api/changes/${id}/revert`)).rejects.toThrow(
      'uses the rule "modest", which has been deleted',
    );
  });

  test("from a log that is older than another person's save changes nothing", async () => {
    const { daemon, save, log, read } = await manager();
    for (const max of [1, 2, 3]) await save('rules/small', limit(max));
    expect(await daemon.page('/definitions/changes')).toContain('name="basedOn" value="3"');
    await expect(daemon.post(`/api/changes/${(await log()).at(-1).id}/revert`, { basedOn: 2 })).rejects.toThrow(
      /^409: .* has changed "small"/,
    );
    expect((await read('rules/small')).body.max).toBe(3);
  });
});

test("a rule keeps its own history under a deleted one's name, and through two renames while it is disabled", async () => {
  const { daemon, save, rename, remove, history } = await manager();
  await save('rules/a', limit(5));
  await save('rules/b', limit(50));
  await save('tasks/t', taskWith('a', 'b'));
  await daemon.run('t');
  await save('tasks/t', taskWith('b'));
  await remove('rules/a');
  await rename('rules/b', 'a');
  expect(await history('t', 'a')).toEqual(['pass']);

  await save('rules/a', { ...limit(50), enabled: false });
  await rename('rules/a', 'c');
  await rename('rules/c', 'd');
  await save('rules/d', limit(50));
  expect(await history('t', 'd')).toEqual(['pass']);
});

test('an exported rule that has moved to the main file, and is deleted there, stays deleted', async () => {
  const { project, daemon, save, names } = await manager();
  await save('rules/small', limit(5));
  const rules = { small: limit(5) };
  for (const main of [{ include: ['export.yaml'] }, { rules }, {}]) {
    project.write({ 'assay.yaml': { sources: FILES, ...main }, 'export.yaml': { rules } });
    await daemon.reload();
  }
  expect(await names('rules')).toEqual([]);
});

test('a change of many overrides what would be inherited, and leaves unsaid what is usual', async () => {
  const { project, daemon, save, read } = await manager();
  project.write({ 'assay.yaml': { sources: FILES, defaults: { enabled: false } } });
  await daemon.reload();
  await save('rules/mild', { ...limit(5), severity: 'warn' });
  await save('rules/heir', { use: 'mild' });
  await save('tasks/t', taskWith('heir'));
  await daemon.post('/api/definitions/tasks', { names: ['t'], edit: 'enable' });
  await daemon.post('/api/definitions/rules', { names: ['heir'], edit: 'fail' });
  expect((await daemon.run('t')).status).toBe('fail');
  await daemon.post('/api/definitions/rules', { names: ['mild'], edit: 'fail' });
  expect((await read('rules/mild')).body).toEqual(limit(5));
});

test('what an included export stood in for returns when that is taken out, but not an entry that is deleted from it', async () => {
  const { daemon, project, save, names, history } = await manager();
  const configure = (include, files = {}) => (
    project.write({ 'assay.yaml': { sources: FILES, include }, ...files }),
    daemon.reload()
  );
  await save('rules/small', limit(5));
  await save('rules/spare', limit(5));
  await save('tasks/t', taskWith('small'));
  await daemon.run('t');
  const { yaml } = await daemon.get('/api/export');
  await configure(['export.yaml'], { 'export.yaml': yaml });
  await configure(['export.yaml'], { 'export.yaml': { rules: { small: limit(5) }, tasks: { t: taskWith('small') } } });
  await configure([]);
  await daemon.run('t');
  expect([await names('rules'), await history('t', 'small')]).toEqual([['small'], ['fail', 'fail']]);
  expect((await daemon.get('/api/incidents?state=all')).items).toMatchObject([{ closedAt: null }]);
  await save('rules/small', limit(50));
});

test('a task that is set aside keeps its rules from deletion, follows their renames, and is exported', async () => {
  const { daemon, project, save, rename, remove } = await manager();
  const configure = (sources) => (project.write({ 'assay.yaml': { sources } }), daemon.reload());
  await save('rules/small', limit(5));
  await save('tasks/t', taskWith('small'));
  await configure({ other: FILES.data });
  expect((await remove('rules/small')).error).toContain('is in use by the task "t"');
  await rename('rules/small', 'modest');
  expect((await daemon.get('/api/export')).yaml).toMatch(/# This does not fit the config files.*\n\s+t:[^]*modest/);
  await configure(FILES);
  expect((await daemon.run('t')).results[0].rule).toBe('modest');
});

test('a table that moves from a pattern to a task of the same name, and a rule that moves out of its task, keep their history', async () => {
  const { daemon, project, history } = await manager();
  const inPlace = { source: 'data', tables: ['*.csv'], rules: [{ name: 'small', ...limit(5) }] };
  for (const config of [
    { tasks: { all: inPlace } },
    { rules: { small: limit(5) }, tasks: { 'all.a.csv': taskWith('small') } },
  ]) {
    project.write({ 'assay.yaml': { sources: FILES, ...config } });
    await daemon.reload();
    await daemon.run('all.a.csv');
  }
  expect(await history('all.a.csv', 'small')).toEqual(['fail', 'fail']);
});

describe('with patterns in "tables"', () => {
  const pattern = { source: 'data', tables: ['*.csv', '!c.csv'], rules: [limit(50)] };

  test('a name that one could give is refused before it is stored, also while the pattern is paused', async () => {
    const { daemon, project, save, rename, names } = await manager();
    project.write({ 'assay.yaml': { sources: FILES, tasks: { all: { ...pattern, enabled: false } } } });
    await daemon.reload();
    await save('tasks/all.c.csv', taskWith());
    await expect(rename('tasks/all.c.csv', 'all.a.csv')).rejects.toThrow('could clash by name');
    expect(await names('tasks')).toEqual(['all', 'all.c.csv']);
  });

  test('a renamed task still misses a table that has gone', async () => {
    const { daemon, project, save, rename } = await manager();
    project.write({ 'b.csv': 'id,n\n1,1\n' });
    await save('tasks/p', pattern);
    rmSync(project.path('b.csv'));
    await daemon.run('p.b.csv');
    await rename('tasks/p', 'q');
    expect((await daemon.get('/api/incidents')).items).toMatchObject([{ task: 'q.b.csv' }]);
  });
});

test('a config with a rename may be rolled back and deployed again', async () => {
  const { daemon, project, history } = await manager();
  const task = taskWith({ name: 'small', ...limit(5) });
  const deploy = (tasks) => (project.write({ 'assay.yaml': { sources: FILES, tasks } }), daemon.reload());
  await deploy({ a: task });
  await daemon.run('a');
  for (const tasks of [{ b: { ...task, was: 'a' } }, { a: task }, { b: { ...task, was: 'a' } }]) await deploy(tasks);
  expect(await history('b', 'small')).toEqual(['fail']);
});

test("the release's renames become one definition, and what it had disabled keeps its history", async () => {
  const { daemon, save, rename, log, names, history } = await manager();
  const each = { kind: 'required', each: ['n'] };
  await save('rules/filled', each);
  await save('tasks/t', taskWith('filled'));
  await daemon.run('t');
  await save('rules/filled', { ...each, enabled: false });
  await daemon.sql('alter table definition_versions drop identity, drop is_restored');
  for (const table of ['tasks', 'checks']) await daemon.sql(`alter table ${table} drop name_parts`);
  const rows = [
    ['small', 1, limit(5)],
    ['small', 2, null],
    ['modest', 1, { ...limit(9), was: 'small' }],
  ];
  for (const [name, version, body] of rows)
    await daemon.sql(
      "insert into definition_versions (section, name, version, origin, body, author, created_at) values ('rules', $1, $2, 'dashboard', $3, 'ann', '2027-01-01')",
      [name, version, body && JSON.stringify(body)],
    );
  await daemon.app.get(Store).db.query(readFileSync('migrations/0009-identities.sql', 'utf8'));
  await daemon.reload();

  await daemon.post(`/api/changes/${(await log('section=rules&name=modest')).at(-1).id}/revert`);
  await rename('rules/filled', 'present');
  await save('rules/present', each);
  expect([await names('rules'), await history('t', 'present.n')]).toEqual([['present', 'small'], ['pass']]);
});

/** Definitions as objects that point at each other, so that names mean nothing to it. */
async function startModel() {
  const { daemon, save, rename, remove, log, read, names, history } = await manager();
  const all = { rules: [], tasks: [] };
  const snapshots = new Map();
  const live = (section) => all[section].filter(({ state }) => state);
  const called = (section, name) => live(section).find((one) => one.name === name);
  const bodyOf = ({ section, state: { rules, max, enabled } }) => ({
    ...(section === 'rules' ? limit(max) : taskWith(...rules.map(({ name }) => name))),
    enabled,
  });
  const pathOf = ({ section, name }) => `${section}/${name}`;
  const pick = (list, index) => list[index % list.length];
  const isUsed = (rule) => live('tasks').some(({ state }) => state.rules.includes(rule));
  const change = (one, state) => one && ((one.state = { ...one.state, ...state }), save(pathOf(one), bodyOf(one)));
  let deletions = 0;

  const steps = {
    create({ section, name, index }) {
      if (called(section, name)) return;
      // A name that was deleted brings its definition back.
      const [former] = all[section].filter((one) => one.name === name).sort((a, b) => b.deletedAt - a.deletedAt);
      if (!former) all[section].push({ section, name, runs: new Map() });
      return change(former ?? all[section].at(-1), {
        enabled: true,
        max: index,
        rules: section === 'tasks' ? live('rules') : undefined,
      });
    },
    edit: ({ index }) => change(pick(live('rules'), index), { max: index }),
    toggle({ section, index }) {
      const one = pick(live(section), index);
      return change(one, { enabled: !one?.state.enabled });
    },
    use({ index, name }) {
      const [task, rule] = [pick(live('tasks'), index), called('rules', name)];
      const rules = task?.state.rules ?? [];
      return (
        rule &&
        change(task, { rules: rules.includes(rule) ? rules.filter((other) => other !== rule) : [...rules, rule] })
      );
    },
    async rename({ section, index, name }) {
      const one = pick(live(section), index);
      if (!one || one.name === name) return;
      if (called(section, name)) return expect(rename(pathOf(one), name)).rejects.toThrow('already exists');
      await rename(pathOf(one), name);
      one.name = name;
    },
    async remove({ section, index }) {
      const one = pick(live(section), index);
      if (!one) return;
      // Taken out of use first, half of the time.
      for (const task of index % 2 ? live('tasks') : [])
        await change(task, { rules: task.state.rules.filter((rule) => rule !== one) });
      await remember();
      expect(!!(await remove(pathOf(one))).error).toBe(isUsed(one));
      if (!isUsed(one)) Object.assign(one, { state: undefined, deletedAt: ++deletions });
    },
    async revert({ index }) {
      const [id, { one, name, state }] = pick([...snapshots], index) ?? [0, {}];
      if (!one) return;
      const isRefused = state.rules?.some((rule) => !rule.state) || (!one.state && !!called(one.section, name));
      expect((await daemon.send('POST', `/api/changes/${id}/revert`)).status).toBe(isRefused ? 409 : 200);
      if (!isRefused) Object.assign(one, { name: called(one.section, name) ? one.name : name, state });
    },
    async run() {
      for (const task of live('tasks').filter(({ state }) => state.enabled)) {
        await daemon.run(task.name);
        for (const rule of task.state.rules.filter(({ state }) => state.enabled)) {
          task.runs.set(rule, [...(task.runs.get(rule) ?? []), rule.state.max < 20 ? 'fail' : 'pass']);
          expect([task.name, rule.name, await history(task.name, rule.name)]).toEqual([
            task.name,
            rule.name,
            task.runs.get(rule),
          ]);
        }
      }
    },
  };
  async function remember() {
    for (const { id, section, name, body } of (await log()).reverse()) {
      const one = called(section, name);
      if (body && !snapshots.has(id)) snapshots.set(id, { one, name, state: one.state });
    }
  }
  return {
    async take({ step, ...terms }) {
      await steps[step](terms);
      await remember();
      for (const section of ['rules', 'tasks']) {
        expect(await names(section)).toEqual(
          live(section)
            .map(({ name }) => name)
            .sort(),
        );
        for (const one of live(section)) expect((await read(pathOf(one))).body).toEqual(bodyOf(one));
      }
    },
    stop: () => daemon.stop(),
  };
}

test('through edits, renames, deletions and reverts, the definitions are those of a plain model, and no rule loses its history', () => {
  const weights = { create: 3, edit: 1, toggle: 2, use: 2, rename: 5, remove: 3, revert: 4, run: 4 };
  const step = fc.record({
    step: fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name))),
    section: fc.constantFrom('rules', 'rules', 'tasks'),
    name: fc.constantFrom('a', 'b', 'c'),
    index: fc.nat(40),
  });
  const start = [
    ['rules', 'a'],
    ['rules', 'b'],
    ['tasks', 'a'],
  ].map(([section, name], index) => ({ step: 'create', section, name, index: 30 * index }));
  const property = fc.asyncProperty(fc.noBias(fc.array(step, { minLength: 50, maxLength: 50 })), async (steps) => {
    const model = await startModel();
    try {
      for (const one of [...start, { step: 'run' }, ...steps, { step: 'run' }]) await model.take(one);
    } finally {
      await model.stop();
    }
  });
  return fc.assert(property, {
    seed: Number(process.env.SEED ?? 17),
    numRuns: Number(process.env.RUNS ?? 3),
    endOnFailure: true,
  });
}, 3_600_000);
