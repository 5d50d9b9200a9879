import { parse } from 'yaml';
import { NO_HISTORY } from '../../src/engine/history.js';
import type { Result } from '../../src/engine/result.js';
import { RULE_KINDS } from '../../src/rules/index.js';
import { onEveryBackend } from '../helpers/backends.js';
import { inOwnClient } from '../helpers/own-client.js';
import { byRule, FILES } from '../helpers/project.js';

const ORDERS = {
  columns: ['id:integer', 'n:integer', 'net:number', 'code', 'shop', 'day:date', 'at:timestamp', 'price', 'seen'],
  rows: [
    [1, 1, 1.5, 'A-1', 'x', '2027-03-08', '2027-03-08 00:00:00', '1.50', '2027-03-08 00:30'],
    [2, -2, 2, 'a-1', 'x', '2027-03-08', '2027-03-08 23:59:59.999999', '-3', '2027-03-08T23:30:00Z'],
    [3, -3, -1, 'A-1', 'y', '2027-03-09', '2027-03-09 00:00:00', 'many', '2027-03-09 00:30'],
    [4, 4, null, ' \t\u00a0', 'y', '2027-03-09', '2027-03-09 10:15:00', '7', '2027-02-30'],
    [5, null, 5, null, 'y', '2027-03-09', '2027-03-09 23:30:00', null, '2027-03-09 23:30'],
    [6, -6, 6, 'B-22 ', null, '2027-03-10', '2027-03-10 00:00:00', '7.0', null],
    [7, 1, 1, 'A-1', 'x', '2027-03-07', '2027-03-07 23:59:00', '', '2027-03-07 23:30'],
  ],
};
const CODES = {
  columns: ['code', 'n:integer', 'standard'],
  rows: [
    ['A-1', 1, 'A-1'],
    ['B-22', -6, 'B-22'],
    ['a-1', 9, 'A-1'],
    [null, null, null],
  ],
};
const BERLIN = { source: { timezone: 'Europe/Berlin' }, timezone: 'Europe/Berlin' };

/** For each kind: rules, with the ids of the rows that fail them. Null for a kind that is judged in scratch. */
const casesOf = (table): Record<string, [object, number[] | null][]> => ({
  required: [
    [{ field: 'code' }, [4, 5]],
    [{ field: 'n' }, [5]],
    [{ field: 'net', where: "{shop} = 'y'" }, [4]],
  ],
  type: [
    [{ field: 'price', type: 'number' }, [3]],
    [{ field: 'seen', type: 'date' }, [4]],
  ],
  range: [
    [{ field: 'n', min: 0 }, [2, 3, 6]],
    [{ field: 'net', min: 0, max: 5 }, [3, 6]],
    [{ field: 'price', min: 0 }, [2, 3]],
    [{ field: 'day', min: '2027-03-08' }, [7]],
    [{ field: 'at', max: '2027-03-09' }, [4, 5, 6]],
    [{ field: 'at', below: 'now - 7h' }, [5, 6]],
    [{ field: 'seen', min: '2027-03-09T00:15' }, [1, 4, 7]],
  ],
  length: [[{ field: 'code', max: 3 }, [6]]],
  values: [
    [{ field: 'code', allowed: ['A-1', 'B-22'] }, [2, 6]],
    [{ field: 'code', forbidden: ['a-1'], ignoreCase: true }, [1, 2, 3, 7]],
    [{ field: 'n', allowed: [1, -2] }, [3, 4, 6]],
  ],
  pattern: [
    [{ field: 'code', match: '^[A-Z]-\\d$' }, [2, 6]],
    [{ field: 'code', notMatch: '\\s' }, [6]],
  ],
  format: [[{ field: 'code', format: 'hostname' }, [6]]],
  expression: [
    [{ expect: "({n}, {shop}) <> (-3, 'y')" }, [3]],
    [{ expect: '{net} >= {n} + 1' }, [1, 7]],
    [{ expect: "{n} between 0 and 3 or {shop} = 'y' -- or so" }, [2]],
    [{ expect: '{net} / ({id} - 1) <> 0' }, [1]],
    [{ expect: '{net} / 7 * 7000 > 999.9 or {id} = 1' }, [3]],
    [{ expect: '{price} > 0' }, [2, 3]],
    [{ expect: "not ({code} = 'A-1' and id > 1)" }, [3, 7]],
  ],
  unique: [
    [{ field: 'n' }, [1, 7]],
    [{ field: 'code' }, [1, 3, 7]],
    [{ field: 'code', where: 'id > 1' }, [3, 7]],
    [{ fields: ['code', 'shop'] }, [1, 4, 5, 7]],
    [{ field: 'amount', bind: { amount: 'price' } }, [3, 4, 6]],
  ],
  reference: [
    [{ field: 'code', in: { table } }, [6]],
    [{ field: 'n', in: { table, where: "{code} like 'A%'" } }, [2, 3, 4, 6]],
    [{ fields: ['code', 'n'], in: { table } }, [2, 3, 6]],
    [{ field: 'price', in: { query: `select n + 6 as price from ${table}` } }, [1, 2, 3]],
  ],
  dependency: [[{ field: 'shop', from: ['code'] }, [3]]],
  standard: [
    [{ field: 'code', scheme: { 'A-1': ['a-1', 'A-1'] } }, [2]],
    [{ field: 'code', in: { table, variant: 'code' } }, [2]],
    [{ field: 'code', forms: ['A-1'] }, [2]],
  ],
  sql: [
    [{ query: 'select * from {table} where {n} < 0 -- refunds' }, [2, 3, 6]],
    [{ query: 'with low as (select * from {table} where n < 0) select * from low;', where: 'id > 2' }, [3, 6]],
  ],
  duplicates: [[{ match: ['code'] }, null]],
  reconcile: [[{ key: ['id'], fields: [], with: [{ query: `select n as id from ${table} where n > 0` }] }, null]],
  // Its first run only lays a baseline.
  unchanged: [[{}, null]],
});

onEveryBackend((_, prepare) => {
  /** The ids that the statement of each result lists, by window. */
  async function listed(project, setting = {}, columns?) {
    const { data } = parse(project.read('assay.yaml')).sources;
    const windows: Record<string, number[] | null>[] = [];
    for (const evaluation of await project.evaluateWindows(setting)) {
      const ids = {};
      for (const [name, { status, message, failed, rowsSql }] of Object.entries<Result>(byRule(evaluation))) {
        if (status === 'error') throw new Error(`${name}: ${message}`);
        const rows = rowsSql && (await inOwnClient(data, rowsSql));
        if (rows) {
          // What a clipboard or a terminal would change.
          expect(rowsSql).not.toMatch(/(?![ \n])[\p{C}\p{Z}]/u);
          expect([name, rows.length]).toEqual([name, failed]);
          if (columns) expect(Object.keys(rows[0])).toEqual(columns.map((column) => column.split(':')[0]));
        }
        if (rows || status === 'fail') ids[name] = rows?.map(({ id }) => Number(id)).sort((a, b) => a - b) ?? null;
      }
      windows.push(ids);
    }
    return windows;
  }

  test('every kind of row rule has a case', () => {
    const kinds = RULE_KINDS.filter(({ family }) => family === 'row').map(({ name }) => name);
    expect(Object.keys(casesOf('t')).sort()).toEqual(kinds.sort());
  });

  if (SUITE !== 'servers' && SUITE !== 'trino') {
    test('what is judged in DuckDB has none, since no client reads it as Assay does', async () => {
      expect(await listed(await prepare(ORDERS, { r: { kind: 'required', field: 'n' } }))).toEqual([{ r: null }]);
    });
    return;
  }

  test.each(Object.keys(casesOf('t')))('%s lists just the failing rows, with their own columns', async (kind) => {
    const rules = ({ codes }) =>
      Object.fromEntries(casesOf(codes)[kind]!.map(([rule], at) => [`r${at}`, { kind, ...rule }]));
    const more = { ...BERLIN, others: { codes: CODES }, task: { key: 'id' }, fields: { amount: { type: 'number' } } };
    const [ids] = await listed(await prepare(ORDERS, rules, more), {}, ORDERS.columns);
    expect(casesOf('t')[kind]!.map((_, at) => ids![`r${at}`] ?? null)).toEqual(
      casesOf('t')[kind]!.map(([, wanted]) => wanted),
    );
  });

  test('every kind keeps to its filters, window and group', async () => {
    const rules = ({ codes }) =>
      Object.fromEntries(
        Object.entries(casesOf(codes))
          .filter(([kind, [first]]) => first![1] && kind !== 'sql')
          .map(([kind, [first]]) => [kind, { kind, ...first![0], groupBy: ['shop'], where: 'id <> 17 or id is null' }]),
      );
    const twice = {
      ...ORDERS,
      rows: [...ORDERS.rows, ...ORDERS.rows.map(([id, ...rest]) => [Number(id) + 10, ...rest])],
    };
    twice.rows.push([21, 1, 1, 'A-1', 'y', '2027-03-09', '2027-03-09 01:00:00', '1', null]);
    const task = { window: 'at', where: '{id} <> 12' };
    const project = await prepare(
      twice,
      (names) => ({
        ...rules(names),
        dependency: { kind: 'dependency', field: 'n', from: ['code'], groupBy: ['shop'] },
      }),
      { ...BERLIN, others: { codes: CODES }, task },
    );
    const windows = await listed(project, { range: { from: '2027-03-08', to: '2027-03-10' } }, ORDERS.columns);
    expect(windows).toMatchObject([
      { 'range[x]': [2], 'values[x]': [2] },
      { 'range[y]': [3, 13], 'required[y]': [4, 5, 14, 15], 'dependency[y]': [21] },
      { 'range[(missing)]': [6, 16], 'reference[(missing)]': [6, 16], 'unique[x]': [1, 7, 11] },
    ]);
  });

  const ALL = { r: { kind: 'range', field: 'id', max: 0 } };

  test.each([
    [
      'day',
      [
        [1, 2],
        [3, 4, 5],
      ],
    ],
    [
      'at',
      [
        [1, 2],
        [3, 4, 5],
      ],
    ],
    ['seen', [[1], [2, 3, 5]]],
  ])('each window on %s has its own rows, alone or in one scan', async (window, ids) => {
    const project = await prepare(ORDERS, ALL, { ...BERLIN, task: { window } });
    const both = await listed(project, { range: { from: '2027-03-08', to: '2027-03-09' } });
    expect(both.map(({ r }) => r)).toEqual(ids);
    expect((await listed(project)).at(-1)!.r).toEqual(ids[1]);
  });

  test('windows of an hour, and those of a lookback', async () => {
    const window = { field: 'at', size: 'hour', lookback: 8 };
    const windows = await listed(await prepare(ORDERS, ALL, { ...BERLIN, task: { window, allowEmpty: true } }), {
      range: { from: '2027-03-09T22:00', to: '2027-03-10T01:00' },
    });
    expect(windows.flatMap(({ r }) => (r ? [r] : []))).toEqual([[5], [6]]);
  });

  test('the hours in which the clocks change', async () => {
    const times = ['03-28 01:30', '03-28 03:30', '10-31 01:30', '10-31 02:30', '10-31 03:30'];
    const table = {
      columns: ['id:integer', 'at:timestamp'],
      rows: times.map((time, at) => [at + 1, `2026-${time}:00`.replace('2026', '2027')]),
    };
    const task = { window: { field: 'at', size: 'hour' }, allowEmpty: true };
    const project = await prepare(table, ALL, { ...BERLIN, task });
    const idsOn = async (day) =>
      (await listed(project, { range: { from: `${day}T00:00`, to: `${day}T05:00` } })).flatMap(({ r }) => r ?? []);
    expect([await idsOn('2027-03-28'), await idsOn('2027-10-31')]).toEqual([
      [1, 2],
      [3, 4, 5],
    ]);
  });

  test.each([
    ['id', '4', [5, 6, 7]],
    ['at', '2027-03-09T09:15:00Z', [5, 6]],
  ])('a run lists the rows past the last one, by %s', async (field, value, ids) => {
    const project = await prepare(ORDERS, ALL, { ...BERLIN, task: { window: { field, size: 'run' } } });
    const { increment } = await project.evaluate();
    const history = { ...NO_HISTORY, watermark: async () => ({ ...increment.next, value, ties: 1 }) };
    expect(await listed(project, { history })).toEqual([{ r: ids }]);
    const [{ rowsSql }] = (await project.evaluate({ history })).results;
    expect(rowsSql).toMatch(/<=? (7|timestamp '2027-03-10 00:00:00.001')\n/);
  });

  test('a query, bindings and the date of the run', async () => {
    const rules = {
      bound: { kind: 'values', field: 'loud', forbidden: ['A-1'] },
      dated: { kind: 'range', field: 'id', max: 0, where: "{day} = date '{date}'" },
      own: { kind: 'sql', query: 'select * from {table} where {n} < 0', groupBy: ['shop'] },
    };
    const project = await prepare(ORDERS, rules, { task: { bind: { loud: { sql: 'upper({code})' } } } });
    const config = parse(project.read('assay.yaml'));
    const { table, ...task } = config.tasks.t;
    project.write({
      'assay.yaml': { ...config, tasks: { t: { ...task, query: `select * from ${table} where id > 1 -- so` } } },
    });
    expect(await listed(project, {}, ORDERS.columns)).toEqual([
      { bound: [2, 3, 7], dated: [6], 'own[x]': [2], 'own[y]': [3], 'own[(missing)]': [6] },
    ]);
  });

  test('groups of any value', async () => {
    const texts = [
      "it's",
      'a\\b',
      'a\\',
      '"q"',
      'A',
      'a',
      'a ',
      'é😀',
      'a\tb\r\n',
      'a\u00a0\\n',
      '50%_',
      '(missing)',
      'x'.repeat(900),
      '_t.x',
      '',
      null,
    ];
    const doubles = [0.1, 0.30000000000000004, 1e300, -2.5e-20, 123456.78901234567, null];
    const times = ['2027-03-09 10:00:00.123456', '2027-03-09 10:00:00.123457', null];
    const table = {
      columns: ['id:integer', 't', 'f:double', 'at:timestamp', 'day:date', 'd:number'],
      rows: texts.map((text, at) => [
        at + 1,
        text,
        doubles[at % 6],
        times[at % 3],
        at % 2 ? '2027-03-09' : null,
        at % 2 ? '-0.5' : '12345678901234567890.123456789',
      ]),
    };
    const groupings = [['t'], ['f'], ['at'], ['day', 'd']];
    const rules = Object.fromEntries(groupings.map((groupBy) => [groupBy.join('_'), { ...ALL.r, groupBy }]));
    const [ids] = await listed(await prepare(table, rules, BERLIN));
    for (const name of Object.keys(rules)) {
      const groups = Object.entries(ids!).filter(([label]) => label.startsWith(`${name}[`));
      expect(groups.flatMap(([, some]) => some).sort((a, b) => a! - b!)).toEqual(texts.map((_, at) => at + 1));
    }
  });

  test('no sensitive value is in it, and what passes or is judged in a copy has none', async () => {
    const rules = {
      grouped: { ...ALL.r, groupBy: ['shop'] },
      own: { kind: 'length', field: 'shop', min: 2 },
      warned: { kind: 'required', field: 'n', severity: 'warn' },
      tolerated: { kind: 'required', field: 'n', failAbove: 1 },
      across: { kind: 'reference', field: 'n', in: { source: 'files', table: 'list.csv' } },
    };
    const project = await prepare(ORDERS, rules, {
      fields: { shop: { sensitive: true } },
      sources: { files: FILES.data },
    });
    const [ids] = await listed(project.write({ 'list.csv': 'n\n1\n' }));
    const given = Object.entries(ids!).filter(([, some]) => some);
    expect(Object.fromEntries(given)).toEqual({ 'grouped[(missing)]': [6], own: [1, 2, 3, 4, 5, 7], warned: [5] });
  });

  test('the usual ones are as short as a person would write them', async () => {
    const rules = {
      required: { kind: 'required', field: 'n' },
      range: { kind: 'range', field: 'n', min: 0, max: 3 },
      values: { kind: 'values', field: 'n', allowed: [1, 4] },
      expression: { kind: 'expression', expect: '{n} = {id} + 1' },
    };
    const { results } = await (await prepare(ORDERS, rules, { ...BERLIN, task: { window: 'at' } })).evaluate();
    const start = `select *\nfrom t\nwhere at >= timestamp '2027-03-09 00:00:00'\n  and at < timestamp '2027-03-10 00:00:00'\n  and `;
    expect(results.map(({ rowsSql }) => rowsSql.replace(/["`]/g, '').replace(/t\d+/, 't'))).toEqual(
      ['n is null', '(n < 0 or n > 3)', 'n not in (1, 4)', 'n <> id + 1'].map((end) => start + end),
    );
  });

  test('a long list in many groups goes to the worst of them, and an endless one to none', async () => {
    const table = {
      columns: ['id:integer', 'g:integer'],
      rows: Array.from({ length: 1001 }, (_, at) => [at, Math.min(at, 999)]),
    };
    const list = (length) => Array.from({ length }, (_, at) => 10_000 + at);
    const rules = {
      short: { kind: 'values', field: 'id', allowed: list(2), groupBy: ['g'] },
      long: { kind: 'values', field: 'id', allowed: list(1000), groupBy: ['g'] },
      endless: { kind: 'values', field: 'id', allowed: list(8000) },
    };
    const { results } = await (await prepare(table, rules)).evaluate({ samples: false });
    const groupsOf = (name) =>
      results.filter(({ rule, rowsSql }) => rule === name && rowsSql).map(({ group }) => group);
    expect(groupsOf('short')).toHaveLength(1000);
    expect(groupsOf('long')).toContain('999');
    expect(groupsOf('long').length).toBeLessThan(150);
    expect(groupsOf('endless')).toEqual([]);
  });
});
