import fc from 'fast-check';
import { buildDocument } from '../../src/definitions/bind/build-config.js';
import { Dependencies } from '../../src/definitions/dependencies.js';
import { daemonOn } from '../helpers/daemon.js';
import { importOf } from '../helpers/import.js';
import { FILES, Project } from '../helpers/project.js';
import { GOOD } from '../helpers/scenario.js';

const task = (dependsOn, more = {}) => ({ source: 'data', table: 'a.csv', dependsOn, ...more });
const build = (tasks) => buildDocument({ sources: FILES, tasks });
const MART = task([], { table: undefined, tables: ['*.csv'] });

test.each([
  [{ a: task('b'), b: task('c'), c: task('a') }, 'tasks.a.dependsOn goes in a circle: a → b → c → a'],
  [{ a: task('a') }, 'a → a'],
  [{ a: task('mart.a.csv'), mart: { ...MART, dependsOn: 'a' } }, 'a → mart → a'],
  [{ orders: task([]), a: task('order') }, 'names the unknown task "order". Did you mean "orders"?'],
  [{ mart: MART, a: task('mart.a.json') }, 'names the unknown task "mart.a.json"'],
])('a circle or an unknown name is an error: %j', (tasks, message) => {
  expect(() => build(JSON.parse(JSON.stringify(tasks)))).toThrow(message);
});

test('"check" goes upstream first, through tasks that are not chosen, the tables of a pattern, and past one that is disabled', async () => {
  const tasks = {
    last: task(['off'], { tags: 'x' }),
    between: task('mart'),
    mart: { ...MART, tags: 'x' },
    off: task(['between'], { enabled: false }),
  };
  const project = new Project({ 'assay.yaml': { sources: FILES, tasks }, 'a.csv': GOOD, 'b.csv': GOOD });
  const { runs } = JSON.parse((await project.cli(['check', '--json', '--tag', 'x'])).stdout);
  expect(runs.map((run) => run.task)).toEqual(['mart.a.csv', 'mart.b.csv', 'last']);
});

test('any choice of tasks keeps its members, and has each after all that it depends on', () => {
  const graphs = fc.array(fc.record({ above: fc.array(fc.nat()), rank: fc.nat(), isChosen: fc.boolean() }), {
    maxLength: 12,
  });
  const property = fc.property(graphs, (nodes) => {
    const all = nodes.map(({ above, ...rest }, index) => ({
      ...{ ...rest, name: `t${index}`, definition: `t${index}` },
      dependsOn: index ? above.map((other) => `t${other % index}`) : [],
    }));
    const [dependencies, chosen] = [new Dependencies(all), all.filter(({ isChosen }) => isChosen)];
    const order = dependencies.upstreamFirst(chosen.toSorted((a, b) => a.rank - b.rank)).map(({ name }) => name);
    expect(order.toSorted()).toEqual(chosen.map(({ name }) => name).sort());
    for (const [index, name] of order.entries())
      expect(dependencies.allOf(name, 'upstream').filter((other) => order.indexOf(other) > index)).toEqual([]);
  });
  fc.assert(property, { seed: 16 });
});

test('the dashboard renames a task in those that depend on it, and does not delete it from under them', async () => {
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: FILES }, 'a.csv': GOOD }));
  await daemon.put('/api/definitions/tasks/a', { body: task([]) });
  await daemon.put('/api/definitions/tasks/b', { body: task(['a']) });
  await daemon.put('/api/definitions/tasks/c', { body: task([]), was: 'a', basedOn: 1 });
  expect((await daemon.get('/api/tasks?task=b')).items[0].dependsOn).toEqual(['c']);
  const refusal = await daemon.send('DELETE', '/api/definitions/tasks/c?basedOn=1');
  expect((await refusal.json()).error).toContain('is in use by');
});

describe('an import from dbt', () => {
  const tested = (name) => ({ name, columns: [{ name: 'id', tests: ['not_null'] }] });
  const imported = (models, names, sources = []) =>
    importOf('dbt', {
      'dbt_project.yml': { name: 'shop' },
      'models/schema.yml': { models: names.map(tested), sources },
      ...Object.fromEntries(Object.entries(models).map(([name, code]) => [`models/${name}`, code])),
    }).dependsOn;

  test('follows ref and source, through models that have no tests', () => {
    const models = {
      'stg.sql':
        "{{ config(materialized='ephemeral') }} select * from {{ source('raw', 'orders') }} {# ref('report') #} -- feeds ref('lone')",
      'orders.sql': `select * from {{ ref("stg") }} join {{ref('shop', 'stg')}} join {{ ref(var('x')) }} join {{ ref('absent') }}`,
      'report.py': 'def model(dbt, session):\n  return dbt.ref("orders").join(dbt.source("raw", "orders"))',
      'lone.sql': "select href(1), my.ref('orders')",
    };
    expect(imported(models, ['orders', 'report', 'lone'], [{ name: 'raw', tables: [tested('orders')] }])).toEqual({
      orders: ['raw_orders'],
      report: ['orders', 'raw_orders'],
    });
  });

  test('makes no circle of a project that has one', () => {
    const models = { 'a.sql': "{{ ref('b') }} {{ ref('a') }}", 'b.sql': "{{ ref('c') }}", 'c.sql': "{{ ref('a') }}" };
    expect(imported(models, ['a', 'b'])).toEqual({ a: ['b'] });
  });
});
