import fc from 'fast-check';
import { DateTime } from 'luxon';
import { judge, WIDTHS } from '../../src/metrics/baseline/judge.js';
import { anomaly } from '../../src/rules/kinds/anomaly.js';
import { seededRandom } from '../../src/support/random.js';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const START = Date.parse('2025-01-06');
const SEEDS = [1, 2, 3];
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** The indexes at which a series raises an alarm. `valueAt` gives undefined for a gap, and for a total its gain. */
function alarms(
  length,
  valueAt,
  {
    step = DAY,
    noise = 0.03,
    seed = 7,
    total = 0,
    jitter = 0,
    rerunAfter = 0,
    width = WIDTHS.medium,
    marked = [],
    holidayAt = (() => undefined) as (clock) => string | undefined,
  } = {},
) {
  const random = seededRandom(seed);
  const [history, found] = [[], []];
  for (let index = 0; index < length; index++) {
    const due = START + index * step + (jitter && 2 * jitter * random());
    let value = valueAt(index, new Date(due)) * (1 + noise * (random() + random() + random() - 1.5));
    if (Number.isNaN(value)) continue;
    if (total) value = total += Math.round(value);
    for (const clock of rerunAfter && index % 4 === 0 ? [due, due + rerunAfter] : [due]) {
      const now = { clock, value, holiday: holidayAt(clock) };
      const { isOutside, slide } = judge(history, now, width) ?? {};
      const isVouchedFor = marked.includes(index);
      history.push({ ...now, slide, isVouchedFor, isAnomaly: isOutside && !isVouchedFor });
      if (isOutside || slide) found.push(index);
    }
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

test('a weekday that changes for good is a new rhythm after three turns', () => {
  expect(alarms(120, (i) => weekly(i) * (i > 60 && i % 7 === 2 ? 3 : 1))).toEqual([65, 72, 79]);
});

test.each([0, 3, 9])('a fault on day %d, before anything is judged, leaves no trace', (day) => {
  expect(alarms(60, (i) => weekly(i) * ({ [day]: 3, 23: 0.5 }[i] ?? 1))).toEqual([23]);
});

test('sensitivity moves the edge', () => {
  const at = (width) => alarms(80, (i) => ({ 50: 1100, 60: 1200, 70: 1600 })[i] ?? 1000, { width, noise: 0.04 });
  expect(at(WIDTHS.low).length).toBeLessThan(at(WIDTHS.high).length);
  expect(at(WIDTHS.low)).toContain(70);
});

test.each([0, 400])('a fall to %d that is marked as expected becomes normal', (level) => {
  expect(alarms(100, (i) => (i < 40 ? 1000 : level), { marked: [40] })).toEqual([40]);
});

describe('a total that grows', () => {
  const total = 1_000_000;

  test.each([
    ['nightly, under hourly runs', HOUR, 24, 25],
    ['nightly, under six-hourly runs', 6 * HOUR, 4, 30],
    ['weekly, under daily runs', DAY, 7, 15],
  ])('and is loaded %s fails from the first missed load on', (_, step, every, loads) => {
    const stop = loads * every;
    expect(alarms(stop + 10 * every, (i) => (i % every || i >= stop ? 0 : 2000), { total, step })).toEqual(
      range(stop, stop + 10 * every),
    );
  });

  test('with a small weekly purge is still one', () => {
    expect(alarms(75, (i) => (i >= 71 ? 0 : i % 7 ? 2000 : -500), { total })).toEqual(range(71, 75));
  });

  test('and loses half of its rows is not fine again the next day', () => {
    expect(alarms(60, (i) => (i === 40 ? -500_000 : 2000), { total, noise: 0 }).slice(0, 5)).toEqual(range(40, 45));
    expect(alarms(60, (i) => ({ 40: -500_000, 41: 504_000 })[i] ?? 2000, { total, noise: 0 })).toEqual([40]);
  });
  const workdays = (i) => (i % 7 > 4 ? 0 : 2000);
  const officeHours = (i) => (i % 24 >= 8 && i % 24 < 18 ? workdays(Math.floor(i / 24)) : 0);

  describe.each([
    ['every day', 50, () => 2000, {}],
    ['without noise', 50, () => 2000, { noise: 0 }],
    ['unevenly', 50, () => 2000, { noise: 0.5 }],
    ['by little', 50, () => 20, {}],
    ['with a short history', 20, () => 2000, {}],
    ['on workdays', 22, workdays, {}],
    ['on workdays, stopping over a weekend', 53, workdays, {}],
    ['with runs at irregular times', 50, () => 2000, { jitter: 3 * HOUR }],
    ['every hour', 200, () => 90, { step: HOUR }],
    ['in office hours', 226, officeHours, { step: HOUR }],
  ])('%s', (_, start, gainAt, options) => {
    test.each([0, 1])('fails while it gains nothing, and no longer, with %d of the backlog', (backlog) => {
      const stalled = range(start, start + 3).filter(gainAt);
      const owed = backlog * stalled.reduce((sum, i) => sum + gainAt(i), 0);
      const valueAt = (i) => (stalled.includes(i) ? 0 : gainAt(i) + (i === start + 3 ? owed : 0));
      expect(alarms(start + 25, valueAt, { total, noise: 0.2, ...options })).toEqual(range(start, start + 3));
    });
  });

  test.each([5 * MINUTE, 10 * HOUR])('a rerun %d ms later has the verdict of the run before it', (rerunAfter) => {
    expect(alarms(70, (i) => (i === 40 ? 0 : workdays(i + 2)), { total, rerunAfter })).toEqual([40, 40]);
  });

  test('missed runs do no harm', () => {
    const valueAt = (i) => (i === 40 || i === 41 ? undefined : i === 42 ? 6000 : 2000);
    expect(alarms(60, valueAt, { total })).toEqual([]);
  });

  test('a long stop never becomes normal', () => {
    expect(alarms(150, (i) => (i >= 40 && i < 130 ? 0 : 2000), { total })).toEqual(range(40, 130));
  });

  test('a double load and a loss fail, and putting them right does not', () => {
    const faults = { 30: 50_000, 31: -46_000, 45: -500_000, 46: 504_000 };
    expect(alarms(60, (i) => faults[i] ?? 2000, { total, noise: 0 })).toEqual([30, 45]);
  });
});

describe('a rare count', () => {
  test.each([
    [0.1, 200, DAY],
    [0.1, 25, DAY],
    [0.3, 200, DAY],
    [0.5, 200, DAY],
    [0.1, 250, HOUR],
  ])('of 1 with a chance of %d is quiet for %d points, and then 20 is not', (chance, length, step) => {
    for (const seed of SEEDS) {
      const random = seededRandom(seed);
      expect(alarms(length + 1, (i) => (i === length ? 20 : +(random() < chance)), { noise: 0, step })).toEqual([
        length,
      ]);
    }
  });

  test('may be of any size, once it has been seen', () => {
    expect(alarms(201, (i) => (i === 200 ? 5000 : i % 10 === 3 ? 250 : 0))).toEqual([200]);
  });

  test('a count that has long been zero may not be 1', () => {
    expect(alarms(101, (i) => +(i === 100), { noise: 0 })).toEqual([100]);
  });

  test('a count that is always 1 may not be zero', () => {
    expect(alarms(31, (i) => +(i < 30), { noise: 0 })).toEqual([30]);
  });

  test('a small count may be zero, but not for ever', () => {
    const random = seededRandom(1);
    const found = alarms(160, (i) => (i < 100 ? Math.floor(random() * 6) : 0), { noise: 0 });
    expect(found[0]).toBeGreaterThan(100);
    expect(found.length).toBeGreaterThan(40);
  });
});

describe('a slide', () => {
  const sliding = (day, start, rate = 0.985) => Math.max(0.3, rate ** Math.max(0, day - start));

  test.each([
    ['without noise', 60, () => 1000, { noise: 0 }],
    ['with noise', 60, () => 1000, { noise: 0.06 }],
    ['after a short history', 20, () => 1000, {}],
    ['of millions', 60, () => 5e6, {}],
    ['with a rhythm', 60, weekly, {}],
    ['with empty weekends', 60, (i) => (i % 7 > 4 ? 0 : 1000), {}],
    ['with irregular runs', 60, () => 1000, { jitter: 3 * HOUR }],
    ['of gains', 60, () => 2000, { total: 1_000_000 }],
  ])('%s is told within four weeks, and is one alarm until it has levelled off', (_, start, valueAt, options) => {
    const found = alarms(start + 130, (i) => valueAt(i) * sliding(i, start), options);
    expect(found[0] - start).toBeLessThanOrEqual(28);
    expect(found).toEqual(range(found[0], found.at(-1) + 1));
    expect(found.at(-1) - start).toBeGreaterThan(80);
    expect(found.at(-1) - start).toBeLessThan(115);
  });

  test('of several points a day is told too', () => {
    const found = alarms(48 * 8, (i) => 1000 * sliding(i / 8, 25), { step: 3 * HOUR });
    expect(found).toEqual(range(found[0], 48 * 8));
    expect(found[0]).toBeGreaterThan(25 * 8);
  });

  test('ends when it is marked as expected', () => {
    expect(alarms(200, (i) => 1000 * sliding(i, 60), { marked: [85] }).at(-1)).toBe(85);
  });

  test.each([
    ['growth by a share', (i) => 1000 * 1.01 ** i],
    ['growth by an amount', (i) => 1000 + 15 * i],
    ['a yearly season', (i) => weekly(i) * (1 + 0.3 * Math.cos((2 * Math.PI * i) / 365))],
  ])('%s is none', (_, valueAt) => {
    expect(alarms(400, valueAt)).toEqual([]);
  });
});

describe('the rule', () => {
  const metric = { queryOn: () => ({ aggregates: {} }) };
  const plan = anomaly.plan(
    { metric: 'row_count', sensitivity: 'medium' } as never,
    [metric as never, () => undefined],
    {} as never,
  );
  const verdictOn = (value, history) =>
    plan.judgeValue(String(value), {
      at: DateTime.fromMillis(START + history.length * DAY, { zone: 'utc' }),
      history,
    } as never);
  const historyOf = (values) =>
    values.reduce((history, value) => {
      const { status, state } = verdictOn(value, history);
      return [...history, { value: String(value), state: JSON.parse(JSON.stringify(state)), good: status !== 'fail' }];
    }, []);
  const growing = range(0, 30).map((i) => 1_000_000 + 2000 * i);
  const sliding = range(0, 70).map((i) => Math.round(1000 * 0.985 ** Math.max(0, i - 40)));

  test('says what a total gained, and keeps the bounds in its unit', () => {
    const { message, bounds } = verdictOn(1_058_000, historyOf(growing));
    expect(message).toMatch(/^, a gain of 0, below the expected 1,9\d\d to 2,0\d\d$/);
    expect(bounds.expected).toBeCloseTo(1_060_000);
  });

  test('says from where and since when it slid', () => {
    expect(verdictOn(635, historyOf(sliding))).toMatchObject({
      status: 'fail',
      message: expect.stringMatching(/^; it has slid from about 1,000 to 7\d\d since 2025-02-1\d$/),
    });
  });

  test.each([
    ['a total', growing, 1_060_000, 1_058_000],
    ['a rhythm', range(0, 30).map(weekly), 1000, 200],
    ['a rare count', range(0, 30).map((i) => +(i % 10 === 5)), 1, 20],
  ])('judges %s by the results of an earlier release, whatever they expected', (_, values, ordinary, odd) => {
    const history = values.map((value, i) => {
      const state = { clock: START + i * DAY, expected: 7, isOutside: value === 1, isUnusual: value === 1 };
      return { value: String(value), state, good: value !== 1 };
    });
    expect([ordinary, odd].map((value) => verdictOn(value, history).status)).toEqual(['pass', 'fail']);
  });

  test('goes by the new values of windows that were checked again', () => {
    const mended = historyOf(sliding.map(() => 1000));
    const history = [...mended.slice(0, -1), historyOf(sliding).at(-1)];
    expect(verdictOn(1000, history).status).toBe('pass');
  });

  test('has finite bounds in order, which agree with the verdict', () => {
    const value = fc.oneof(fc.constant(0), fc.integer({ min: -3, max: 9 }), fc.nat(1e9));
    const property = fc.property(fc.array(value, { minLength: 15, maxLength: 40 }), fc.boolean(), (steps, isTotal) => {
      let total = 0;
      const values = steps.map((step) => (isTotal ? (total += step) : step));
      const { status, bounds } = verdictOn(values.at(-1), historyOf(values.slice(0, -1)));
      expect(Object.values(bounds).every(Number.isFinite) && bounds.min <= bounds.max).toBe(true);
      expect(status).toBe(values.at(-1) < bounds.min || values.at(-1) > bounds.max ? 'fail' : 'pass');
    });
    fc.assert(property, { seed: 5, numRuns: 60 });
  });
});
