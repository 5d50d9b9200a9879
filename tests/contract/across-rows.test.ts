import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { failedRowsSink } from '../../src/outputs/failed-rows.js';
import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

onEveryBackend((check, prepare) => {
  test.each([
    [
      'email',
      ['a@example.com', "o'neil+x@mail.example.co.uk", 'zoë@bücher.example'],
      ['a@b', 'a b@example.com', 'a..b@example.com', 'a@example.com ', '@example.com', 'a@-x.com'],
    ],
    [
      'url',
      ['https://example.com', 'http://u:p@127.0.0.1:80/a?b#c'],
      ['example.com', 'http://', 'http://exa mple.com'],
    ],
    ['uuid', ['123e4567-E89b-12d3-a456-426614174000'], ['123e4567e89b12d3a456426614174000']],
    ['ipv4', ['0.0.0.0', '255.10.199.9'], ['256.1.1.1', '1.1.1', '01.1.1.1']],
    [
      'ipv6',
      ['::', '::1', '2001:db8::8a2e:370:7334', '1:2:3:4:5:6:7:8', '::ffff:1.2.3.4'],
      ['1::2::3', '1:2:3:4:5:6:7', '12345::'],
    ],
    ['hostname', ['localhost', 'a-b.example.com'], ['a_b', 'a..b', 'a-']],
    [
      'phone',
      ['+420 210 000 216', '(205) 325-8100', '+44 (0)20 7946 0000'],
      ['12345', '205x258100', '1234567890123456'],
    ],
  ])('the format %s', async (format, good, bad) => {
    const { r } = byRule(await check(column('v', ...good, ...bad), { r: { kind: 'format', field: 'v', format } }));
    expect(r.sample.rows.map(({ fields }) => fields[0]).sort()).toEqual(bad.toSorted());
  });

  test('dependency fails the odd ones out and all in a tie, and proposes the commonest value', async () => {
    const rows = [
      [1, 'Brno'],
      [1, 'Brno'],
      [1, 'brno'],
      [2, 'A'],
      [2, 'B'],
      [3, 'C'],
      [3, null],
      [null, 'D'],
    ];
    const { r } = byRule(
      await check(
        { columns: ['zip:integer', 'city'], rows },
        { r: { kind: 'dependency', from: 'zip', field: 'city' } },
      ),
    );
    expect(r).toMatchObject({ failed: 3, checked: 6, columns: ['city'] });
    expect(r.sample.rows.map(({ fields, proposed }) => `${fields[1]}→${proposed}`).sort()).toEqual([
      'A→null',
      'B→null',
      'brno→Brno',
    ]);
  });

  test('an sql rule counts what its query returns, within the filters', async () => {
    const table = {
      columns: ['id:integer', 'region', 'n:integer'],
      rows: [
        [1, 'N', -1],
        [2, 'S', -1],
        [3, 'N', 5],
        [4, 'W', -1],
      ],
    };
    const run = await check(
      table,
      {
        plain: { kind: 'sql', query: 'select * from {table} where {n} < 0;' },
        aliased: {
          kind: 'sql',
          query: "with x as (select t.* from {table} t) select id from x where region = 'N'",
          where: '{n} < 0',
        },
        grouped: { kind: 'sql', query: 'select * from {table} where {n} < 0', groupBy: 'region' },
      },
      { task: { key: 'id', where: "region <> 'W'" } },
    );
    expect(verdicts(run)).toEqual({
      plain: 'fail 2/3',
      aliased: 'fail 1/2',
      'grouped[N]': 'fail 1/2',
      'grouped[S]': 'fail 1/1',
    });
    expect(byRule(run).aliased.sample.rows).toEqual([{ key: ['1'], fields: [] }]);
  });

  test('row rules judge each group apart', async () => {
    const rows = [
      ['N', 1],
      ['N', 1],
      ['N', 2],
      ['S', 1],
      [null, 3],
      [null, 3],
    ];
    const run = await check(
      { columns: ['g', 'n:integer'], rows },
      {
        range: { kind: 'range', field: 'n', max: 1, groupBy: 'g', failAbove: '50%' },
        unique: { kind: 'unique', field: 'n', groupBy: 'g' },
      },
    );
    expect(verdicts(run)).toEqual({
      'range[N]': 'pass 1/3',
      'range[S]': 'pass 0/1',
      'range[(missing)]': 'fail 2/2',
      'unique[N]': 'fail 2/3',
      'unique[S]': 'pass 0/1',
      'unique[(missing)]': 'fail 2/2',
    });
    expect(byRule(run)['unique[(missing)]'].sample.rows).toHaveLength(2);
  });

  test('a reference may look in another source, and compares by type', async () => {
    const table = {
      columns: ['code', 'price:number', 'day:date'],
      rows: [
        ['a', '1.5', '2027-03-25'],
        ['A', '2', '2027-03-26'],
        [null, null, null],
      ],
    };
    const rules = Object.fromEntries(
      ['code', 'price', 'day'].map((field) => [
        field,
        { kind: 'reference', field, in: { source: 'lists', table: 'list.csv' } },
      ]),
    );
    const project = await prepare(table, rules, {
      sources: { lists: { type: 'files', path: 'lists' } },
      fields: { price: { type: 'number' }, day: { type: 'date' } },
    });
    project.write({ 'lists/list.csv': 'code;price;day\na;1,50;25.03.2027\n;;26.04.2027\n' });
    const run = await project.evaluate({ wholeRows: true, rowSink: failedRowsSink(project.path('out'), false) });
    expect(verdicts(run)).toEqual({ code: 'fail 1/2', price: 'fail 1/2', day: 'fail 1/2' });
    expect(parse(readFileSync(project.path('out/t.price.csv')), { columns: true })).toMatchObject([
      { code: 'A', day: '2027-03-26' },
    ]);
  });

  test('missing spellings are NULL for every rule, and a binding may be SQL', async () => {
    const table = {
      columns: ['t', 'n:integer'],
      rows: [
        ['N/A', -999],
        ['-', 1],
        [' ab', 2],
        ['AB', 3],
      ],
    };
    const run = await check(
      table,
      {
        t: { kind: 'required', field: 't' },
        n: { kind: 'metric', metric: 'min', field: 'n', min: 0 },
        cleaned: { kind: 'unique', field: 't', bind: { t: { sql: 'upper(trim({t}))' } } },
        derived: { kind: 'range', field: 'doubled', max: 4 },
      },
      {
        source: { missing: ['N/A', '-'] },
        fields: { n: { type: 'integer', missing: [-999] } },
        task: { bind: { doubled: { sql: '2 * {n}' } } },
      },
    );
    expect(verdicts(run)).toEqual({ t: 'fail 2/4', n: 'pass 1', cleaned: 'fail 2/2', derived: 'fail 1/3' });
    expect(byRule(run).derived.columns).toEqual(['n']);
  });

  test('schema finds columns that are missing, retyped or new', async () => {
    const table = { columns: ['id:integer', 'name', 'extra'], rows: [[1, 'a', 'b']] };
    const { good, bad, strict } = byRule(
      await check(table, {
        good: { kind: 'schema', columns: { id: 'bigint', NAME: 'text' }, allowExtra: true },
        bad: { kind: 'schema', columns: { id: 'number', name: 'date', gone: 'any' }, allowExtra: true },
        strict: { kind: 'schema', columns: { id: 'integer', name: 'text' } },
      }),
    );
    expect([good.status, bad.status, strict.status]).toEqual(['pass', 'fail', 'fail']);
    expect(bad.columns).toEqual(['gone', 'name']);
    expect(strict.columns).toContain('extra');
  });

  test('change compares with the last good run', async () => {
    const past = (value, good) => ({ at: new Date(0), value, good, state: null });
    const project = await prepare(column('v:integer', 20, 30), {
      fell: { kind: 'change', metric: 'sum', field: 'v', maxDecrease: '49.9%' },
      within: { kind: 'change', metric: 'sum', field: 'v', maxDecrease: 50, maxIncrease: 0 },
    });
    expect(verdicts(await project.evaluate())).toEqual({ fell: 'skip', within: 'skip' });
    const history = { results: async () => new Map([[null, [past('100', true), past('50', false)]]]) };
    expect(verdicts(await project.evaluate({ history }))).toEqual({ fell: 'fail 50', within: 'pass 50' });
  });

  test('a sensitive column is masked wherever it would show, and no error quotes a cell', async () => {
    const table = {
      columns: ['contact', 'salary:integer', 'note'],
      rows: [
        ['ann@secret', 987654, 'hush'],
        ['ann@secret', 987654, 'hush'],
      ],
    };
    const project = await prepare(
      table,
      {
        format: { kind: 'format', field: 'email', format: 'email', groupBy: 'contact' },
        direct: { kind: 'length', field: 'contact', max: 1 },
        derived: { kind: 'length', field: 'upper', max: 1, bind: { upper: { sql: 'lower(contact)' } } },
        top: { kind: 'metric', metric: 'max', field: 'salary', max: 1 },
        custom: { kind: 'metric', metric: 'pay', max: 1 },
        count: { kind: 'metric', metric: 'distinct_count', field: 'salary', max: 5 },
        renamed: { kind: 'sql', query: "select concat(contact, 'x') as who from {table}" },
        broken: { kind: 'expression', expect: 'cast(contact as integer) > 0' },
      },
      {
        fields: { email: { sensitive: true }, salary: { type: 'integer', sensitive: true } },
        metrics: { pay: { sql: 'min(salary)' } },
        task: { key: 'contact', bind: { email: 'contact' } },
      },
    );
    const run = await project.evaluate({ wholeRows: true, rowSink: failedRowsSink(project.path('out'), false) });
    expect(verdicts(run)).toMatchObject({
      direct: 'fail 2/2',
      derived: 'fail 2/2',
      renamed: 'fail 2/2',
      count: 'pass 1',
      top: expect.stringMatching(/^fail •••/),
    });
    expect(JSON.stringify(run)).not.toMatch(/secret|987654|hush/);
    expect(project.read('out/t.direct.csv')).toMatch(/•••.*hush/);
    expect(project.read('out/t.direct.csv') + project.read('out/t.renamed.csv')).not.toMatch(/secret|987654/);
  });

  test('more groups than the limit are refused', async () => {
    const table = { columns: ['n:integer'], rows: Array.from({ length: 1001 }, (_, index) => [index]) };
    expect(verdicts(await check(table, { r: { kind: 'required', field: 'n', groupBy: 'n' } })).r).toMatch(
      /^error .*more than 1,000 groups/,
    );
  });
});
