import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { windowsIn } from '../../src/definitions/windows.js';
import { evaluate } from '../../src/engine/evaluate.js';
import { NO_HISTORY } from '../../src/engine/history.js';
import { previewPlan } from '../../src/engine/explain.js';
import { planTask } from '../../src/engine/plan/plan-task.js';
import { prepareTask } from '../../src/engine/prepare/prepare-task.js';
import { RULE_KINDS } from '../../src/rules/index.js';
import { withSources } from '../../src/sources/open-sources.js';
import { collect } from '../../src/support/collections.js';
import { maskWith } from '../../src/support/mask.js';
import { onEveryBackend } from '../helpers/backends.js';
import { NOW, verdicts } from '../helpers/project.js';

const ORDERS = {
  columns: ['n:integer', 't', 'day:date'],
  rows: [
    [1, 'x', '2027-03-07'],
    [-2, 'y', '2027-03-09'],
  ],
};

/** Notes each statement that the task's source is sent, and how many rows came back. */
async function watching(project, use) {
  const config = await loadConfig(project.configPath);
  return withSources(config.sources, { snapshot: true }, async (sources) => {
    const source = await sources.get('data');
    const query = source.query.bind(source);
    const sent: { text: string; rows?: number }[] = [];
    const columns = vi.spyOn(source, 'columns');
    vi.spyOn(source, 'query').mockImplementation(async function* (text, ...rest) {
      const noted = sent[sent.push({ text }) - 1]!;
      const rows = await collect(query(text, ...rest));
      noted.rows = rows.length;
      yield rows;
    });
    const task = config.tasks.get('t');
    // The rest describe the table, glance at its first rows, or survey how text is spelled, which takes a look for full-width digits.
    const reads = () => sent.filter(({ text }) => /\b_t\b/.test(text) && !/limit 0$|limit 1000\) _g$|０-９/.test(text));
    const run = (more = {}) => evaluate(task, { sources, now: NOW, history: NO_HISTORY, mask: maskWith(), ...more });
    return use({
      task,
      options: { sources, now: NOW },
      run,
      reads,
      calls: () => sent.length + columns.mock.calls.length,
    });
  });
}

onEveryBackend((_, prepare) => {
  test('row rules share one scan with their failing rows, and metrics have another', async () => {
    const rules = {
      a: { kind: 'required', field: 'n' },
      b: { kind: 'range', field: 'n', min: 0, where: "{t} = 'y'" },
      c: { kind: 'pattern', field: 't', match: 'x' },
      d: { kind: 'metric', metric: 'sum', field: 'n', max: 0 },
      e: { kind: 'metric', metric: 'mean', field: 'n', max: 0 },
      f: { kind: 'metric', metric: 'doubled', min: 0 },
      g: { kind: 'freshness', field: 'day', maxAge: '1d' },
    };
    const project = await prepare(ORDERS, rules, { metrics: { doubled: { sql: '2 * max({n})' } } });
    await watching(project, async ({ run, reads }) => {
      const [evaluation] = await run({ samples: true });
      expect(verdicts(evaluation)).toMatchObject({ b: 'fail 1/1', c: 'fail 1/2', d: 'pass -1', f: 'pass 2' });
      expect(reads()).toHaveLength(2);
      expect(reads().flatMap(({ text }) => text.match(/sum\(/g) ?? [])).toHaveLength(1);
    });
  });

  test('a key and a reference that fail add one scan, with their rows', async () => {
    const rules = ({ other }) => ({
      a: { kind: 'range', field: 'n', min: 0 },
      b: { kind: 'unique', field: 't' },
      c: { kind: 'reference', field: 'n', in: { table: other } },
    });
    const repeated = { ...ORDERS, rows: [...ORDERS.rows, [3, 'x', '2027-03-09']] };
    const project = await prepare(repeated, rules, { others: { other: ORDERS }, task: { key: 'n' } });
    await watching(project, async ({ run, reads }) => {
      const [evaluation] = await run({ samples: true });
      expect(verdicts(evaluation)).toMatchObject({ a: 'fail 1/3', b: 'fail 2/3', c: 'fail 1/3' });
      const keysOf = ({ sample }) => sample.rows.flatMap(({ key }) => key).sort();
      expect(evaluation.results.slice(0, 3).map(keysOf)).toEqual([['-2'], ['1', '3'], ['3']]);
      // Trino has no snapshots, so it counts each rule first, and lists its rows after.
      expect(reads()).toHaveLength(SUITE === 'trino' ? 6 : 3);
    });
  });

  test('repeated values of a sensitive field are in no statement', async () => {
    const twice = { columns: ['mail'], rows: [['ada@example.com'], ['ada@example.com'], ['bob@example.com']] };
    const project = await prepare(
      twice,
      { r: { kind: 'unique', field: 'mail' } },
      { fields: { mail: { sensitive: true } } },
    );
    await watching(project, async ({ run, reads }) => {
      expect(verdicts((await run({ samples: true }))[0]).r).toBe('fail 2/3');
      expect(reads().filter(({ text }) => text.includes('ada@'))).toEqual([]);
    });
  });

  test('many windows share one scan, and the empty ones cost one statement over no rows', async () => {
    const rules = { count: { kind: 'metric', metric: 'row_count', min: 0 } };
    const project = await prepare(ORDERS, rules, { task: { window: 'day', allowEmpty: true } });
    await watching(project, async ({ task, run, reads }) => {
      const evaluations = await run({ windows: windowsIn(task, { from: '2027-03-05', to: '2027-03-09' }) });
      expect(evaluations.map((one) => verdicts(one).count)).toEqual([0, 0, 1, 0, 1].map((count) => `pass ${count}`));
      expect(reads().map(({ text }) => text.endsWith('where false'))).toEqual([false, true]);
    });
  });

  const ofEveryKind = ({ other }) => ({
    required: { kind: 'required', field: 't' },
    type: { kind: 'type', field: 't', type: 'number' },
    range: { kind: 'range', field: 'n', min: 0 },
    length: { kind: 'length', field: 't', max: 1 },
    values: { kind: 'values', field: 't', allowed: ['x'] },
    pattern: { kind: 'pattern', field: 't', match: 'x' },
    format: { kind: 'format', field: 't', format: 'email' },
    expression: { kind: 'expression', expect: '{n} > 0' },
    unique: { kind: 'unique', field: 't' },
    reference: { kind: 'reference', field: 't', in: { table: other } },
    dependency: { kind: 'dependency', field: 't', from: ['n'] },
    duplicates: { kind: 'duplicates', match: ['t'] },
    standard: { kind: 'standard', field: 't', scheme: { x: ['y'] } },
    sql: { kind: 'sql', query: 'select * from {table} where {n} < 0' },
    reconcile: { kind: 'reconcile', key: ['t'], with: [{ table: other }] },
    unchanged: { kind: 'unchanged' },
    metric: { kind: 'metric', metric: 'row_count', equals: { table: other } },
    freshness: { kind: 'freshness', field: 'day', maxAge: '1d' },
    schema: { kind: 'schema' },
    change: { kind: 'change', metric: 'median', field: 'n', maxIncrease: 1 },
    anomaly: { kind: 'anomaly', metric: 'row_count' },
    drift: { kind: 'drift', field: 'n' },
  });

  test('planning sends no statement, for any kind of rule', async () => {
    await watching(
      await prepare(ORDERS, ofEveryKind, { others: { other: ORDERS }, task: { key: 'n' } }),
      async ({ task, options, calls }) => {
        const prepared = await prepareTask(task, options);
        const before = calls();
        const { checks } = planTask(prepared);
        await new Promise((resolve) => setImmediate(resolve));
        expect(calls()).toBe(before);
        expect(checks.map(({ check, plan }) => (plan.ok ? check.kind : plan.error))).toEqual(RULE_KINDS);
      },
    );
  });

  test('a preview copies and measures no rows', async () => {
    await watching(
      await prepare(ORDERS, ofEveryKind, { others: { other: ORDERS }, task: { key: 'n' } }),
      async ({ task, options, reads }) => {
        const { checks } = await previewPlan(task, options);
        expect(checks.filter(({ plan }) => !plan.ok)).toEqual([]);
        expect(reads().filter(({ rows }) => rows)).toEqual([]);
      },
    );
  });
});
