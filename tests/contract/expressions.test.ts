import { onEveryBackend } from '../helpers/backends.js';
import { verdicts } from '../helpers/project.js';

onEveryBackend((check) => {
  test.each(['', ':integer', ':number', ':double'])('a division by zero fails its row alone, on a%s', async (type) => {
    const table = {
      columns: [`a${type}`, `q${type}`],
      rows: [
        [5, 0],
        [4, 2],
        [4, null],
      ],
    };
    const expressions = ['{a} / {q} > 0', '{a} / ({q} * 2) > 0', '{a} / abs({q}) <> 7', '{a} % {q} = 0'];
    const rules = Object.fromEntries(expressions.map((expect, index) => [`r${index}`, { kind: 'expression', expect }]));
    const guarded = { kind: 'expression', expect: '{q} = 0 or {a} / {q} > 0' };
    expect(Object.values(verdicts(await check(table, { ...rules, guarded })))).toEqual([
      ...Array(4).fill('fail 1/2'),
      'pass 0/2',
    ]);
  });

  test('a name matches whatever white space stands between its words', async () => {
    const table = { columns: ['Code\n(2020)'], rows: [['a'], [null]] };
    expect(verdicts(await check(table, { r: { kind: 'required', field: 'Code (2020)' } }))).toEqual({ r: 'fail 1/2' });
  });
});
