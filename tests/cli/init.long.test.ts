import { chmodSync, existsSync, lstatSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { parse } from 'yaml';
import { byRule, FILES, Project } from '../helpers/project.js';

const csv = (header, count, rowAt) =>
  `${header}\n${Array.from({ length: count }, (_, index) => rowAt(index + 1)).join('\n')}\n`;
const people = (more: (id: number) => string = () => '') =>
  csv(`id,name${more(0) && ',score,note'}`, 150, (id) => `${id},Ann Mar${'abc'[id % 3]}sh${more(id)}`);
const WIDER = people((id) => `,${id % 40},write to p${id}@example.com`);
const DATA = {
  'people.csv': people(),
  'tools.csv': csv('id,name', 150, (id) => `${id},${['saw', 'axe'][id % 2]}`),
  'skip_me.csv': 'id\n1\n',
};
const taskIn = (project, name) => parse(project.read(`tables/${name}.yaml`)).tasks[name];

async function initialised(...flags) {
  const project = new Project(DATA);
  expect(await project.cli(['init', '.', '--tables', '!skip*', ...flags])).toMatchObject({ status: 0, stderr: '' });
  return project;
}

test('a personal "name" is masked in its own table alone', async () => {
  const project = await initialised();
  project.write({ 'people.csv': `${people()}151,NULL\n`, 'tools.csv': `${DATA['tools.csv']}151,Saw\n` });
  await project.cli(['check', '--failed-rows', 'out']);
  expect([project.lines('out/people.name_no_fake_null.csv')[1], project.lines('out/tools.name_known.csv')[1]]).toEqual([
    expect.stringMatching(/^151,•••/),
    '151,Saw',
  ]);
});

test('mail is set up by flags, with its password out of the config, and is checked before any table is read', async () => {
  const project = await initialised(
    '--mail',
    'a@example.com',
    'b@example.com',
    '--smtp',
    'smtp://u:s3cret@127.0.0.1:1',
  );
  expect(parse(project.read('assay.yaml'))).toMatchObject({
    smtp: { url: '${SMTP_URL}', from: 'assay@example.com' },
    actions: { mail: { to: ['a@example.com', 'b@example.com'] } },
    defaults: { events: ['mail'] },
  });
  expect(project.read('.env')).toContain('s3cret');
  const wrong = [
    [['--mail', 'a@example.com'], /go together/],
    [['--mail', 'nobody', '--smtp', 'smtp://u:s3cret@127.0.0.1:1'], /^(?![^]*s3cret)[^]*mail address/],
    [['--timezone', 'Mars/Base'], /timezone/],
    [['--tables', 'peple.csv'], /Did you mean "people.csv"/],
  ] as const;
  for (const [flags, cause] of wrong) {
    expect(await project.cli(['init', '.', '-c', 'other.yaml', ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(cause),
    });
    expect(existsSync(project.path('other.yaml'))).toBe(false);
  }
});

test('a second init, and suggest --new, lose no edit and bring back nothing that was removed', async () => {
  const project = await initialised();
  const mine = '      # Mine.\n      - { name: big, kind: range, field: id, max: 12345678901234567890.10 }\n';
  const edited = project.read('tables/people.yaml').replace(/ *# No value repeats.\n.*\n/, '') + mine;
  project.write({ 'tables/people.yaml': edited, 'people.csv': WIDER, 'skip_too.csv': 'id\n1\n' });
  project.write({
    'loans.csv': csv('id,person_id,tool_id', 150, (id) => `${id},${id % 9},${id === 5 ? 999 : 1 + (id % 70)}`),
  });
  rmSync(project.path('tables/tools.yaml'));
  const main = project.read('assay.yaml');

  expect((await project.cli(['init', '.'])).stderr).toContain('suggest --new');
  expect(await project.cli(['suggest', '--new'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('tables/loans.yaml'),
  });
  const lines = project.lines('tables/people.yaml');
  expect(edited.split('\n').filter((line) => line && !lines.includes(line) && !line.includes('bind'))).toEqual([]);
  expect(taskIn(project, 'people')).toMatchObject({ bind: { people_name: 'name', people_note: 'note' } });
  expect(['tools', 'skip_too'].filter((name) => existsSync(project.path(`tables/${name}.yaml`)))).toEqual([]);
  expect(project.read('assay.yaml')).toBe(main);

  const { runs } = JSON.parse((await project.cli(['check', 'people', '--json'])).stdout);
  expect(byRule(runs[0])).toMatchObject({ big: { status: 'pass' }, score_plausible: { status: 'pass' } });
  expect(byRule(runs[0]).id_unique).toBeUndefined();
  expect((await project.cli(['suggest', '--new'])).stdout).toContain('No table or column has come');
  expect(project.lines('tables/people.yaml')).toEqual(lines);
});

test('suggest --new adds to a config that was written by hand, and finds references into its tasks', async () => {
  const project = new Project({
    'tools.csv': DATA['tools.csv'],
    'loans.csv': csv('id,tool_id', 150, (id) => `${id},${id === 5 ? 999 : 1 + (id % 70)}`),
    'assay.yaml': `# Ours.\r\nsources: ${JSON.stringify(FILES)}\r\ndefaults: { rules: [{ kind: required, field: id }] }\r\ntasks:\r\n  tools: { source: data, table: tools.csv, key: id }\r\n`,
  });
  expect((await project.cli(['suggest', '--new'])).stdout).toContain(
    'loans: 1 of 150 rows has a value in tool_id that is not in tools.csv',
  );
  project.write({ 'tools.csv': csv('id,name,weight', 150, (id) => `${id},saw,${id % 9}`) });
  await project.cli(['suggest', '--new']);
  expect(project.read('assay.yaml')).toMatch(/^# Ours.\r\n/);
  const { runs } = JSON.parse((await project.cli(['check', '--json'])).stdout);
  expect(runs.map((run) => Object.keys(byRule(run)))).toEqual([
    expect.arrayContaining(['required_id', 'weight_plausible']),
    expect.arrayContaining(['required_id', 'tool_id_found']),
  ]);
});

test('a URL goes to .env beside a variable whose name ends like its own, and beside a comment', async () => {
  const project = new Project({ ...DATA, '.env': 'OLD_SMTP_URL=x\n# SMTP_URL=y\n' });
  await project.cli(['init', '.', '--mail', 'a@example.com', '--smtp', 'smtp://u:a"b@127.0.0.1:1']);
  expect(project.lines('.env')).toContain('SMTP_URL="smtp://u:a%22b@127.0.0.1:1"');
  expect(await project.cli(['check', 'tools'])).toMatchObject({ status: 0 });
});

test('suggest --new writes through a link, and keeps the mode of a file', async () => {
  const project = await initialised();
  const [link, real] = [project.path('tables/people.yaml'), project.path('people.real')];
  renameSync(link, real);
  symlinkSync(real, link);
  chmodSync(real, 0o660);
  project.write({ 'people.csv': WIDER });
  await project.cli(['suggest', '--new']);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o660]);
  expect(project.read('people.real')).toContain('score_plausible');
});

test('suggest --new fills keys that are null, and one task with an anchor does not stop the others', async () => {
  const project = await initialised();
  const tasks = [
    'nulls: { table: people.csv, bind: ~, rules: null }',
    'base: &base { table: people.csv, rules: [{ kind: required, field: id }] }',
    'merged: { <<: *base }',
    'own: { <<: *base, bind: {}, rules: [] }',
  ];
  project.write({ 'tables/people.yaml': `tasks:\n  ${tasks.join('\n  ')}\n`, 'people.csv': WIDER });
  expect(await project.cli(['suggest', '--new'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('shared through an anchor'),
  });
  const { runs } = JSON.parse((await project.cli(['check', 'nulls', 'base', 'merged', 'own', '--json'])).stdout);
  expect(Object.fromEntries(runs.map((run) => [run.task, 'score_plausible' in byRule(run)]))).toEqual({
    nulls: true,
    base: false,
    merged: false,
    own: true,
  });
});

test('a new task does without a default window or key whose column its table lacks', async () => {
  const project = new Project({
    'words.csv': 'word\nsaw\n',
    'assay.yaml': { sources: FILES, defaults: { source: 'data', window: { field: 'day', size: 'day' }, key: 'id' } },
  });
  await project.cli(['suggest', '--new']);
  expect(await project.cli(['check', 'words'])).toMatchObject({ status: 0 });
});

test('an abbreviated code is a key, and a column that refers to it may take a new one', async () => {
  const project = new Project({
    'site.csv': 'site_cd\nnorth\nsouth\n',
    'trips.csv': csv('id,home_site_cd', 150, (id) => `${id},${['north', 'south'][id % 2]}`),
  });
  await project.cli(['init', '.']);
  project.write({
    'site.csv': `${project.read('site.csv')}west\n`,
    'trips.csv': `${project.read('trips.csv')}151,west\n152,east\n`,
  });
  const { runs } = JSON.parse((await project.cli(['check', 'trips', '--json'])).stdout);
  expect(runs[0].results.filter(({ status }) => status === 'fail')).toMatchObject([
    { rule: 'home_site_cd_found', failed: 1 },
  ]);
});

test("rows that are numbered within another table's rows are its lines, whatever their table is called", async () => {
  const project = new Project({
    'trips.csv': csv('id', 150, (id) => id),
    'stops.csv': csv('trip_id,stop_seq', 300, (id) => `${Math.ceil(id / 2)},${id % 2}`),
  });
  await project.cli(['init', '.']);
  expect(taskIn(project, 'trips').rules).toContainEqual(
    expect.objectContaining({ in: { table: 'stops.csv', column: 'trip_id' } }),
  );
});
