import { accountOf, projectOn } from '../../helpers/files.js';
import { verdicts } from '../../helpers/project.js';

const DATA = [{ id: 1 }, { id: 2 }];
const ROWS = [['id'], ['1'], ['2']];

describe.each([0, 2])('an object around a list, indented by %d', (indent) => {
  const read = (value, options = {}) => accountOf('a.json', JSON.stringify(value, null, indent), options);

  test('the list is the table, and the other keys are named', async () => {
    expect(await read({ meta: { page: { n: 1 } }, data: DATA, errors: [], 'ann@example.com': ['x'] })).toEqual({
      rows: ROWS,
      malformed: [],
      passedOver: ['meta', 'errors', '…'].map((key) => `key "${key}" (beside the rows in "data")`),
    });
  });

  test('it may lie deeper, and its rows may hold lists', async () => {
    expect(await read({ result: { n: 1, 'a.b': [{ id: 1, parts: [{ n: 2 }] }, 5] } })).toMatchObject({
      rows: [
        ['id', 'parts'],
        ['1', '[{"n":2}]'],
      ],
      malformed: ['item 2 is not an object'],
    });
  });

  test('of several, records picks one', async () => {
    const value = { users: [{ name: 'a' }], result: { orders: DATA } };
    await expect(read(value)).rejects.toThrow(/"users", "result.orders". Set "records"/);
    await expect(read(value, { records: 'orders' })).rejects.toThrow('has no list named "orders"');
    expect((await read(value, { records: 'result.orders' })).rows).toEqual(ROWS);
    expect((await read(value, { records: '.' })).rows[0]).toEqual(['users', 'result.orders']);
  });

  test('an empty list is an empty table, which errors do not replace', async () => {
    const text = JSON.stringify({ meta: { n: 0 }, data: [] }, null, indent);
    expect(verdicts(await projectOn({ 'a.json': text }, {}).evaluate()).has_rows).toBe('fail 0');
    await expect(read({ data: [], errors: [{ id: 1 }] })).rejects.toThrow('Set "records"');
  });

  test('one that is cut short is an error', async () => {
    const text = JSON.stringify({ data: DATA }, null, indent).slice(0, -1);
    await expect(accountOf('a.json', text)).rejects.toThrow('is not valid JSON');
  });
});

test.each([
  ['a.jsonl', 1],
  ['part-00000.json', 1],
  ['a.json', 2],
])('a line of %s stays one row, whatever lists it holds', async (name, count) => {
  const { rows } = await accountOf(name, '{"id":1,"parts":[{"n":2}]}\n'.repeat(count));
  expect(rows).toEqual([['id', 'parts'], ...Array(count).fill(['1', '[{"n":2}]'])]);
});

test('records also reads one page on each line, and reports a page without the list', async () => {
  const text = '{"data":[{"id":1}]}\n{"data":[{"id":2}]}\n{"data":{"id":3}}\n{"error":"busy"}\n';
  expect(await accountOf('a.jsonl', text, { records: 'data' })).toMatchObject({
    rows: ROWS,
    malformed: Array(2).fill('a value after item 2 does not hold the list of rows'),
  });
});

test.each([
  ['{"id":-1,"id":1}', 'has the same key twice'],
  ['{"id":1,"a":{"b":-1,"b":1}}', 'has the same key twice'],
  ['{"id":-1," id":1}', 'has two keys that name the same column'],
  ['{"a.b":-1,"a":{"b":1}}', 'has two keys that name the same column'],
])('in %s, one value does not hide the other', async (item, fault) => {
  expect((await accountOf('a.jsonl', `{"id":1}\n${item}`)).malformed).toEqual([`line 2 ${fault}`]);
  expect((await accountOf('a.json', `[{"id":1},${item},{"id":1}]`)).malformed).toEqual([`item 2 ${fault}`]);
});

test('what follows a list does not vanish', async () => {
  expect((await accountOf('a.json', '[{"id":1}]\n{"id":2}\n3')).malformed).toHaveLength(2);
});

test('comments and fences are named, and a row that is commented out is reported', async () => {
  expect(await accountOf('a.jsonl', '```jsonl\n// exported\n{"id":1}\n\n# {"id":0}\n{"id":2}\n```{"id":3}\n')).toEqual({
    rows: ROWS,
    malformed: ['line 5 is not valid JSON', 'line 7 is not valid JSON'],
    passedOver: ['line 1 (code fence)', 'line 2 (comment)'],
  });
});
