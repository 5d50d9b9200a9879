import fc from 'fast-check';
import { expectedBand } from '../../src/metrics/baseline/band.js';
import { seededRandom } from '../../src/support/random.js';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const START = Date.parse('2025-01-06');

/** The indexes at which a series raises an alarm. `valueAt` gives undefined for a gap. */
function alarms(
  length,
  valueAt,
  { step = DAY, noise = 0.03, holidayAt = (() => undefined) as (clock) => string | undefined } = {},
) {
  const random = seededRandom(7);
  const [history, found] = [[], []];
  for (let index = 0; index < length; index++) {
    const clock = START + index * step;
    const value = valueAt(index, new Date(clock)) * (1 + noise * (random() + random() + random() - 1.5));
    if (Number.isNaN(value)) continue;
    const band = expectedBand(history, clock, 'medium', holidayAt(clock));
    const isOutside = (min, max) => value < min - 1e-9 || value > max + 1e-9;
    const isAnomaly = !!band && isOutside(band.min, band.max);
    history.push({
      clock,
      value,
      expected: band?.expected,
      isAnomaly,
      isUnusual: !!band && isOutside(...band.ordinary),
      holiday: holidayAt(clock),
    });
    if (isAnomaly) found.push(index);
  }
  return found;
}

const weekly = (index) => (index % 7 > 4 ? 200 : 1000);
const dayOf = (date) => date.toISOString().slice(5, 10);

test.each([
  ['a point is not in its own baseline, nor an earlier anomaly', 45, (i) => (i === 28 || i === 35 ? 0 : 100), [28, 35]],
  ['nor with little history', 25, (i) => (i === 15 || i === 22 ? 0 : 100), [15, 22]],
  ['a quiet Sunday is normal, and a weekday like it is not', 70, (i) => (i === 58 ? 200 : weekly(i)), [58]],
  ['weekends with nothing are normal', 70, (i) => (i === 58 || i % 7 > 4 ? 0 : 500), [58]],
  ['steady growth is normal', 150, (i) => weekly(i) * 1.02 ** i * (i === 140 ? 0.6 : 1), [140]],
  [
    'gaps do no harm',
    120,
    (i) => (i % 11 === 3 || (i > 50 && i < 70) ? undefined : weekly(i) * (i === 100 ? 2 : 1)),
    [100],
  ],
  ['values may be negative', 60, (i) => (i === 50 ? 40 : -100), [50]],
])('%s', (_, length, valueAt, expected) => {
  expect(alarms(length, valueAt)).toEqual(expected);
});

test('a constant series allows a hair, and no more', () => {
  expect(alarms(40, (i) => ({ 25: 1001, 30: 1100 })[i] ?? 1000, { noise: 0 })).toEqual([30]);
  expect(alarms(40, (i) => (i === 30 ? 5 : 0), { noise: 0 })).toEqual([30]);
});

test.each([0.5, 3])('it settles after a lasting shift by %d, and is alert again afterwards', (factor) => {
  const found = alarms(120, (i) => weekly(i) * (i < 60 || i === 110 ? 1 : factor));
  expect(found.slice(0, 3)).toEqual([60, 61, 62]);
  expect(found.filter((index) => index > 67)).toEqual([110]);
});

test('a feed that has stopped never becomes normal', () => {
  expect(alarms(130, (i) => (i < 40 || i >= 100 ? weekly(i) : 0))).toEqual(
    Array.from({ length: 60 }, (_, index) => 40 + index),
  );
});

test('month ends are learned', () => {
  const isMonthEnd = (date) => new Date(+date + DAY).getUTCDate() === 1;
  expect(alarms(330, (i, date) => (isMonthEnd(date) || i === 310 ? 3000 : 1000)).filter((index) => index > 90)).toEqual(
    [310],
  );
});

test('a yearly holiday alarms once, or never if the calendar knows it', () => {
  const valueAt = (index, date) => (dayOf(date) === '05-08' ? 250 : weekly(index));
  expect(alarms(600, valueAt)).toEqual([122]);
  expect(
    alarms(200, valueAt, { holidayAt: (clock) => (dayOf(new Date(clock)) === '05-08' ? 'Victory Day' : undefined) }),
  ).toEqual([]);
});

test('hourly points have a daily and a weekly rhythm', () => {
  const busy = (i) => (i % 24 >= 8 && i % 24 < 18 && Math.floor(i / 24) % 7 < 5 ? 900 : 100);
  expect(alarms(500, (i) => (i === 420 ? 100 : busy(i)), { step: HOUR })).toEqual([420]);
});

test('it sees only the past, and the unit does not matter', () => {
  const property = fc.property(
    fc.array(fc.integer({ min: 500, max: 3000 }), { minLength: 30, maxLength: 60 }),
    (values) => {
      const all = alarms(values.length, (i) => values[i]);
      expect(alarms(25, (i) => values[i])).toEqual(all.filter((index) => index < 25));
      expect(alarms(values.length, (i) => values[i] * 1000)).toEqual(all);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 20 });
});
