import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

onEveryBackend((check) => {
  test('required fails on NULL, empty and blank; other rules leave those rows out', async () => {
    const run = await check(column('v', 'a', null, '', '  ', '\t', '\u00a0', ' b'), {
      required: { kind: 'required', field: 'v' },
      length: { kind: 'length', field: 'v', max: 1 },
      unique: { kind: 'unique', field: 'v' },
    });
    expect(verdicts(run)).toEqual({ required: 'fail 5/7', length: 'fail 1/2', unique: 'pass 0/2' });
  });

  test('type counts the values that do not convert', async () => {
    const run = await check(
      column('v', '1', '-2.50', '3.0', ' 4 ', '1e3', 'abc', 'NaN', 'Infinity', '0x1F', '1_000', '1x', null),
      {
        number: { kind: 'type', field: 'v', type: 'number' },
        integer: { kind: 'type', field: 'v', type: 'integer' },
        boolean: { kind: 'type', field: 'v', type: 'boolean' },
      },
    );
    expect(verdicts(run)).toEqual({ number: 'fail 6/11', integer: 'fail 7/11', boolean: 'fail 10/11' });
  });

  test('a date must be in the calendar', async () => {
    const good = [
      '2027-02-28',
      '2028-02-29',
      '2000-02-29',
      '2027-12-31 23:59:59',
      '2027-01-01T10:00:00+01:00',
      '2027-1-5',
    ];
    const bad = ['2027-02-29', '2027-02-30', '1900-02-29', '2027-04-31', 'epoch', '0000-00-00', '2027-01-01 25:00'];
    const run = await check(column('v', ...good, ...good, ...bad), {
      date: { kind: 'type', field: 'v', type: 'date' },
      timestamp: { kind: 'type', field: 'v', type: 'timestamp' },
    });
    expect(verdicts(run)).toEqual({ date: 'fail 7/19', timestamp: 'fail 7/19' });
  });

  test.each(['v', 'v:number', 'v:double'])('range has inclusive and exclusive bounds on %s', async (name) => {
    const run = await check(column(name, '0', '0.1', '5', '10', '10.000001', null), {
      inclusive: { kind: 'range', field: 'v', min: 0.1, max: 10 },
      exclusive: { kind: 'range', field: 'v', above: 0.1, below: 10 },
    });
    expect(verdicts(run)).toEqual({ inclusive: 'fail 2/5', exclusive: 'fail 4/5' });
  });

  test.each(['v', 'v:date', 'v:timestamp'])('range takes dates on %s', async (name) => {
    const run = await check(column(name, '2026-12-31', '2027-01-01', '2027-06-01'), {
      r: { kind: 'range', field: 'v', min: '2027-01-01' },
    });
    expect(verdicts(run)).toEqual({ r: 'fail 1/3' });
  });

  test('a value that does not convert fails a range, and the message says so', async () => {
    const { r } = byRule(await check(column('v', '1', '2', 'abc', '-1'), { r: { kind: 'range', field: 'v', min: 0 } }));
    expect(r).toMatchObject({
      failed: 2,
      checked: 4,
      columns: ['v'],
      message: '2 of 4 rows fail: 1 has v below 0, and 1 has a value in v that is not a valid number',
    });
  });

  test('length counts characters, not bytes', async () => {
    const run = await check(column('v', 'žluť', '😀😀😀😀', 'abc ', 'abcde'), {
      r: { kind: 'length', field: 'v', min: 4, max: 4 },
    });
    expect(verdicts(run)).toEqual({ r: 'fail 1/4' });
  });

  test('text compares exactly', async () => {
    const run = await check(column('v', "L'Aquila", 'Zürich', 'LAquila', 'ZÜRICH', 'Zürich ', 'Zurich', 'a\\b'), {
      allowed: { kind: 'values', field: 'v', allowed: ["L'Aquila", 'Zürich', 'a\\b'] },
      anyCase: { kind: 'values', field: 'v', allowed: ["L'Aquila", 'Zürich', 'a\\b'], ignoreCase: true },
      forbidden: { kind: 'values', field: 'v', forbidden: 'Zürich' },
      unique: { kind: 'unique', field: 'v' },
      distinct: { kind: 'metric', metric: 'distinct_count', field: 'v', min: 0 },
      expression: { kind: 'expression', expect: "{v} <> 'Zürich'" },
    });
    expect(verdicts(run)).toEqual({
      allowed: 'fail 4/7',
      anyCase: 'fail 3/7',
      forbidden: 'fail 1/7',
      unique: 'pass 0/7',
      distinct: 'pass 7',
      expression: 'fail 1/7',
    });
  });

  test.each([
    ['^K\\d{2}$', ['K42'], ['Kdd', 'k42', 'K42\n', 'K٤٢']],
    ['\\bcat\\b', ['a cat.', 'cat'], ['concatenate']],
    ['^a.b$', ['a😀b', 'a b'], ['a\nb']],
    ['(?i)^žluť\\-[a-c]+$', ['ŽLUŤ-aB'], ['zlut-a', 'žluť-d']],
    ['^\\p{Lu}[[:lower:]]+$', ['Čeněk'], ['čeněk', 'ČENĚK']],
    ["^[^\\s\\]\\\\'^-]+?$", ['ab_c'], ['a b', 'a]', 'a\\', "a'", 'a^', 'a-']],
    ['^\\w+\\W\\D$', ['a_1-x'], ['é-x', 'a-1']],
  ])('the pattern %s means the same on every source', async (match, good, bad) => {
    const run = await check(column('v', ...good, ...bad), {
      match: { kind: 'pattern', field: 'v', match },
      not: { kind: 'pattern', field: 'v', notMatch: match },
    });
    const all = good.length + bad.length;
    expect(verdicts(run)).toEqual({ match: `fail ${bad.length}/${all}`, not: `fail ${good.length}/${all}` });
  });

  test.each(['', ':number'])(
    'an expression uses exact decimals, and leaves out rows with a missing field (%s)',
    async (type) => {
      const rows = [
        ['0.1', '0.2', '0.3'],
        ['1', '1', '2.000000001'],
        ['1', null, '5'],
        ['9', '10', '19'],
      ];
      const table = { columns: ['net', 'tax', 'total'].map((name) => name + type), rows };
      const rules = {
        sum: { kind: 'expression', expect: '{total} = {net} + {tax}' },
        order: { kind: 'expression', expect: '{net} <= {tax} -- as numbers' },
        nullFromNothing: { kind: 'expression', expect: 'nullif({net}, 9) > 0' },
        asksForNull: { kind: 'expression', expect: '{tax} is not null' },
      };
      const expected = { sum: 'fail 1/3', order: 'pass 0/3', nullFromNothing: 'fail 1/4', asksForNull: 'fail 1/4' };
      expect(verdicts(await check(table, rules))).toEqual(expected);
      expect(
        verdicts(
          await check(table, rules, {
            fields: { net: { type: 'number' }, tax: { type: 'number' }, total: { type: 'number' } },
          }),
        ),
      ).toEqual(expected);
    },
  );

  test('an expression fails on a value that does not convert, and braces in literals are text', async () => {
    const table = {
      columns: ['n', 'code'],
      rows: [
        ['1', '00120'],
        ['x', '00120'],
        ['2', '{n}'],
      ],
    };
    const rules = {
      n: { kind: 'expression', expect: '{n} > 0' },
      code: { kind: 'expression', expect: "{code} <> '{n}' and {code} like '00%'" },
    };
    expect(verdicts(await check(table, rules, { fields: { n: { type: 'integer' } } }))).toEqual({
      n: 'fail 1/3',
      code: 'fail 1/3',
    });
  });

  test('codes that mostly look like numbers still compare as text', async () => {
    const rows = [
      ['1', '1'],
      ['2', '2'],
      ['A3', 'A3'],
    ];
    expect(
      verdicts(await check({ columns: ['a', 'b'], rows }, { r: { kind: 'expression', expect: '{a} = {b}' } })),
    ).toEqual({ r: 'pass 0/3' });
  });

  test('unique counts rows, not values', async () => {
    const { r } = byRule(await check(column('v:integer', 4, 4, 4, 4, 9), { r: { kind: 'unique', field: 'v' } }));
    expect(r).toMatchObject({ status: 'fail', failed: 4, checked: 5 });
    expect(r.sample.rows).toHaveLength(4);
  });

  test('a key of several fields is left out of unique only when all its parts are missing', async () => {
    const rows = [
      [1, 'a'],
      [1, null],
      [1, ''],
      [null, null],
      [null, null],
      [0, 'a'],
      [null, 'a'],
    ];
    const { r } = byRule(
      await check({ columns: ['n:integer', 't'], rows }, { r: { kind: 'unique', fields: ['n', 't'] } }),
    );
    expect(r).toMatchObject({ failed: 2, checked: 5 });
    expect(r.sample.rows.map(({ fields }) => fields[0])).toEqual(['1', '1']);
  });

  test('long values that differ only at the end are different', async () => {
    const long = 'x'.repeat(5000);
    const run = await check(column('v', `${long}a`, `${long}b`), { r: { kind: 'unique', field: 'v' } });
    expect(verdicts(run)).toEqual({ r: 'pass 0/2' });
  });

  test('a NULL or a repeat in the parent hides no orphan, and doubles no row', async () => {
    const run = await check(
      {
        columns: ['id:integer', 'part'],
        rows: [
          [1, 'a'],
          [9, 'a'],
          [null, 'z'],
          [1, 'A'],
        ],
      },
      ({ parent }) => ({
        one: { kind: 'reference', field: 'id', in: { table: parent, column: 'code' } },
        two: { kind: 'reference', fields: ['id', 'part'], in: { table: parent, columns: ['code', 'part'] } },
        filtered: { kind: 'reference', field: 'id', in: { table: parent, column: 'code', where: "{part} = 'none'" } },
      }),
      {
        others: {
          parent: {
            columns: ['code:integer', 'part'],
            rows: [
              [1, 'a'],
              [1, 'a'],
              [null, 'z'],
            ],
          },
        },
      },
    );
    expect(verdicts(run)).toEqual({ one: 'fail 1/3', two: 'fail 2/3', filtered: 'fail 3/3' });
  });

  test('thresholds are compared before any rounding', async () => {
    const table = {
      columns: ['v:integer'],
      rows: Array.from({ length: 100_000 }, (_, index) => [index === 7 ? -1 : 1]),
    };
    const range = { kind: 'range', field: 'v', min: 0 };
    const run = await check(table, {
      none: { ...range, failAbove: '0%' },
      exactly: { ...range, failAbove: '0.001%' },
      under: { ...range, failAbove: '0.000999%' },
      warnAlone: { ...range, warnAbove: 0 },
      both: { ...range, warnAbove: 0, failAbove: 1 },
      severity: { ...range, severity: 'warn' },
    });
    expect(run.results.map(({ status, failed }) => `${status} ${failed}`)).toEqual([
      'fail 1',
      'pass 1',
      'fail 1',
      'warn 1',
      'warn 1',
      'warn 1',
    ]);
  });

  test('a filter reaches the count, the base and the listed rows', async () => {
    const table = {
      columns: ['region', 'qty:integer'],
      rows: [
        ['N', 5],
        ['S', -1],
        ['S', -2],
        ['S', -2],
      ],
    };
    const run = await check(table, {
      north: { kind: 'range', field: 'qty', min: 0, where: "region = 'N'" },
      either: { kind: 'range', field: 'qty', min: 0, where: "region = 'N' or {qty} = -1" },
      unique: { kind: 'unique', field: 'qty', where: "region = 'N'" },
      nothing: { kind: 'range', field: 'qty', min: 0, where: "region = 'W'" },
    });
    expect(verdicts(run)).toEqual({ north: 'pass 0/1', either: 'fail 1/2', unique: 'pass 0/1', nothing: 'skip' });
    expect(byRule(run).north.sample).toBeUndefined();
    expect(byRule(run).either.sample.rows).toEqual([{ key: [], fields: ['-1'] }]);
  });

  test('an empty table is not a quiet night', async () => {
    const rules = { unique: { kind: 'unique', field: 'v' }, count: { kind: 'metric', metric: 'row_count', min: 1 } };
    expect(verdicts(await check(column('v'), rules))).toEqual({ unique: 'skip', count: 'fail 0', has_rows: 'fail 0' });
    expect(await check(column('v'), { unique: rules.unique }, { task: { allowEmpty: true } })).toMatchObject({
      status: 'skip',
    });
  });

  test('one broken rule is one error, and a missing column names the nearest', async () => {
    const run = await check(
      {
        columns: ['amount:integer', 'note'],
        rows: [
          [1, 'a'],
          [-1, null],
        ],
      },
      {
        first: { kind: 'required', field: 'note' },
        broken: { kind: 'expression', expect: 'no_such_function({amount}) > 0' },
        dropped: { kind: 'required', field: 'amont' },
        last: { kind: 'range', field: 'amount', min: 0 },
      },
    );
    expect(run.status).toBe('error');
    expect(verdicts(run)).toEqual({
      first: 'fail 1/2',
      broken: expect.stringMatching(/^error .*no_such_function/),
      dropped: expect.stringMatching(/^error There is no column "amont". The nearest are: amount/),
      last: 'fail 1/2',
    });
  });

  test('any column name works', async () => {
    const columns = ['shipDate', 'order', 'Ref No.', 'Größe'];
    const run = await check(
      { columns, rows: [['a', 'b', 'c', null]] },
      {
        present: { kind: 'required', each: columns },
        sql: { kind: 'expression', expect: "{Ref No.} = 'c' and {order} = 'b' and {shipDate} = 'a'" },
      },
    );
    expect(Object.values(verdicts(run))).toEqual(['pass 0/1', 'pass 0/1', 'pass 0/1', 'fail 1/1', 'pass 0/1']);
  });

  test('a field in a subquery is still the row under check', async () => {
    const run = await check(
      column('id:integer', 1, 2),
      ({ other }) => ({
        r: {
          kind: 'expression',
          expect: `exists (select 1 from ${other.includes('.') ? `"${other}"` : other} o where cast(o.id as decimal) = {id})`,
        },
      }),
      { others: { other: column('id:integer', 1) } },
    );
    expect(verdicts(run).r).toBe('fail 1/2');
  });
});
