import { parse } from 'csv-parse/sync';
import { failedRowsSink } from '../../src/outputs/failed-rows.js';
import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

const FILES = { sources: { files: { type: 'files', path: 'other' } } };

onEveryBackend((check, prepare) => {
  test('reconcile compares by key and by type, and names the fields', async () => {
    const rows = [
      ['m-2', '1.5', '2027-03-25', 'a'],
      ['m1', '2', '2027-03-25', null],
      ['m-10', '3', '2027-03-25', 'x'],
      ['mz', '4', '2027-03-25', 'a'],
      ['here', '1', null, null],
      ['MZ', '4', null, 'a'],
    ];
    const other = { source: 'files', table: 'b.csv', bind: { note: 'remark' } };
    const project = await prepare(
      { columns: ['id', 'price:number', 'day:date', 'note'], rows },
      {
        exact: { kind: 'reconcile', with: [other], fields: ['price', 'day', 'note'] },
        loose: { kind: 'reconcile', with: other, fields: 'price', tolerance: '1%' },
      },
      { ...FILES, task: { key: 'id' }, fields: { price: { type: 'number' }, day: { type: 'date' } } },
    );
    project.write({
      'other/b.csv':
        'id;price;day;remark\nmz;4,01;25.03.2027;a\nm-10;3;25.03.2027;X\nm1;2,000;25.03.2027;\nm-2;1,50;25.03.2027;a\nm-2;9;25.03.2027;a\nthere;1;;\n',
    });
    const { exact, loose } = byRule(
      await project.evaluate({ wholeRows: true, rowSink: failedRowsSink(project.path('out'), false) }),
    );
    expect(exact).toMatchObject({
      status: 'fail',
      checked: 8,
      failed: 6,
      counts: { identical: 2, changed: 2, new: 2, deleted: 2 },
      columns: ['id', 'price', 'note'],
    });
    expect(loose.counts).toEqual({ identical: 4, changed: 0, new: 2, deleted: 2 });
    const listed = parse(project.read('out/t.exact.csv'), { columns: true }).map(({ id, _difference, _changed }) =>
      `${id} ${_difference} ${_changed}`.trim(),
    );
    expect(listed.sort()).toEqual([
      'MZ new',
      'here new',
      'm-10 changed note',
      'm-2 deleted',
      'mz changed price',
      'there deleted',
    ]);
  });

  test('with three tables it says how often each agrees with the majority', async () => {
    const table = (...values) => ({
      columns: ['id:integer', 'v'],
      rows: values.flatMap((value, index) => (value ? [[index, value]] : [])),
    });
    const { r } = byRule(
      await check(
        table('a', 'a', 'a', 'a', 'p', 'a'),
        ({ b, c }) => ({
          r: {
            kind: 'reconcile',
            with: [
              { name: 'b', table: b },
              { name: 'c', table: c },
            ],
          },
        }),
        {
          task: { key: 'id' },
          others: { b: table('a', 'a', 'a', 'x', 'q', 'a'), c: table('a', 'y', 'y', 'a', 'r', null) },
        },
      ),
    );
    expect(r).toMatchObject({
      counts: { identical: 1, changed: 5, new: 0, deleted: 0 },
      agreement: { t: { v: 100 }, b: { v: 80 }, c: { v: 50 } },
    });
    expect(r.message).toContain('c agrees least with the majority, on v (50.0%)');
  });

  test('a field that only two of three tables have is compared between those two', async () => {
    const table = (columns, ...rows) => ({
      columns: ['id:integer', ...columns],
      rows: rows.map((row, id) => [id, ...row]),
    });
    const own = table(['v', 'w'], ['a', 'a'], ['a', 'a'], ['a', 'a']);
    const others = {
      b: table(['v', 'w', 'x'], ['a', 'a', 'a'], ['a', 'wrong', 'a'], ['a', 'a', 'a']),
      c: table(['v', 'x', 'alone'], ['a', 'a', 'a'], ['a', 'a', 'a'], ['a', 'wrong', 'a']),
    };
    const rules = ({ b, c }) => ({
      r: { kind: 'reconcile', with: [b, c] },
      named: { kind: 'reconcile', with: [b, c], fields: ['w'] },
    });
    const { r, named } = byRule(await check(own, rules, { task: { key: 'id' }, others }));
    expect(r).toMatchObject({ message: '2 of 3 rows differ: 2 changed (in w, x)', columns: ['w'] });
    expect(Object.values(r.agreement).map(({ v, w, x }) => [v, w, x])).toEqual(
      Array(3).fill([100, undefined, undefined]),
    );
    expect(named.message).toContain('There is no column "w"');
  });

  test('a control total must equal that of another table, group by group', async () => {
    const equals = { source: 'files', table: 'b.csv' };
    const project = await prepare(
      {
        columns: ['g', 'n:number'],
        rows: [
          ['a', '0.1'],
          ['a', '0.2'],
          ['b', '5'],
        ],
      },
      {
        exact: { kind: 'metric', metric: 'sum', field: 'n', equals },
        close: { kind: 'metric', metric: 'sum', field: 'n', equals, tolerance: 0.01 },
        each: { kind: 'metric', metric: 'sum', field: 'n', equals, groupBy: 'g' },
      },
      FILES,
    );
    project.write({ 'other/b.csv': 'g,n\na,0.30\nc,5.01\n' });
    expect(verdicts(await project.evaluate())).toEqual({
      exact: 'fail 5.3',
      close: 'pass 5.3',
      'each[a]': 'pass 0.3',
      'each[b]': 'fail 5',
      'each[c]': 'fail null',
    });
  });

  test('duplicates links rows through any of several lists, and proposes the usual spelling', async () => {
    const rows = [
      [1, 'Müller GmbH', null],
      [2, 'MULLER', '+420 210 000 216'],
      [3, 'Müller GmbH', null],
      [4, 'Other', '210000216'],
      [5, 'Alone', null],
      [6, null, null],
    ];
    const any = [[{ field: 'name', as: 'organization' }], [{ field: 'phone', as: 'phone' }]];
    const { r, both } = byRule(
      await check(
        { columns: ['id:integer', 'name', 'phone'], rows },
        { r: { kind: 'duplicates', any }, both: { kind: 'duplicates', match: any.flat() } },
        { task: { key: 'id' } },
      ),
    );
    expect(r).toMatchObject({ failed: 4, checked: 5, counts: { clusters: 1 } });
    expect(r.sample.rows.map(({ fields, proposed }) => `${fields[0]} ${proposed}`)).toEqual(
      Array(4).fill('1 Müller GmbH'),
    );
    expect(both).toMatchObject({ status: 'pass', checked: 2 });
  });

  test('standard proposes the standard form, from a list or a table', async () => {
    const project = await prepare(
      column('v', 'USA', 'U.S.', 'usa', 'United States', 'Czechia', null),
      ({ forms }) => ({
        list: { kind: 'standard', field: 'v', scheme: { 'United States': ['USA', 'U.S.', 'United States'] } },
        table: { kind: 'standard', field: 'v', scheme: { table: forms } },
        file: {
          kind: 'standard',
          field: 'v',
          scheme: { source: 'files', table: 'forms.csv', variant: 'was', standard: 'is' },
        },
      }),
      {
        ...FILES,
        others: {
          forms: {
            columns: ['variant', 'standard'],
            rows: [
              ['USA', 'United States'],
              ['U.S.', 'United States'],
            ],
          },
        },
      },
    );
    const { results } = await project
      .write({ 'other/forms.csv': 'was,is\nUSA,United States\nU.S.,United States\n' })
      .evaluate();
    expect(results.map(({ failed, checked, sample }) => `${failed}/${checked} ${sample.rows[0].proposed}`)).toEqual(
      Array(3).fill('2/5 United States'),
    );
  });
});
