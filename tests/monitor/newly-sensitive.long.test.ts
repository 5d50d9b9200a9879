import { maskedLabel } from '../../src/monitor/config/scrub/masking.js';
import { StoredHistory } from '../../src/monitor/runs/stored-history.js';
import { daemonOn } from '../helpers/daemon.js';
import { projectOn } from '../helpers/files.js';
import { byRule, FILES, named } from '../helpers/project.js';
import { startReceiver } from '../helpers/receiver.js';

const MARK = /qz|(?<![\da-f.])98,?76\d(?![\da-f])/i;
const rows = Array.from(
  { length: 60 },
  (_, row) => `qzcode${row},"qzward, ${row % 2}",9876${row % 10},north,${row - 2}`,
);
const DATA = { 't.csv': ['code,ward,pay,region,n', ...rows, ''].join('\n') };
const RULES = {
  positive: { kind: 'range', field: 'n', min: 0 },
  grouped: { kind: 'range', field: 'n', min: 0, groupBy: ['region', 'ward'] },
  short: { kind: 'length', field: 'ward', max: 1 },
  top: { kind: 'metric', metric: 'max', field: 'pay', max: 1 },
  spread: { kind: 'drift', field: 'ward' },
  varied: { kind: 'metric', metric: 'distinct_count', field: 'pay', min: 1 },
  largest: { kind: 'metric', metric: 'max', field: 'n', min: 1 },
};

async function inClear() {
  const hook = await startReceiver();
  hook.answer = 503;
  const actions = { hook: { type: 'webhook', url: hook.url } };
  const project = projectOn(DATA, { key: 'code', rules: RULES, events: ['hook'] }, { actions });
  const daemon = await daemonOn(project);
  return { daemon, hook };
}
const declare = (daemon, ...names) =>
  Promise.all(names.map((name) => daemon.put(`/api/definitions/fields/${name}`, { body: { sensitive: true } })));
const accept = (daemon, rule) =>
  daemon.send('POST', '/api/violations/accept', { all: true, task: 't', rule, reason: 'Known', until: '2027-04-01' });
/** A daemon whose task `t` is edited, or removed, while columns are declared in the same edit. */
async function edited(first, files = {}) {
  const project = projectOn({ ...DATA, ...files }, first);
  const daemon = await daemonOn(project);
  await daemon.run('t');
  async function edit(task, ...sensitive) {
    const t = task && { source: 'data', table: task.query ? undefined : 't.csv', ...task, rules: named(task.rules) };
    const fields = Object.fromEntries(sensitive.map((name) => [name, { sensitive: true }]));
    project.write({ 'assay.yaml': { sources: FILES, fields, tasks: { t } } });
    await daemon.pass('1m');
    await daemon.reload();
    await daemon.pass('1m');
  }
  return { daemon, edit };
}
// The names of temporary folders are random, and may hold the mark.
const markIn = (text) =>
  text.replace(/(assay-tests|project)-\w{6}/g, '').match(new RegExp(`.{0,300}(${MARK.source}).{0,40}`, 'i'))?.[0];

test.each([
  ['by its name', (daemon) => declare(daemon, 'code', 'ward', 'pay')],
  [
    "by another task's binding",
    async (daemon) => {
      await declare(daemon, 'a', 'b', 'c');
      const body = { source: 'data', table: './t.csv', bind: { a: 'code', b: 'ward', c: 'pay' } };
      await daemon.put('/api/definitions/tasks/other', { body });
    },
  ],
])('a column that becomes sensitive %s leaves the store, and its history goes on', async (_, makeSensitive) => {
  const { daemon, hook } = await inClear();
  await daemon.run('t');
  await daemon.post('/api/tasks/t/profiles');
  await accept(daemon, 'positive');
  await daemon.run('t');
  const incidents = () =>
    daemon.sql(
      "select i.id from incidents i join checks c on c.id = check_id where closed_at is null and name = 'grouped' order by 1",
    );
  const before = await incidents();
  expect([before.length, markIn(await daemon.everything())]).toEqual([2, expect.any(String)]);

  await makeSensitive(daemon);
  expect(markIn(await daemon.everything())).toBeUndefined();
  const past = async (rule) => (await daemon.get(`/api/tasks/t/rules/${rule}/results`)).items.map(({ value }) => value);
  expect([await past('varied'), await past('largest'), await past('top')]).toEqual([
    ['10', '10'],
    ['57', '57'],
    [null, null],
  ]);
  for (const path of ['/tasks/t', '/tasks/t/rules/top', '/tasks/t/rules/spread', '/violations', '/incidents'])
    expect([path, (await daemon.request(path)).status]).toEqual([path, 200]);

  hook.answer = 200;
  await daemon.pass('1h');
  expect(byRule(await daemon.run('t')).positive).toMatchObject({ status: 'pass', accepted: 2, violations: { new: 0 } });
  expect(await incidents()).toEqual(before);
  expect(hook.requests.length).toBeGreaterThan(0);
  expect(markIn((await daemon.everything()) + JSON.stringify(hook.requests))).toBeUndefined();
});

test('what a query passes on under another name is scrubbed, and keeps its incident', async () => {
  const task = { table: undefined, query: 'select code as ref, ward as place, n from "t.csv"', key: 'ref' };
  const rules = { grouped: { kind: 'range', field: 'n', min: 0, groupBy: 'place' } };
  const daemon = await daemonOn(projectOn(DATA, { ...task, rules }));
  await daemon.run('t');
  await declare(daemon, 'code', 'ward');
  const { results } = await daemon.run('t');
  expect(results.map(({ violations }) => violations)).toEqual(Array(2).fill({ new: 0, open: 1, fixed: 0 }));
  expect(markIn(await daemon.everything())).toBeUndefined();
  expect(await daemon.sql('select closure from incidents')).toEqual([{ closure: null }, { closure: null }]);
});

test('a run that was going when a field became sensitive starts again', async () => {
  const { daemon } = await inClear();
  const { violations } = StoredHistory.prototype;
  vi.spyOn(StoredHistory.prototype, 'violations').mockImplementationOnce(async function (
    this: StoredHistory,
    ...parameters
  ) {
    await declare(daemon, 'code', 'ward', 'pay');
    return violations.apply(this, parameters);
  });
  expect(byRule(await daemon.run('t')).positive.failed).toBe(2);
  expect(markIn(await daemon.everything())).toBeUndefined();
});

test('a key and a label that were stored shortened keep their acceptance and their history', async () => {
  const rules = { positive: { ...RULES.positive, groupBy: 'url' } };
  const daemon = await daemonOn(projectOn({ 't.csv': `url,n\n${'qz '.repeat(90)}x,-1\n` }, { key: 'url', rules }));
  await daemon.run('t');
  await accept(daemon, 'positive');
  await declare(daemon, 'url');
  expect((await daemon.run('t')).results).toMatchObject([{ status: 'pass', accepted: 1 }]);
  expect(await daemon.sql('select distinct label from results')).toHaveLength(1);
  expect(markIn(await daemon.everything())).toBeUndefined();
});

test('the run that finds a column sensitive writes no rows by the keys that it had before', async () => {
  const actions = { held: { type: 'file', path: 'held.jsonl', records: 'failing', sensitive: 'mask' } };
  const events = [{ do: 'held', when: ['failed'] }];
  const task = { table: 't*.csv', key: 'code', rules: { positive: RULES.positive }, events };
  const project = projectOn(DATA, task, { actions });
  const daemon = await daemonOn(project);
  await daemon.run('t');
  await accept(daemon, 'positive');
  // Only a run can tell that the two tasks read the same file.
  await declare(daemon, 'secret');
  await daemon.put('/api/definitions/tasks/other', {
    body: { source: 'data', table: 't.csv', bind: { secret: 'code' } },
  });
  expect(byRule(await daemon.run('t')).positive).toMatchObject({ status: 'pass', accepted: 2 });
  expect(project.lines('held.jsonl')).toHaveLength(2);
  expect(markIn(await daemon.everything())).toBeUndefined();
});

test('an alias that has come to stand for a sensitive column keeps the values that it had before', async () => {
  const reading = (column) => ({
    query: `select ${column} as v from "t.csv" t order by t.n`,
    rules: { top: { ...RULES.top, field: 'v' } },
  });
  const { daemon, edit } = await edited(reading('n'));
  await edit(reading('pay'), 'pay');
  await daemon.run('t');
  expect(await daemon.sql('select value from results where version = 1')).toEqual([{ value: '57' }]);
  expect(markIn(await daemon.everything())).toBeUndefined();
});

test('a version that grouped by another field keeps its labels', async () => {
  const by = (groupBy) => ({ rules: { grouped: { ...RULES.positive, groupBy } } });
  const { daemon, edit } = await edited(by('region'));
  await edit(by('ward'));
  await daemon.run('t');
  await edit(by('ward'), 'ward');
  expect(await daemon.sql('select label from results where version = 1')).toEqual([{ label: 'north' }]);
  expect(await daemon.sql('select label from incidents order by id limit 1')).toEqual([{ label: 'north' }]);
  expect(markIn(await daemon.everything())).toBeUndefined();
});

test.each([
  [
    'a control total',
    'salary',
    { ...RULES.largest, min: undefined, equals: { table: 'hr.csv', bind: { n: 'salary' } } },
  ],
  [
    'a reconciliation',
    'salary',
    { kind: 'reconcile', fields: ['n'], with: [{ table: 'hr.csv', bind: { n: 'salary' } }] },
  ],
  ['a scheme', 'real', { kind: 'standard', field: 'place', scheme: { table: 'hr.csv', standard: 'real' } }],
])('what %s has kept of another table is scrubbed', async (_, column, rule) => {
  const task = { table: 'own.csv', key: 'id', rules: { rule } };
  const files = { 'own.csv': 'id,n,place\n1,5,north\n', 'hr.csv': 'id,salary,variant,real\n1,98765,north,qzreal\n' };
  const { daemon, edit } = await edited(task, files);
  expect(markIn(await daemon.everything())).toBeDefined();
  await edit(task, column);
  expect(markIn(await daemon.everything())).toBeUndefined();
  expect(await daemon.sql('select key from violations where key <> \'["1"]\'')).toEqual([]);
});

test('an alias that is dropped as its column is declared is scrubbed', async () => {
  const rules = { grouped: { ...RULES.positive, groupBy: 'place' } };
  const { daemon, edit } = await edited({
    query: 'select code as ref, ward as place, n from "t.csv"',
    key: 'ref',
    rules,
  });
  await daemon.post('/api/tasks/t/profiles');
  await edit({ query: 'select n from "t.csv"', rules: { grouped: RULES.positive } }, 'code', 'ward');
  expect(markIn(await daemon.everything())).toBeUndefined();
});

test('the bound key of a task that has been removed is scrubbed', async () => {
  const { daemon, edit } = await edited({ key: 'k', bind: { k: 'code' }, rules: { positive: RULES.positive } });
  await edit(undefined);
  await edit(undefined, 'code');
  expect(markIn(await daemon.everything())).toBeUndefined();
});

test('a key that was bound to the column once is masked in the rows from then, and the later ones go on', async () => {
  const keyed = (k) => ({ key: 'k', bind: { k }, rules: { positive: RULES.positive } });
  const { daemon, edit } = await edited(keyed('code'));
  await edit(keyed('n'));
  await daemon.run('t');
  await accept(daemon, 'positive');
  await edit(keyed('n'), 'code');
  expect(markIn(await daemon.everything())).toBeUndefined();
  expect(byRule(await daemon.run('t')).positive).toMatchObject({ status: 'pass', accepted: 2 });
});

test.each([
  ['a, b', [true], '<a, b>'],
  ['"(missing)"', [true], '<(missing)>'],
  ['(missing), b', [true, true], '(missing), <b>'],
  ['"a, \\"x\\"", b', [true, false], '<a, "x">, b'],
  ['a, •••1', [false, true], 'a, •••1'],
  ['a', [false, true], '<a>'],
])('the label %s is masked part by part', (label, isSensitive, expected) => {
  expect(maskedLabel(label, isSensitive, (value) => `<${value}>`)).toBe(expected);
});
