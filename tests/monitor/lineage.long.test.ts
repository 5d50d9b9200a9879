import { byRule } from '../helpers/project.js';
import { scenario } from '../helpers/scenario.js';

const DATA =
  'id,day,shipped,n,m\n3,2027-03-11,2027-03-11,5,500\n1,2027-03-09,2027-03-09,5,500\n2,2027-03-10,2027-03-10,5,500\n';
const RULE = { kind: 'change', metric: 'sum', field: 'n', maxIncrease: '10%', maxDecrease: '10%' };
const TOTAL = { ...RULE, metric: 'total', field: undefined };
const withRule = (rule, task = {}, root = {}) => ({ ...root, task: { ...task, rules: { r: rule } } });

async function statusAfterEdit(before, ...edits) {
  const { project, daemon, runOn, configWith } = await scenario(() => before);
  project.write({ 'b.csv': DATA });
  await runOn(DATA);
  await daemon.pass(before.task.window ? '1d' : '2d');
  let status;
  for (const edit of edits) {
    project.write({ 'assay.yaml': configWith(edit) });
    await daemon.reload();
    ({ status } = byRule(await daemon.run('a')).r);
  }
  return status;
}

test.each([
  ['field', withRule(RULE), withRule({ ...RULE, field: 'm' })],
  ['metric', withRule(RULE), withRule({ ...RULE, metric: 'max' })],
  ['filter', withRule(RULE), withRule({ ...RULE, where: '{id} = 1' })],
  ['binding', withRule(RULE), withRule(RULE, { bind: { n: 'm' } })],
  [
    "binding in the task's filter",
    withRule(RULE, { where: '{s} > 0', bind: { s: 'n' } }),
    withRule(RULE, { where: '{s} > 0', bind: { s: 'm' } }),
  ],
  [
    'binding within a binding',
    withRule(RULE, { bind: { n: { sql: '{y} + 0' }, y: 'id' } }),
    withRule(RULE, { bind: { n: { sql: '{y} + 0' }, y: 'm' } }),
  ],
  ['decimal mark', withRule(RULE, { decimal: '.' }), withRule(RULE, { decimal: ',' })],
  ['table', withRule(RULE), withRule(RULE, { table: 'b.csv' })],
  ['window, by adding one', withRule(RULE), withRule(RULE, { window: 'day' })],
  ["window's field", withRule(RULE, { window: 'day' }), withRule(RULE, { window: 'shipped' })],
  [
    "custom metric's SQL",
    withRule(TOTAL, {}, { metrics: { total: { sql: 'sum({n})' } } }),
    withRule(TOTAL, {}, { metrics: { total: { sql: 'sum({m})' } } }),
  ],
])('history starts afresh after an edit of the %s', async (_, before, after) => {
  expect(await statusAfterEdit(before, after)).toBe('skip');
});

test.each([
  [
    'limits and description',
    withRule(RULE),
    withRule({ ...RULE, maxIncrease: '20%', description: 'x', severity: 'warn' }),
  ],
  ["SQL's layout", withRule({ ...RULE, where: '{id}>0' }), withRule({ ...RULE, where: '{id} > 0 -- all' })],
  ["field's description", withRule(RULE), withRule(RULE, {}, { fields: { n: { description: 'x' } } })],
  [
    'window, for a rule on the whole table',
    withRule({ ...RULE, scope: 'table' }),
    withRule({ ...RULE, scope: 'table' }, { window: 'day', allowEmpty: true }),
  ],
  ['filter, for a schema rule', withRule({ kind: 'schema' }), withRule({ kind: 'schema' }, { where: '{id} = 1' })],
])('history still counts after an edit of the %s', async (_, before, after) => {
  expect(await statusAfterEdit(before, after)).toBe('pass');
});

test('an edit that is undone has its history back', async () => {
  expect(await statusAfterEdit(withRule(RULE), withRule({ ...RULE, field: 'm' }), withRule(RULE))).toBe('pass');
});
