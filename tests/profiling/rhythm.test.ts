import fc from 'fast-check';
import { DateTime } from 'luxon';
import { rhythmOf } from '../../src/profiling/suggest/rhythm.js';
import { countryOf, holidaysOf } from '../../src/rules/holidays.js';

// A Wednesday.
const TODAY = DateTime.fromISO('2027-03-10T07:00', { zone: 'Pacific/Auckland' });

/** `rowsOn` gets each of the last days, and how long ago it is. */
function rhythmWith(rowsOn, { days = 500, holidayOn = () => undefined } = {}) {
  const dates = Array.from({ length: days }, (_, ago) => [TODAY.minus({ days: ago }), ago] as const);
  const counts = dates.map(([date, ago]) => [date.toISODate()!, Number(rowsOn(date, ago))] as const);
  return rhythmOf(new Map(counts.filter(([, rows]) => rows)), TODAY, holidayOn);
}

test.each([
  [
    'every night',
    (_, ago) => ago && 50,
    { mostDays: 2, window: { size: 'day', offset: 1, fill: 120 }, mayBeEmpty: false },
  ],
  ['all the time', () => 50, { mostDays: 2, window: { size: 'day', offset: 1 } }],
  ['two days behind', (_, ago) => ago > 1 && 50, { mostDays: 3, window: { offset: 2 } }],
  ['with one outage', (_, ago) => (ago < 40 || ago > 44) && 50, { mostDays: 2 }],
  ['on weekdays', (date) => date.weekday < 6 && 50, { mostDays: 2, isOnBusinessDays: true, mayBeEmpty: true }],
  ['on all days but Sunday', (date) => date.weekday < 7 && 50, { mostDays: 3, mayBeEmpty: true }],
  ['on Mondays', (date) => date.weekday === 1 && 50, { mostDays: 9, window: { size: 'week' }, mayBeEmpty: false }],
  ['on the first of the month', (date) => date.day === 1 && 50, { mostDays: 33, window: { size: 'month' } }],
  ['two a day', () => 2, { mostDays: 2, window: { size: 'week' }, typicalRows: 14 }],
  ['until last week', (_, ago) => ago > 5 && 50, { mostDays: 2, window: { offset: 1 } }],
])('rows that come %s', (_, rowsOn, expected) => {
  expect(rhythmWith(rowsOn)).toMatchObject(expected);
});

test('a table has no rhythm if its loads ended long ago, or it has had few', () => {
  expect([rhythmWith((_, ago) => ago > 60 && 50), rhythmWith(() => 50, { days: 5 }), rhythmWith(() => 0)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("a country's holidays are no gaps in a load on business days", async () => {
  const holidayOn = await holidaysOf(await countryOf('Pacific/Auckland'));
  const rowsOn = (date) => date.weekday < 6 && !holidayOn(date) && 50;
  expect([rhythmWith(rowsOn, { holidayOn })!.mostDays, rhythmWith(rowsOn)!.mostDays > 2]).toEqual([2, true]);
});

test('a time zone gives its country, under either of its names', async () => {
  const zones = ['Europe/Prague', 'Europe/Zagreb', 'Asia/Kolkata', 'Asia/Calcutta', 'America/Chicago', 'UTC'];
  expect(await Promise.all(zones.map(countryOf))).toEqual(['CZ', 'HR', 'IN', 'IN', 'US', undefined]);
});

test('where rows come by chance, no pause of the last year would have been too long', () => {
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 25 }), { minLength: 12, maxLength: 14 }), (gaps) => {
    const loads = gaps.map((_, index) => gaps.slice(0, index).reduce((sum, gap) => sum + gap, 1));
    const rhythm = rhythmWith((_, ago) => loads.includes(ago))!;
    if (!rhythm.isOnBusinessDays) expect(rhythm.mostDays).toBeGreaterThan(Math.max(...gaps.slice(0, -1)));
  });
  fc.assert(property, { seed: 19, numRuns: 40 });
});
