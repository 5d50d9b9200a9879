import { parse } from 'yaml';
import { onEveryBackend } from '../helpers/backends.js';

const ORDERS = { columns: ['id:integer', 'total:integer', 'day:date'], rows: [[1, 2, '2027-03-09']] };
const MISSING = /^There is no column "totl"\. The nearest are: total, /;
const PRESENT = { kind: 'required', field: 'id' };

/** The rules that have each message. */
function byMessage({ results }) {
  const rules = {};
  for (const { rule, status, message } of results) (rules[status === 'error' ? message : status] ??= []).push(rule);
  return rules;
}

onEveryBackend((run, prepare) => {
  test('every rule that meets a missing column has the same message, which starts with the cause', async () => {
    const field = 'totl';
    const rules = ({ other }) => ({
      required: { kind: 'required', field },
      type: { kind: 'type', field, type: 'number' },
      range: { kind: 'range', field, min: 0 },
      length: { kind: 'length', field, max: 1 },
      values: { kind: 'values', field, allowed: [1] },
      pattern: { kind: 'pattern', field, match: 'x' },
      format: { kind: 'format', field, format: 'email' },
      expression: { kind: 'expression', expect: '{totl} > 0' },
      unique: { kind: 'unique', fields: ['id', field] },
      reference: { kind: 'reference', field, in: { table: other, column: 'id' } },
      dependency: { kind: 'dependency', field: 'id', from: [field] },
      duplicates: { kind: 'duplicates', match: [field] },
      standard: { kind: 'standard', field, scheme: { x: ['y'] } },
      sql: { kind: 'sql', query: 'select * from {table} where {totl} < 0' },
      reconcile: { kind: 'reconcile', fields: [field], with: [{ table: other }] },
      unchanged: { kind: 'unchanged', fields: [field] },
      metric: { kind: 'metric', metric: 'sum', field, min: 0 },
      freshness: { kind: 'freshness', field, maxAge: '1d' },
      change: { kind: 'change', metric: 'median', field, maxIncrease: 1 },
      anomaly: { kind: 'anomaly', metric: 'sum', field },
      drift: { kind: 'drift', field },
      capitals: { kind: 'required', field: 'TOTL' },
      bound: { kind: 'required', field: 'x', bind: { x: field } },
      grouped: { ...PRESENT, groupBy: [field] },
      filtered: { ...PRESENT, where: '{totl} > 0' },
      bareFilter: { ...PRESENT, where: 'totl > 0' },
      bareExpression: { kind: 'expression', expect: 'Totl > 0' },
      bareSql: { kind: 'sql', query: 'select * from {table} o where o.totl < 0' },
      bareBinding: { kind: 'required', field: 'x', bind: { x: { sql: 'totl + 1' } } },
      bareMetric: { kind: 'metric', metric: 'own', min: 0 },
      bareReference: { kind: 'reference', field: 'id', in: { table: other }, where: 'totl > 0' },
    });
    const other = { columns: ['id:integer', 'totl:integer'], rows: [[1, 2]] };
    const more = { others: { other }, task: { key: 'id' }, metrics: { own: { sql: 'sum(totl)' } } };
    const found = byMessage(await run(ORDERS, rules, more));
    expect(found).toEqual({ [Object.keys(found)[0]!]: Object.keys(rules({ other })) });
    expect(Object.keys(found)[0]).toMatch(MISSING);
  });

  test.each([{ key: 'totl' }, { window: 'totl' }, { where: '{totl} > 0' }, { where: 'totl > 0' }])(
    'so has every rule of a task with %j',
    async (task) => {
      const found = byMessage(
        await run(ORDERS, { a: PRESENT, b: { kind: 'range', field: 'total', min: 0 } }, { task }),
      );
      expect(Object.entries(found)).toEqual([[expect.stringMatching(MISSING), ['a', 'b']]]);
    },
  );

  test("a column that another table lacks is not taken for the task's own", async () => {
    const rules = ({ other }) => ({
      named: { kind: 'reference', field: 'id', in: { table: other, column: 'totl' } },
      bare: { kind: 'reference', field: 'id', in: { table: other, where: 'totl > 0' } },
    });
    expect(Object.keys(byMessage(await run(ORDERS, rules, { others: { other: ORDERS } })))).toEqual([
      expect.stringMatching(/^There is no column "totl" in t\d+[.\w]*\. The nearest are: total/),
      'There is no column "totl". Correct the name in the SQL.',
    ]);
  });

  test('a missing table or file has one message, wherever it is named', async () => {
    const [table, inSql] = SUITE === 'core' || SUITE === 'storage' ? ['t1x.csv', '"t1x.csv"'] : ['t1x', 't1x'];
    const rules = {
      reference: { kind: 'reference', field: 'id', in: { table } },
      query: { kind: 'reference', field: 'id', in: { query: `select id from ${inSql}` } },
      reconcile: { kind: 'reconcile', key: ['id'], with: [{ table }] },
      sql: { kind: 'sql', query: `select * from ${inSql}` },
      expression: { kind: 'expression', expect: `{id} in (select id from ${inSql})` },
    };
    const project = await prepare(ORDERS, rules);
    const found = byMessage(await project.evaluate());
    const cause = /^(Source "data" has no table "t1x"\.|No file is named "t1x.csv")/;
    expect(Object.entries(found)).toEqual([[expect.stringMatching(cause), Object.keys(rules)]]);

    const config = parse(project.read('assay.yaml'));
    for (const place of [{ table }, { table: undefined, query: `select * from ${inSql}` }]) {
      project.write({ 'assay.yaml': { ...config, tasks: { t: { ...config.tasks.t, ...place } } } });
      expect(byMessage(await project.evaluate())).toEqual(found);
    }
  });
});
