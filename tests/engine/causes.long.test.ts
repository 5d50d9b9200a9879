import fc from 'fast-check';
import { BUDGET, Budget } from '../../src/engine/causes/budget.js';
import { moversIn } from '../../src/engine/causes/metrics/movers.js';
import { concentrationsIn } from '../../src/engine/causes/rows/concentrations.js';
import { logFisher, logNormalTails } from '../../src/metrics/statistics.js';
import { seededRandom } from '../../src/support/random.js';

const SIZES = { a: 2, b: 4, c: 7, d: 30 };
const HOUR = 3_600_000;
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);

function tableOf(random, length) {
  const valuesOf = () => Object.entries(SIZES).map(([name, size]) => [name, String(Math.floor(random() * size))]);
  return Array.from({ length }, (_, id) => ({
    ...Object.fromEntries(valuesOf()),
    id: String(id),
    hour: Math.floor((100 * id) / length),
  }));
}

/** The causes in words, such as `a=1 b=2`. `more` adds columns, and may put rows in a `cluster`. */
function causes(seed, rateOf, more: (row) => object = () => ({})) {
  const random = seededRandom(seed);
  const rows = tableOf(random, 2000).map((row) => ({ ...row, ...more(row) }));
  const fails = rows.map((row) => random() < rateOf(row));
  const features = Object.keys(rows[0])
    .filter((name) => name !== 'cluster')
    .map((name) => ({
      name,
      zone: 'utc',
      plainness: () => 0,
      values: rows.map((row) => (name === 'hour' ? undefined : row[name])),
      times: name === 'hour' ? rows.map(({ hour }) => hour * HOUR) : undefined,
    }));
  const clusters = 'cluster' in rows[0] ? rows.map(({ cluster }) => cluster) : undefined;
  const found = concentrationsIn({
    fails,
    clusters,
    features,
    checked: rows.length,
    failed: fails.filter(Boolean).length,
  });
  return found.map((conditions) =>
    conditions
      .map((one) => ('since' in one ? `since ${one.since / HOUR}` : `${one.feature.name}=${one.value}`))
      .join(' '),
  );
}

test("Fisher's test is the sum of the hypergeometric tail", () => {
  const choose = (n, k) => (k < 0 || k > n ? 0 : k ? (choose(n - 1, k - 1) * n) / k : 1);
  const count = fc.nat(60);
  fc.assert(
    fc.property(count, count, count, count, (a, b, c, d) => {
      fc.pre(a * d > b * c);
      const ways = seeds(b + 1).reduce((all, more) => all + choose(a + b, a + more) * choose(c + d, c - more), 0);
      expect(logFisher([a, b], [c, d])).toBeCloseTo(Math.log(ways / choose(a + b + c + d, a + c)), 5);
    }),
    { seed: 1 },
  );
  expect(Math.exp(logNormalTails(-3.8906))).toBeCloseTo(0.000106, 6);
});

describe('failing rows', () => {
  test('that are spread evenly get a cause at most once in a hundred', () => {
    expect(
      seeds(300).filter((seed) => causes(seed, () => 0.005 * (1 + (seed % 60))).length).length,
    ).toBeLessThanOrEqual(3);
  });

  test.each([
    ['one column, and no needless second', ({ b }) => b === '1', ['b=1']],
    ['a pair', ({ b, c }) => b === '1' && c === '1', ['b=1 c=1']],
    ['two segments', ({ c, d }) => c === '1' || d === '0', ['c=1', 'd=0']],
    ['a start in time', ({ hour }) => hour >= 81, ['since 81']],
    ['no start for a burst that has ended', ({ hour }) => hour >= 60 && hour < 75, []],
    ['no segment that is nearly the table', ({ c }) => c !== '2', []],
  ])('give %s', (_, isHit, expected) => {
    const more = ({ c }) => ({ most: String(c !== '2') });
    for (const seed of seeds(10)) expect(causes(seed, (row) => (isHit(row) ? 0.9 : 0.002), more)).toEqual(expected);
  });

  test('give one cause where columns restate, widen or narrow it', () => {
    const more = ({ c, d }) => ({ same: `x${c}`, wider: String(c < 3), narrower: `${c} ${d % 2}` });
    for (const seed of seeds(10)) expect(causes(seed, ({ c }) => (c === '1' ? 0.5 : 0.01), more)).toEqual(['c=1']);
  });

  test('give none for a difference that is sure but small', () => {
    expect(causes(1, ({ a }) => (a === '1' ? 0.45 : 0.3))).toEqual([]);
  });

  test('give none for a value of a column that is nearly a key', () => {
    expect(
      causes(
        1,
        ({ id }) => Number(id % 300 === 0),
        ({ id }) => ({ code: id % 300 ? id : 'x' }),
      ),
    ).toEqual([]);
  });

  test('count once for each cluster, in columns that go with it', () => {
    const region = ({ d }) => ({ region: String(d % 10) });
    const rateOf = ({ d }) => Number(d === '3' || d === '13');
    expect(causes(1, rateOf, region)).not.toEqual([]);
    expect(causes(1, rateOf, (row) => ({ ...region(row), cluster: row.d }))).toEqual([]);
  });
});

describe('the move of a sum', () => {
  /** `change` gives the factor for a row of the judged window, or 0 to drop it. */
  function movers(seed, change, more: (window) => object = () => ({})) {
    const random = seededRandom(seed);
    const names = ['a', 'b', 'c', ...Object.keys(more(0))];
    const cells = seeds(6).flatMap((window) =>
      tableOf(random, 1500).flatMap((row) => {
        const total = (1 + 9 * random()) * (window ? 1 : change(row, random()));
        const values = names.map((name) => ({ ...row, ...more(window, row) })[name]);
        return total ? { window, values, moments: { count: 1, total, squares: total ** 2 } } : [];
      }),
    );
    const columns = names.map((name) => ({ name, isListed: false, sensitive: false }));
    const [best] = moversIn({ cells, columns, earlier: 5, isMean: false }, names.length).sort(
      (x, y) => y.score - x.score,
    );
    return best?.parts.map(({ column, value }) => `${column.name}=${value}`).join(' ');
  }

  test.each([
    ['a segment that is halved', ({ a }, chance) => Number(a !== '1' || chance < 0.5), 'a=1'],
    ['one that is missing', ({ c }) => Number(c !== '1'), 'c=1'],
    ['a pair that is multiplied', ({ a, b }) => (a === '0' && b === '2' ? 100 : 1), 'a=0 b=2'],
    [
      'one that is missing on a day that is slow throughout',
      ({ c }, chance) => Number(c !== '1' && chance < 0.4),
      'c=1',
    ],
    ['nothing if all is halved', (_, chance) => Number(chance < 0.5), undefined],
    ['nothing if all is multiplied', () => 100, undefined],
    ['nothing for one huge row', ({ id }) => (id === '7' ? 1e5 : 1), undefined],
  ])('is put down to %s', (_, change, expected) => {
    for (const seed of seeds(8)) expect(movers(seed, change)).toBe(expected);
  });

  test('is not put down to a value that has only been replaced by another', () => {
    const release = (window, row) => ({ version: Number(row?.id) % 2 ? 'old' : window ? 'v41' : 'v42' });
    expect(movers(1, (_, chance) => Number(chance < 0.75), release)).toBeUndefined();
    expect(movers(1, ({ a }) => Number(a !== '1'), release)).toBe('a=1');
  });

  test('is not put down to a batch, which is new in every window', () => {
    expect(
      movers(
        1,
        () => 2,
        (window, row) => ({ batch: `${window} ${row?.a}` }),
      ),
    ).toBeUndefined();
  });
});

test('the budget ends after its results and statements', async () => {
  const budget = new Budget();
  expect(budget.admit(seeds(BUDGET.results - 1))).toHaveLength(BUDGET.results - 1);
  expect(budget.admit([1, 2])).toEqual([1]);
  let sent = 0;
  const source = {
    async *query() {
      yield [[String(++sent)]];
    },
  };
  const endless = budget.spend(async (read) => {
    for (;;) await read(source, 'select 1');
  });
  await expect(endless).rejects.toThrow('ran out of statements');
  expect(sent).toBe(BUDGET.statements);
});
