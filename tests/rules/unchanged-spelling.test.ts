import fc from 'fast-check';
import { canonical } from '../../src/fields/field-sql.js';
import { cellSpellerOf, spellerOf } from '../../src/rules/kinds/unchanged/spelling.js';

const times = fc
  .tuple(
    fc.date({ min: new Date('1990-01-01'), max: new Date('2040-01-01'), noInvalidDate: true }),
    fc.constantFrom(19, 23),
    fc.constantFrom('', '+00', '-03', '+05:30', 'Z'),
  )
  .map(([date, length, offset]) => date.toISOString().slice(0, length).replace('T', ' ') + offset);

test.each(['utc', 'Europe/Prague', 'Asia/Kolkata'])('the quick spellings are the usual ones in %s', (zone) => {
  const numbers = fc.stringMatching(/^-?[01]{1,3}(\.[05]{1,3})?(e-?1)?$/);
  for (const [type, texts] of [
    ['timestamp', times],
    ['number', numbers],
  ] as const)
    for (const text of [...fc.sample(texts, { seed: 1, numRuns: 500 }), 'infinity'])
      expect([text, spellerOf(type, zone)(text)]).toEqual([text, canonical(text, type, zone)]);
});

test('one moment is one cell, in any zone and to any precision', () => {
  const spellings = [
    '2027-01-01 10:00:00',
    '2027-01-01 10:00:00+00',
    '2027-01-01 11:00:00+01',
    '2027-01-01 10:00:00.000000',
  ];
  expect(new Set(spellings.map(cellSpellerOf('timestamp'))).size).toBe(1);
});
