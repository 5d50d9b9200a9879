import fc from 'fast-check';
import { onEveryBackend } from '../helpers/backends.js';
import { verdicts } from '../helpers/project.js';

const SCALE = 10n ** 9n;
const text = fc.constantFrom(
  null,
  '',
  ' ',
  'a',
  'A',
  'a ',
  'á',
  'ß',
  'ss',
  '😀',
  '😁',
  "o'x",
  'b\\',
  'x,"y"',
  'l1\nl2',
  '0',
  '00',
);
const integer = fc.option(fc.constantFrom(0n, 1n, -1n, 7n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 62n)), {
  freq: 4,
});
/** In billionths. */
const decimal = fc.option(
  fc.constantFrom(0n, 1n, SCALE / 10n, SCALE / 5n, (3n * SCALE) / 10n, SCALE, -SCALE, 10n ** 28n + 1n),
  { freq: 4 },
);
const row = fc.record({ t: text, u: text, n: integer, d: decimal, e: decimal });

function spelled(billionths) {
  const digits = (billionths < 0n ? -billionths : billionths).toString().padStart(10, '0');
  return `${billionths < 0n ? '-' : ''}${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0*$/, '');
}

/** The contract, written as plainly as it can be. */
function model(input) {
  const rows = input.map((one) => ({ ...one, t: one.t?.trim() ? one.t : null, u: one.u?.trim() ? one.u : null }));
  const having = (...fields) => rows.filter((one) => fields.every((field) => one[field] !== null));
  const judged = (checked, fails) => {
    const failed = checked.filter(fails).length;
    return checked.length ? `${failed ? 'fail' : 'pass'} ${failed}/${checked.length}` : 'skip';
  };
  const metric = (values, compute) => (values.length ? `pass ${compute(values)}` : 'skip');
  const alike = (one, ...fields) => rows.filter((other) => fields.every((field) => other[field] === one[field]));
  const rivals = (one) => having('t', 'n').filter(({ t }) => t === one.t);
  const votes = (one) => alike(one, 't', 'n').length;
  return {
    required: judged(rows, ({ t }) => t === null),
    length: judged(having('t'), ({ t }) => [...t].length !== 1),
    values: judged(having('t'), ({ t }) => !['a', 'ß', '😀', "o'x", 'b\\'].includes(t)),
    pattern: judged(having('t'), ({ t }) => !/^[a-z]\W?$/u.test(t)),
    range: judged(having('n'), ({ n }) => n < 0n || n > 2n ** 53n),
    whole: judged(having('d'), ({ d }) => d % SCALE !== 0n),
    expression: judged(having('d', 'e'), ({ d, e }) => d + SCALE / 10n !== e),
    unique: judged(having('t'), (one) => alike(one, 't').length > 1),
    pair: judged(
      rows.filter(({ u, n }) => u !== null || n !== null),
      (one) => alike(one, 'u', 'n').length > 1,
    ),
    reference: judged(having('t'), ({ t }) => !rows.some(({ u }) => u === t)),
    dependency: judged(having('t', 'n'), (one) =>
      rivals(one).some((other) => other.n !== one.n && votes(other) >= votes(one)),
    ),
    distinct: `pass ${new Set(having('t').map(({ t }) => t)).size}`,
    max: metric(having('n'), (all) => all.reduce((a, b) => (a.n > b.n ? a : b)).n),
    sum: metric(having('d'), (all) => spelled(all.reduce((total, { d }) => total + d, 0n))),
  };
}

const rulesWith = ({ same }) => ({
  required: { kind: 'required', field: 't' },
  length: { kind: 'length', field: 't', min: 1, max: 1 },
  values: { kind: 'values', field: 't', allowed: ['a', 'ß', '😀', "o'x", 'b\\'] },
  pattern: { kind: 'pattern', field: 't', match: '^[a-z]\\W?$' },
  range: { kind: 'range', field: 'n', min: 0, max: '9007199254740992' },
  whole: { kind: 'type', field: 'd', type: 'integer' },
  expression: { kind: 'expression', expect: '{d} + 0.1 = {e}' },
  unique: { kind: 'unique', field: 't' },
  pair: { kind: 'unique', fields: ['u', 'n'] },
  reference: { kind: 'reference', field: 't', in: { table: same, column: 'u' } },
  dependency: { kind: 'dependency', from: 't', field: 'n' },
  distinct: { kind: 'metric', metric: 'distinct_count', field: 't', min: 0 },
  max: { kind: 'metric', metric: 'max', field: 'n', min: '-1e30' },
  sum: { kind: 'metric', metric: 'sum', field: 'd', min: '-1e30' },
});

onEveryBackend((check) => {
  test('every rule agrees with a plain model, in typed columns and in text', async () => {
    const property = fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 25, size: 'max' }),
      fc.boolean(),
      async (rows, isTyped) => {
        const table = {
          columns: isTyped ? ['t', 'u', 'n:integer', 'd:number', 'e:number'] : ['t', 'u', 'n', 'd', 'e'],
          rows: rows.map(({ t, u, n, d, e }) => [
            t,
            u,
            n,
            ...[d, e].map((value) => (value === null ? null : spelled(value))),
          ]),
        };
        const fields = { n: { type: 'integer' }, d: { type: 'number' }, e: { type: 'number' } };
        expect(verdicts(await check(table, rulesWith, { fields, others: { same: table } }))).toEqual(model(rows));
      },
    );
    await fc.assert(property, { seed: 20270310, numRuns: 15, endOnFailure: true });
    // Trino takes seconds to plan each case.
  }, 600_000);
});
