import { readdirSync, statSync } from 'node:fs';
import { FILES, named, Project } from '../helpers/project.js';

const projectWith = (rules, more = {}) =>
  new Project({
    'a.csv': 'id,n\n1,9007199254740993\n1,2.5\n2,\n',
    'assay.yaml': { sources: FILES, tasks: { a: { source: 'data', table: 'a.csv', rules: named(rules) }, ...more } },
  });
const UNIQUE = { id_unique: { kind: 'unique', field: 'id' } };

describe('check', () => {
  test('with --no-causes gives the same verdicts, and does not say where the failures lie', async () => {
    const rows = Array.from({ length: 600 }, (_, id) => (id % 3 ? `web,${id}\n` : `app,${id % 2 ? -id : id}\n`));
    const project = projectWith({ positive: { kind: 'range', field: 'n', min: 0 } }).write({
      'a.csv': `channel,n\n${rows.join('')}`,
    });
    const checked = async (...flags) => {
      const { status, stdout } = await project.cli(['check', '--json', ...flags]);
      const { causes, ...result } = JSON.parse(stdout).runs[0].results[0];
      return { status, result, causes };
    };
    const [usual, without] = await Promise.all([checked(), checked('--no-causes')]);
    expect(usual).toMatchObject({ status: 1, result: { checked: 600, failed: 100 } });
    expect(JSON.stringify(usual.causes)).toContain('"app"');
    expect(without).toEqual({ ...usual, causes: undefined });
  });

  test('prints the documented JSON, and keeps no store', async () => {
    const project = projectWith({
      ...UNIQUE,
      top: { kind: 'metric', metric: 'max', field: 'n', min: 0 },
      low: { kind: 'metric', metric: 'min', field: 'n', min: 0 },
    });
    const { status, stdout } = await project.cli(['check', '--json']);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).runs).toMatchObject([
      {
        task: 'a',
        status: 'fail',
        window: null,
        files: ['a.csv'],
        results: [
          { rule: 'id_unique', kind: 'unique', status: 'fail', columns: ['id'], checked: 3, failed: 2, value: null },
          { rule: 'top', value: '9007199254740993' },
          { rule: 'low', value: 2.5 },
        ],
      },
    ]);
    expect(() => statSync(project.path('.assay'))).toThrow();
  });

  test.each([
    [0, { r: { kind: 'required', field: 'n', warnAbove: 0 } }, /warn +r +1 of 3 rows has no n/],
    [2, { ...UNIQUE, r: { kind: 'required', field: 'gone' } }, /error r +There is no column "gone"/],
    [2, { r: { kind: 'required', field: 'n', where: '1 = 0' } }, /skip +r[^]*Nothing was judged/],
  ])('exits with %i', async (expected, rules, output) => {
    const { status, stdout } = await projectWith(rules).cli(['check']);
    expect(stdout).toMatch(output);
    expect(status).toBe(expected);
  });

  test('a missing file stops no other task', async () => {
    const project = projectWith(UNIQUE, { b: { source: 'data', table: 'aa.csv', rules: named(UNIQUE) } });
    const { status, stdout } = await project.cli(['check', 'b', 'a']);
    expect(stdout).toMatch(/No file is named "aa.csv".*Did you mean "a.csv"[^]*2 of 3 rows share/);
    expect(status).toBe(2);
  });

  test.each([
    [['check', 'b'], /There is no enabled task "b". Did you mean "a"/],
    [['check', '--config', 'none.yaml'], /none.yaml:1: There is no such file/],
    [['chek'], /unknown command/],
  ])('%j is refused without a stack', async (args, message) => {
    const { status, stderr } = await projectWith(UNIQUE).cli(args);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) });
    expect(stderr).not.toContain('    at ');
  });
});

test('validate tries bindings and SQL, and judges nothing', async () => {
  expect(await projectWith(UNIQUE).cli(['validate'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('The config is valid'),
  });
  const { status, stdout } = await projectWith({
    a: { kind: 'required', field: 'idd' },
    b: { kind: 'expression', expect: 'nope({id})' },
  }).cli(['validate']);
  expect(stdout).toMatch(/rule a: There is no column "idd"[^]*rule b: .*nope[^]*2 faults/);
  expect(status).toBe(2);
});

test('init writes a config that finds a defect, and overwrites none', async () => {
  const rows = Array.from({ length: 300 }, (_, index) => `${index},${index === 7 ? 'n.a' : `${index}.5`}`);
  const project = new Project({ 'data/my orders.csv': `id,amount\n${rows.join('\n')}\n` });
  expect((await project.cli(['init', 'data/my orders.csv'])).status).toBe(0);
  expect(await project.cli(['check'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('1 of 300 rows has a value in amount'),
  });
  expect(await project.cli(['init', 'data'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('already exists'),
  });
});

test('run records and fires events by itself, or through the daemon that holds the store', async () => {
  const project = projectWith(UNIQUE).withStore();
  project.write({
    'assay.yaml': {
      sources: FILES,
      actions: {
        job: { type: 'command', run: [process.execPath, '-e', "fs.appendFileSync('starts', fs.readFileSync(0))"] },
      },
      tasks: { a: { source: 'data', table: 'a.csv', rules: named(UNIQUE), events: [{ do: 'job' }] } },
    },
  });
  expect((await project.cli(['run'])).status).toBe(1);
  expect(JSON.parse(project.read('starts'))).toMatchObject({
    task: 'a',
    events: [{ event: 'failed', rule: 'id_unique', failed: 2 }],
  });

  const daemon = await project.serve();
  expect(daemon.url).toMatch(/^http:\/\/127.0.0.1:/);
  expect(statSync(project.path('.assay/daemon.json')).mode & 0o777).toBe(0o600);
  const { status, stdout } = await project.cli(['run', 'a', '--json']);
  expect(status).toBe(1);
  expect(daemon.stderr).toContain(JSON.parse(stdout).runs[0].id);
  expect(project.lines('starts')).toHaveLength(1);
});

test('check writes JUnit and failing rows, and explains its SQL', async () => {
  const project = projectWith({
    'a/<b>': UNIQUE.id_unique,
    present: { kind: 'required', field: 'id' },
    gone: { kind: 'required', field: 'x' },
  });
  project.write({ 'a.csv': 'id,n\n1,=1+1\n1,-2.5\n2,\n', 'out/a.present.csv': 'from last night' });
  await project.cli(['check', '--junit', 'reports/junit.xml', '--failed-rows', 'out']);
  expect(project.read('reports/junit.xml')).toMatch(
    /tests="3" failures="1" errors="1"[^]*name="a\/&lt;b&gt;"><failure message="2 of 3/,
  );
  expect(readdirSync(project.path('out'))).toEqual([expect.stringMatching(/^a\.a__b__\w{8}\.csv$/)]);
  expect(project.read(`out/${readdirSync(project.path('out'))[0]}`)).toBe("id,n\n1,'=1+1\n1,-2.5\n");
  expect((await project.cli(['check', '--explain'])).stdout).toMatch(
    /-- a: present\nselect[^]*from "a.csv" _t;[^]*-- a: gone: There is no column/,
  );
});
