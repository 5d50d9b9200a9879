import fc from 'fast-check';
import { asStringTests } from '../../src/sources/postgres/simple-pattern.js';
import { postgresDatabase } from '../helpers/servers.js';

const STEPS = [
  ['A', 'A'],
  ['_', '_'],
  ['-', '-'],
  ['\\.', '.'],
  ['\\d', '7'],
  ['[0-9]{2}', '09'],
  ['[A-Z]{2}', 'AZ'],
  ['[a-z]', 'q'],
  ['A?', 'A'],
  ['.', 'x'],
  ['|', ''],
];
const ODD = ['', 'a', 'B', '5', '٣', 'é', '😀', '\n', '%', '_', ' ', '\\', '55'];

test('string tests agree with the regular expression that they replace', async () => {
  const { sql } = await postgresDatabase();
  let rewritten = 0;
  const agrees = async (steps) => {
    const regex = `^${steps.map(([step]) => step).join('')}$`;
    const tests = asStringTests('v', regex);
    if (!tests) return;
    rewritten++;
    const good = steps.map(([, example]) => example).join('');
    const values = [
      good,
      ...[...good, ''].flatMap((_, at) => ODD.map((odd) => good.slice(0, at) + odd + good.slice(at + 1))),
    ];
    const rows = await sql(`select ${tests} as matches from unnest($1::text[]) v`, [values]);
    expect(rows.map(({ matches }) => matches)).toEqual(values.map((value) => new RegExp(regex, 'u').test(value)));
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 5 }), agrees), {
    seed: 8,
    numRuns: 400,
  });
  expect(rewritten).toBeGreaterThan(100);
});
