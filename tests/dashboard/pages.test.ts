import { filled } from '../../src/dashboard/shell/forms/markup.js';
import { thingOf } from '../../src/dashboard/users/audit-wording.js';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, Project } from '../helpers/project.js';
import { BAD, GOOD, scenario } from '../helpers/scenario.js';

const table = (as, zip) =>
  `grade,zip,note\n${Array.from({ length: 3000 }, (_, row) => `${row < as ? 'a' : 'b'},${zip},${row > 1 ? 'x' : ''}\n`).join('')}`;
let daemon, project;

beforeAll(async () => {
  const rules = { noted: { kind: 'required', field: 'note' } };
  const tasks = { t: { source: 'data', table: 't.csv', rules: [{ use: 'noted', severity: 'warn' }] } };
  project = new Project({ 'assay.yaml': { sources: FILES, rules, tasks }, 't.csv': table(1600, '01010') });
  daemon = await daemonOn(project);
  await daemon.run('t');
});

const textOf = async (path) => (await daemon.page(path)).replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');

test('two profiles show a shift among the values, and text as it is', async () => {
  const { id } = await daemon.post('/api/tasks/t/profiles');
  project.write({ 't.csv': table(2500, '01011') });
  await daemon.pass('1h');
  await daemon.post('/api/tasks/t/profiles');
  const text = await textOf(`/tasks/t/profile?against=${id}`);
  expect(text).toContain('grade rows with the value a 1,600 (53.3%) 2,500 (83.3%)');
  expect(text).toContain('zip commonest value 01010 01011');
  expect(text).not.toContain('1,010');
});

test('failing rows without a key say that one would name them', async () => {
  for (const path of ['/tasks/t/rules/noted', '/incidents/1']) {
    expect(await textOf(path)).toContain('A key on the task would name them');
    expect(await textOf(path)).not.toContain('missing missing');
  }
});

test("a rule's page shows it as it was written", async () => {
  expect(await textOf('/tasks/t/rules/noted')).toContain(
    'Definition The rule noted kind: required field: note In the task t use: noted severity: warn SQL No SQL lists these rows',
  );
});

test('the audit log has words for every request that it records', () => {
  const { stack } = daemon.app.getHttpAdapter().getInstance().router;
  const routes = stack.flatMap(({ route }) =>
    Object.keys(route?.methods ?? {}).map((method) => `${method.toUpperCase()} ${route.path}`),
  );
  expect(routes.filter((route) => /^(POST|PUT|DELETE) /.test(route) && !thingOf(route))).toEqual([]);
});

test.each([
  ['<textarea name="a">old</textarea>', '</textarea>$&', '<textarea name="a">\n&lt;/textarea&gt;$&amp;</textarea>'],
  ['<input title="a value here" value="old">', '">', '<input title="a value here" value="&quot;&gt;">'],
  ['<input type="radio" value="a\nb">', 'a\r\nb', '<input type="radio" value="a\nb" checked>'],
  ['<input type="password">', 'secret', '<input type="password">'],
])('%j is filled with text alone', (control, typed, expected) => {
  expect(filled(control, [typed])).toBe(expected);
});

test('the chart of new and fixed rows has every day, so that bars stay over their labels', async () => {
  const { daemon, runOn } = await scenario(() => ({ task: { key: 'id' } }));
  await runOn(BAD);
  await daemon.pass('4d');
  await runOn(GOOD);
  const [, spec] = /fixed rows by day" data-chart="([^"]*)/.exec(await daemon.page('/improvement'))!;
  const { series } = JSON.parse(spec!.replaceAll('&quot;', '"'));
  expect(series.map(({ points }) => points.map(({ y }) => y))).toEqual([
    [1, 0, 0, 0, 0],
    [0, 0, 0, 0, 1],
  ]);
});
