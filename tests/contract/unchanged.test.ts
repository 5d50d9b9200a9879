import { maskWith } from '../../src/support/mask.js';
import { onEveryBackend } from '../helpers/backends.js';
import { counts } from '../helpers/unchanged.js';

/** Stands in for the store, since each state of the table is a project of its own here. */
function inMemory() {
  const [chunks, mask] = [new Map(), maskWith()];
  let first;
  const baselines = {
    mask,
    last: async () => first,
    read: async function* (ids) {
      for (const id of ids) yield chunks.get(id);
    },
    writer: {
      put: async (id, chunk) => void chunks.set(id, chunk),
      finish: async ({ kept }) => ((first ??= kept), {}),
    },
  };
  return { mask, baselinesOf: () => baselines };
}

onEveryBackend((_, prepare) => {
  async function compared(before, after, rule = {}, { key = 'id', ...more } = {}) {
    const setting = inMemory();
    const fields = rule.fields ?? before.columns.slice(1).map((column) => column.split(':')[0]);
    async function run(table) {
      const project = await prepare(
        table,
        { r: { kind: 'unchanged', ...rule, fields } },
        { task: { key, allowEmpty: true }, ...more },
      );
      return (await project.evaluate(setting)).results[0];
    }
    expect(await run(before)).toMatchObject({ status: 'skip' });
    return run({ columns: before.columns, ...after });
  }

  test('changed and deleted rows fail, by key and column, and new ones pass', async () => {
    const columns = ['id:integer', 'name', 'n:number', 'd:date', 't:timestamp', 'f:double'];
    const row = (id, more = {}) =>
      Object.values({ id, name: 'žluť', n: 1.5, d: '2027-01-01', t: '2027-01-01 10:00:00', f: 0.1, ...more });
    const before = { columns, rows: [1, 2, 3, 4, 5, 6].map((id) => row(id)) };
    const rows = [
      row(7),
      row(6),
      row(5, { t: '2027-01-01 10:00:00.001' }),
      row(4, { name: 'Žluť', n: null }),
      row(2, { name: 'žluť ' }),
      row(1),
    ];
    const result = await compared(before, { rows });
    expect(result).toMatchObject({
      status: 'fail',
      counts: counts(2, 3, 1, 1),
      columns: ['n', 'name', 't'],
      message: '4 of 7 rows differ from the last good run: 3 changed (in n, name, t), 1 deleted',
    });
    expect(result.sample.rows.map(({ key, fields }) => [...key, ...fields]).sort()).toEqual([
      ['2', 'changed', 'name'],
      ['3', 'deleted', null],
      ['4', 'changed', 'n, name'],
      ['5', 'changed', 't'],
    ]);
  });

  test('a number is the same in any type or spelling, and what does not convert is still compared', async () => {
    const before = {
      columns: ['id:integer', 'n'],
      rows: [
        [1, '1.0'],
        [2, '100'],
        [3, '0.50'],
        [4, 'n/a'],
        [5, 'n/a'],
      ],
    };
    const fields = { n: { type: 'number' } };
    const retyped = {
      columns: ['id', 'n:number'],
      rows: [
        [1, '1.00'],
        [2, '100.0'],
        [3, '0.5'],
        [4, null],
      ],
    };
    expect((await compared(before, retyped, {}, { fields })).counts).toEqual(counts(3, 1, 0, 1));
    const rows = [
      [1, '1.00'],
      [2, '1'],
      [3, '.5'],
      [4, 'n/a'],
      [5, 'none'],
    ];
    expect((await compared(before, { rows }, {}, { fields })).counts).toEqual(counts(3, 2, 0, 0));
  });

  test('rows that share a key, or have none, are paired off', async () => {
    const before = {
      columns: ['id', 'v'],
      rows: [
        ['a', 1],
        ['a', 1],
        ['a', 2],
        [null, 1],
        [null, 2],
        ['["a"]', 1],
      ],
    };
    const rows = [
      ['a', 2],
      ['a', 1],
      [null, 3],
      [null, 2],
      ['["a"]', 1],
      ['["a"]', 1],
    ];
    expect((await compared(before, { rows })).counts).toEqual(counts(4, 1, 1, 1));
  });

  test('a row that leaves the filter fails, and one that enters it is new', async () => {
    const before = {
      columns: ['id:integer', 'd:date'],
      rows: [
        [1, '2026-12-31'],
        [2, '2027-01-01'],
        [3, '2027-01-01'],
      ],
    };
    const rows = [
      [1, '2027-01-01'],
      [2, '2026-12-31'],
    ];
    expect(
      await compared(before, { rows }, { where: "{d} < date '2027-01-01'" }, { fields: { d: { type: 'date' } } }),
    ).toMatchObject({
      counts: counts(0, 0, 1, 1),
      message: '1 of 2 rows differs from the last good run: 1 deleted or no longer within "where"',
    });
  });

  test('a key of several parts is shown with its sensitive one masked', async () => {
    const before = { columns: ['at:timestamp', 'who', 'v'], rows: [['2027-01-01 10:00:00', 'ann', 1]] };
    const result = await compared(
      before,
      { rows: [['2027-01-01 10:00:00', 'bob', 1]] },
      { fields: ['v'] },
      { key: ['at', 'who'], fields: { who: { sensitive: true } } },
    );
    expect(result.sample.rows).toMatchObject([
      { key: [expect.stringMatching(/^2027-01-01.10:00:00/), expect.stringMatching(/^•••\w{16}$/)] },
    ]);
  });
});
