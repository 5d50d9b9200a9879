import { BUDGET } from '../../src/engine/causes/budget.js';
import { NO_HISTORY } from '../../src/engine/history.js';
import { causeInWords } from '../../src/support/cause.js';
import { maskWith } from '../../src/support/mask.js';
import { seededRandom } from '../../src/support/random.js';
import { TYPED } from '../helpers/all-types.js';
import { onEveryBackend } from '../helpers/backends.js';
import { byRule, named, Project } from '../helpers/project.js';
import { onS3 } from '../helpers/storage-backends.js';

const COLUMNS = [
  'id:integer',
  'channel',
  'country',
  'tier:integer',
  'customer',
  'email',
  'total:number',
  'at:timestamp',
];
const DAY = 86_400_000;
// The window that is due.
const TODAY = Date.parse('2027-03-09');

/** Orders spread evenly over each of the days that lie so many back. `change` gives what to put in their place. */
function orders(change, { each = 1200, back = [0] } = {}) {
  const random = seededRandom(1);
  const pick = (values) => values[Math.floor(random() * values.length)];
  return back.flatMap((age) =>
    Array.from({ length: each }, (_, index) => {
      const order = {
        id: age * each + index,
        channel: pick(['web', 'app', 'shop']),
        country: pick(['DE', 'FR', "Côte d'Ivoire", null]),
        tier: pick([1, 2, 3]),
        customer: `c${Math.floor(random() * 300)}`,
        email: `u${age}.${index}@example.com`,
        total: 10 + Math.floor(random() * 40) / 2,
        at: new Date(TODAY - age * DAY + (index * DAY) / each).toISOString().slice(0, 19).replace('T', ' '),
      };
      const changed = change(order, random(), age);
      return changed === null ? [] : { ...order, ...changed };
    }).flat(),
  );
}

const tableOf = (rows, columns = COLUMNS) => ({ columns, rows: rows.map(Object.values) });
const noEmail = (isHit) => (order, chance) => (chance < (isHit(order) ? 0.7 : 0.01) ? { email: null } : {});
const counts = (rows, fails = ({ email }) => !email) => ({ checked: rows.length, failed: rows.filter(fails).length });
const inApp = ({ channel }) => channel === 'app';
const REQUIRED = { r: { kind: 'required', field: 'email' } };

const LEDGER = { history: { ...NO_HISTORY, violations: async () => new Map() } };

// A busy cluster must not decide a test.
BUDGET.time = 600_000;

function rethrow(error) {
  throw error;
}

onEveryBackend((_, prepare) => {
  async function causesOf(table, rules, more = {}, setting = {}) {
    const project = await prepare(Array.isArray(table) ? tableOf(table) : table, rules, more);
    const results = byRule(await project.evaluate({ onCauseFault: rethrow, ...setting }));
    expect(Object.values(results).filter(({ status }) => status === 'error')).toEqual([]);
    return Object.fromEntries(Object.entries(results).map(([name, { causes }]) => [name, causes]));
  }

  describe('a row rule', () => {
    test.each([
      ['one column', inApp, { channel: 'app' }],
      [
        'two',
        (order) => order.tier === 2 && order.country === "Côte d'Ivoire",
        { country: "Côte d'Ivoire", tier: '2' },
      ],
      ['a missing value', ({ country }) => !country, { country: null }],
    ])('gets a segment of %s, with its exact counts', async (_, isHit, where) => {
      const rows = orders(noEmail(isHit));
      expect(await causesOf(rows, REQUIRED)).toEqual({ r: [{ where, ...counts(rows.filter(isHit)) }] });
    });

    test('gets none for failures that are spread evenly, and none is looked for if it passes', async () => {
      const rows = orders((_, chance) => (chance < 0.1 ? { email: null } : {}));
      const rules = { ...REQUIRED, good: { kind: 'required', field: 'id' }, lax: { ...REQUIRED.r, failAbove: '50%' } };
      expect(await causesOf(rows, rules)).toEqual({ r: [], good: undefined, lax: undefined });
    });

    test('is not told its own field, unless it has several and the task lists one that it does not name', async () => {
      const rules = {
        own: { kind: 'values', field: 'channel', allowed: ['web', 'shop'] },
        named: { kind: 'expression', expect: "{channel} <> 'app' or {total} > 100" },
        several: { kind: 'expression', expect: '{total} > 0 * {tier}' },
      };
      const rows = orders(({ tier }, chance) => (tier === 3 && chance < 0.5 ? { total: -1 } : {}));
      expect(await causesOf(rows, rules)).toEqual({ own: [], named: [], several: [] });
      expect(await causesOf(rows, rules, { task: { segments: ['channel', 'tier'] } })).toMatchObject({
        own: [],
        named: [],
        several: [{ where: { tier: '3' } }],
      });
    });

    test('gets the time since when it fails, alone or within a segment', async () => {
      const isLate = ({ at }) => at >= '2027-03-09 14:00';
      const since = { since: '2027-03-09T14:00:00Z', sinceColumn: 'at' };
      const all = orders(noEmail(isLate));
      expect((await causesOf(all, REQUIRED)).r).toEqual([{ where: {}, ...since, ...counts(all.filter(isLate)) }]);
      const isHit = (order) => isLate(order) && inApp(order);
      const some = orders(noEmail(isHit));
      expect((await causesOf(some, REQUIRED, { task: { window: 'at' } })).r).toEqual([
        { where: { channel: 'app' }, ...since, ...counts(some.filter(isHit)) },
      ]);
      expect((await causesOf(all, REQUIRED, { fields: { at: { sensitive: true } } })).r).toEqual([]);
    });

    test('counts within its window, filter and group, and only the newest of many windows is searched', async () => {
      const rows = orders(
        noEmail((order) => inApp(order) && order.tier === 1),
        { back: [0, 1] },
      );
      const rules = { r: { ...REQUIRED.r, where: '{total} > 12', groupBy: ['tier'] } };
      const project = await prepare(tableOf(rows), rules, { task: { window: 'at', where: "{customer} <> 'c1'" } });
      const range = { from: '2027-03-08', to: '2027-03-09' };
      const [earlier, newest] = await project.evaluateWindows({ range, onCauseFault: rethrow });
      const own = rows.filter(
        (one) => one.at > '2027-03-09' && one.total > 12 && one.tier === 1 && one.customer !== 'c1',
      );
      expect(byRule(newest)['r[1]'].causes).toEqual([{ where: { channel: 'app' }, ...counts(own.filter(inApp)) }]);
      expect(byRule(earlier)['r[1]']).toMatchObject({ status: 'fail' });
      expect(earlier.results.filter(({ causes }) => causes)).toEqual([]);
    });

    test('has exact counts where only a sample is read, and rules that share it keep their own causes', async () => {
      const rows = orders(
        (order, chance) => ({ ...noEmail(inApp)(order, chance), ...(order.id % 50 === 0 && { total: -1 }) }),
        { each: 16_000 },
      );
      expect(await causesOf(rows, { ...REQUIRED, even: { kind: 'range', field: 'total', min: 0 } })).toEqual({
        r: [{ where: { channel: 'app' }, ...counts(rows.filter(inApp)) }],
        even: [],
      });
    });

    test('gets a mask for a sensitive value, also one that only a binding makes so', async () => {
      const mask = maskWith();
      const rules = { ...REQUIRED, bound: { kind: 'required', field: 'secret', bind: { secret: 'channel' } } };
      const { r } = await causesOf(
        orders(noEmail(inApp)),
        rules,
        { fields: { secret: { sensitive: true } } },
        { mask },
      );
      expect(r).toMatchObject([{ where: { channel: mask('app') } }]);
    });

    test('finds a listed column in a wide table, past long text and odd names', async () => {
      const filler = Array.from({ length: 70 }, (_, index) => `f ${index}`);
      const rows = orders(
        noEmail(({ tier }) => tier === 2),
        { each: 300 },
      );
      const table = {
        columns: ['note', ...filler, 'email', 'Tier (é) %:integer'],
        rows: rows.map(({ id, tier, email }) => [
          String(tier).repeat(1000),
          ...filler.map((_, index) => id % (index + 1)),
          email,
          tier,
        ]),
      };
      const task = { segments: ['level', 'gone'], bind: { level: 'Tier (é) %' } };
      // Trino keeps names in lower case.
      const name = SUITE === 'trino' ? 'tier (é) %' : 'Tier (é) %';
      expect((await causesOf(table, REQUIRED, { task })).r).toMatchObject([{ where: { [name]: '2' } }]);
    });

    test('is searched after data rows are written, and stays as it is when the budget runs out', async () => {
      const project = await prepare(tableOf(orders(noEmail(inApp))), REQUIRED);
      const events: string[] = [];
      const rowSink = async () => (events.push('written'), []);
      const statements = vi.spyOn(BUDGET, 'statements', 'get').mockReturnValue(1);
      const run = await project
        .evaluate({ rowSink, onCauseFault: ({ message }) => events.push(message) })
        .finally(() => statements.mockRestore());
      expect(events).toEqual(['written', 'The search for causes ran out of statements.']);
      expect(run).toEqual({
        ...(await project.evaluate({ causes: false })),
        results: [expect.objectContaining({ status: 'fail' })],
      });
      expect(run.results[0].causes).toBeUndefined();
    });

    test('takes rows that fail together as one', async () => {
      // Each customer keeps to one country, and two that are not on the list happen to share theirs.
      const rows = orders(({ id }) => ({ customer: `c${id % 40}`, country: ['DE', 'FR', 'NL', 'US'][id % 4] }));
      const list = {
        columns: ['customer'],
        rows: Array.from({ length: 40 }, (_, index) => [`c${index}`]).filter((_, index) => index !== 0 && index !== 4),
      };
      const rules = ({ list }) => ({ r: { kind: 'reference', field: 'customer', in: { table: list } } });
      expect(await causesOf(rows, rules, { others: { list } })).toEqual({ r: [] });

      const defaulted = orders((order, chance) => ({ customer: inApp(order) && chance < 0.5 ? 'none' : 'c1' }));
      expect(await causesOf(defaulted, rules, { others: { list } })).toMatchObject({
        r: [{ where: { channel: 'app' } }],
      });
    });

    test.each([
      ['listed for the ledger', LEDGER],
      ['only counted', { samples: false }],
    ])('gets its cause whether it joins, copies or queries rows that are %s', async (_, setting) => {
      const once = orders(({ id }) => ({ customer: `${id} ${id + 7000}` }));
      const again = once
        .filter((order) => inApp(order) && order.id % 2)
        .map((order) => ({ ...order, id: order.id + 5000 }));
      const rows = [...once, ...again];
      const rules = {
        unique: { kind: 'unique', field: 'customer' },
        pair: { kind: 'unique', fields: ['customer', 'tier'] },
        duplicates: { kind: 'duplicates', match: ['customer'], sensitivity: 'high' },
        sql: { kind: 'sql', query: 'select * from {table} where {id} >= 5000' },
      };
      const cause = { where: { channel: 'app' }, checked: rows.filter(inApp).length };
      expect(await causesOf(rows, rules, { task: { key: 'id' } }, setting)).toEqual({
        unique: [{ ...cause, failed: 2 * again.length }],
        pair: [{ ...cause, failed: 2 * again.length }],
        duplicates: [{ ...cause, failed: 2 * again.length }],
        sql: [{ ...cause, failed: again.length }],
      });
    });
  });

  describe('a metric of a window', () => {
    const WEEKS = { back: [0, 7, 14, 21, 28] };
    const task = { window: 'at' };
    const today = (change) => (order, chance, age) => (age ? {} : change(order, chance));
    const FEW = { r: { kind: 'metric', metric: 'row_count', min: 1150 } };

    test.each([
      ['missing', (order) => (inApp(order) ? null : {}), { channel: 'app' }],
      ['halved', (order, chance) => (inApp(order) && chance < 0.5 ? null : {}), { channel: 'app' }],
      [
        'missing, of two columns',
        (order) => (inApp(order) && !order.country ? null : {}),
        { channel: 'app', country: null },
      ],
    ])('gets the segment that is %s', async (_, change, where) => {
      const rows = orders(today(change), WEEKS);
      const own = rows.filter((row) => Object.entries(where).every(([name, value]) => row[name] === value));
      const [value, ...earlier] = WEEKS.back.map((age) => own.filter(({ id }) => Math.floor(id / 1200) === age).length);
      const [, low, high] = earlier.sort((a, b) => a - b);
      expect(await causesOf(rows, FEW, { task })).toEqual({ r: [{ where, value, expected: (low + high) / 2 }] });
    });

    test('gets a segment that has gone on a day that is slow throughout, with its share of the move', async () => {
      const isGone = (order) => inApp(order) && !order.country;
      const rows = orders(
        today((order, chance) => (isGone(order) || chance < 0.5 ? null : {})),
        WEEKS,
      );
      const [cause] = (await causesOf(rows, FEW, { task })).r;
      const move = 1200 - rows.filter(({ id }) => id < 1200).length;
      expect(cause).toMatchObject({ where: { channel: 'app', country: null }, value: 0 });
      expect(cause.shareOfMove).toBeCloseTo(cause.expected / move, 2);
      expect(causeInWords(cause, { checked: null, failed: null })).toMatch(
        /That is \d+% of the move, and the other rows/,
      );
    });

    test('gets the segment that makes most of the move, and not a smaller one that has moved further', async () => {
      const rows = orders(
        (order, chance, age) => {
          const channel = order.id % 11 ? order.channel : 'phone';
          return !age && (channel === 'phone' || (channel === 'app' && chance < 0.45)) ? null : { channel };
        },
        { ...WEEKS, each: 3000 },
      );
      const rules = { r: { ...FEW.r, min: 2900 } };
      expect(await causesOf(rows, rules, { task })).toMatchObject({ r: [{ where: { channel: 'app' } }] });
    });

    test('gets the segment that has moved a sum, a mean, a missing share or a custom metric, unless it is sensitive', async () => {
      const rows = orders(
        today((order) => (inApp(order) ? { total: order.total * 100, email: null } : {})),
        WEEKS,
      );
      const rules = {
        sum: { kind: 'metric', metric: 'sum', field: 'total', max: 30_000 },
        mean: { kind: 'metric', metric: 'mean', field: 'total', max: 30 },
        missing: { kind: 'metric', metric: 'null_percent', field: 'email', max: 5 },
        gross: { kind: 'metric', metric: 'gross', max: 60_000 },
        typical: { kind: 'metric', metric: 'typical', max: 30 },
      };
      const metrics = { gross: { sql: '2 * sum({total})' }, typical: { sql: 'avg({total})' } };
      const sum = rows.filter((row) => row.id < 1200 && inApp(row)).reduce((all, { total }) => all + total, 0);
      const where = { channel: 'app' };
      expect(await causesOf(rows, rules, { task, metrics })).toMatchObject({
        sum: [{ where, value: sum }],
        mean: [{ where, expected: expect.closeTo(20, -0.5) }],
        missing: [{ where, value: 100, expected: 0 }],
        gross: [{ where, value: 2 * sum }],
        typical: [{ where }],
      });
      const hidden = await causesOf(rows, { sum: rules.sum }, { task, fields: { total: { sensitive: true } } });
      expect(hidden).toEqual({ sum: undefined });
    });

    test('gets none while its window has not ended', async () => {
      const rows = orders(
        today((order) => (inApp(order) ? null : {})),
        WEEKS,
      ).map((row) => ({
        ...row,
        at: String(row.at).replace(/^\d{4}-\d\d-\d\d/, (day) =>
          new Date(Date.parse(day) + 86_400_000).toISOString().slice(0, 10),
        ),
      }));
      const few = { r: { ...FEW.r, min: 5000 } };
      expect(await causesOf(rows, few, { task: { window: { field: 'at', offset: 0 } } })).toEqual({ r: undefined });
    });

    test('gets the one common value of a column that is otherwise unique', async () => {
      const rows = orders((_, chance, age) => (chance > 0.3 ? {} : age ? { email: null } : null), WEEKS);
      expect((await causesOf(rows, FEW, { task })).r).toMatchObject([{ where: { email: null }, value: 0 }]);
    });

    test('gets none if all segments have moved alike, or if one is away on every such weekday', async () => {
      const halved = orders(
        today((_, chance) => (chance < 0.5 ? null : {})),
        WEEKS,
      );
      expect(await causesOf(halved, FEW, { task })).toEqual({ r: [] });
      const weekly = orders((order, _, age) => (age % 7 === 0 && inApp(order) ? null : {}), {
        back: [0, 1, 2, 3, 7, 14, 21],
      });
      expect(await causesOf(weekly, FEW, { task })).toEqual({ r: [] });
    });

    test('goes by the last days where the weeks before have been cleared away, and by nothing if those have too', async () => {
      const gone = today((order) => (inApp(order) ? null : {}));
      expect((await causesOf(orders(gone, { back: [0, 1, 2, 3] }), FEW, { task })).r).toMatchObject([
        { where: { channel: 'app' } },
      ]);
      expect(await causesOf(orders(gone, { back: [0, 1] }), FEW, { task })).toEqual({ r: undefined });
    });
  });
});

const { parquet, postgres, mariadb, trino } = TYPED;

const BACKENDS = {
  core: [parquet],
  servers: [postgres, mariadb],
  trino: [trino],
  odbc: TYPED.odbc,
  storage: [onS3(parquet)],
}[SUITE];

describe.each(BACKENDS)('on $name', (backend) => {
  let opened;
  beforeAll(async () => void (opened = await backend.open()));

  test.each(backend.examples)('a column of %s is counted exactly, or left out', async (type, first, second) => {
    const project = new Project();
    const part = async (value, n) => {
      const table = await opened.create(type, Array(20).fill(value), project);
      return `select c, c as listed, ${n} as n from ${opened.source.type === 'files' ? `"${table}"` : table}`;
    };
    const query = `${await part(first, 1)} union all ${await part(second, -1)}`;
    const task = {
      source: 'db',
      query,
      segments: ['listed'],
      rules: named({ r: { kind: 'range', field: 'n', min: 0 } }),
    };
    project.write({ 'assay.yaml': { sources: { db: opened.source }, tasks: { t: task } } });
    const { causes } = byRule(await project.evaluate({ onCauseFault: rethrow })).r;
    // Times that differ only in nanoseconds are the same to a segment.
    // Through ODBC a shape is its bytes, which may be too long to name one.
    const isLongShape = backend.name === 'MariaDB through ODBC' && /^(multi)?polygon|^multiline/.test(type);
    expect(causes).toMatchObject(/^timestamp.*_ns/.test(type) || isLongShape ? [] : [{ checked: 20, failed: 20 }]);
  });
});
