import fc from 'fast-check';
import { parse } from 'yaml';
import { SCREEN_LIMITS } from '../../src/engine/measure/screen/run-screens.js';
import { NO_HISTORY } from '../../src/engine/history.js';
import { OpenSources } from '../../src/sources/open-sources.js';
import { onEveryBackend } from '../helpers/backends.js';
import { verdicts } from '../helpers/project.js';

const USUAL_LIMITS = { ...SCREEN_LIMITS };
afterEach(() => Object.assign(SCREEN_LIMITS, USUAL_LIMITS));

const mostly = (good, ...odd) =>
  fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...good) }, { weight: 1, arbitrary: fc.constantFrom(...odd) });
const row = fc.tuple(
  mostly(['ab', 'cd'], null, '', ' ', '\u00a0', 'n/a', 'AB', 'ab ', 'éé', '😀', "o'x", 'abcde', 'nextval('),
  mostly(['x', 'y'], null, ' ', 'X'),
  mostly(['1', '2', '3', '4', '5', '6'], null, '-1', '9007199254740993'),
  mostly(['1.5', '2'], null, '0', '-0.25'),
  mostly(['1', '2'], null, '', 'many', '1.5'),
  mostly(['2027-03-08', '2027-03-09'], null, '2030-01-01'),
);
const COLUMNS = ['id:integer', 't', 'g', 'n:integer', 'd:number', 'spelled', 'day:date'];

const RULES = [
  { kind: 'required', field: 't' },
  { kind: 'required', field: 'n' },
  { kind: 'values', field: 't', allowed: ['ab', 'cd'] },
  { kind: 'values', field: 't', allowed: ['ab', 'cd', ' ', 'n/a'] },
  { kind: 'values', field: 't', allowed: ['ab', 'cd'], ignoreCase: true },
  { kind: 'values', field: 't', forbidden: ['AB'] },
  { kind: 'pattern', field: 't', match: '^[a-z/]+$' },
  { kind: 'pattern', field: 't', match: '^\\w*\\s*$' },
  { kind: 'pattern', field: 't', notMatch: 'e' },
  { kind: 'length', field: 't', max: 2 },
  { kind: 'length', field: 't', min: 2 },
  { kind: 'format', field: 't', format: 'email' },
  { kind: 'standard', field: 't', scheme: { ab: ['AB'] } },
  { kind: 'range', field: 'd', min: 1 },
  { kind: 'range', field: 'spelled', max: 1 },
  { kind: 'range', field: 'day', max: '2028-01-01' },
  { kind: 'type', field: 'spelled', type: 'integer' },
  { kind: 'expression', expect: '{n} >= {d}' },
  { kind: 'expression', expect: '{n} / {d} > 0' },
  { kind: 'expression', expect: '{t} is null or {spelled} < 2' },
  { kind: 'unique', field: 't' },
  { kind: 'unique', field: 'n' },
  { kind: 'unique', field: 'spelled' },
  { kind: 'unique', field: 'd' },
  { kind: 'unique', fields: ['g', 'day'] },
  { kind: 'reference', field: 'g', in: { column: 'known' } },
  { kind: 'dependency', field: 'g', from: 't' },
];
const rule = fc.tuple(
  fc.constantFrom<object>(...RULES),
  mostly([{}], { where: "{g} = 'x'" }, { groupBy: ['g'] }, { groupBy: ['d'], where: '{n} < 5' }),
);

/** All that a run says of its rules, and the keys that it would add to their ledgers. */
async function outcomeOf(project) {
  const history = { ...NO_HISTORY, violations: async () => new Map() };
  const { results, violations } = await project.evaluate({ history, causes: false });
  return {
    results: results.map(({ rule, group, status, checked, failed, message }) => [
      rule,
      group,
      status,
      checked,
      failed,
      message,
    ]),
    ledgers: violations.map(({ rule, written }) => [rule, written.map((one) => JSON.stringify(one)).sort()]),
  };
}

/** A query is never screened. */
function asQuery(project) {
  const config = parse(project.read('assay.yaml'));
  const { table, ...task } = config.tasks.t;
  const from = config.sources.data.type === 'files' ? `"${table}"` : table;
  return project.write({ 'assay.yaml': { ...config, tasks: { t: { ...task, query: `select * from ${from}` } } } });
}

/** How many characters go to the sources and come back, during some work. */
async function trafficOf<T>(work: () => Promise<T>) {
  const traffic = { sent: 0, received: 0 };
  const { get } = OpenSources.prototype;
  const spy = vi.spyOn(OpenSources.prototype, 'get').mockImplementation(async function (this: OpenSources, name) {
    const source = await get.call(this, name);
    source.query = async function* (select, ...more) {
      traffic.sent += select.length;
      for await (const batch of Object.getPrototypeOf(source).query.call(source, select, ...more)) {
        traffic.received += JSON.stringify(batch).length;
        yield batch;
      }
    };
    return source;
  });
  try {
    return { result: await work(), ...traffic };
  } finally {
    spy.mockRestore();
  }
}

const tableOf = (columns, length, rowAt) => ({ columns, rows: Array.from({ length }, (_, id) => rowAt(id)) });

onEveryBackend((check, prepare) => {
  test('a screen gives the counts and keys that aggregates give, also where it overflows', async () => {
    const property = fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 30, size: 'max' }),
      fc.array(rule, { minLength: 1, maxLength: 8, size: 'max' }),
      mostly([{}], { rows: 3 }, { rows: 12 }, { bytes: 200 }),
      mostly([[]], ['n/a']),
      async (rows, chosen, limits, missing) => {
        Object.assign(SCREEN_LIMITS, USUAL_LIMITS, limits);
        const rulesOn = ({ list }) =>
          Object.fromEntries(
            chosen.map(([one, more], index) => [
              `r${index}`,
              { ...one, ...more, ...(one.in && { in: { ...one.in, table: list } }) },
            ]),
          );
        const project = await prepare({ columns: COLUMNS, rows: rows.map((cells, id) => [id, ...cells]) }, rulesOn, {
          others: { list: { columns: ['known'], rows: [['x'], ['y'], ['y']] } },
          fields: { spelled: { type: 'integer' } },
          source: { missing },
          task: { key: 'id' },
        });
        const screened = await outcomeOf(project);
        expect(screened.results.filter(([, , status]) => status === 'error')).toEqual([]);
        expect(screened).toEqual(await outcomeOf(asQuery(project)));
      },
    );
    const numRuns = Number(process.env.FUZZ_RUNS ?? (SUITE === 'trino' ? 2 : 25));
    await fc.assert(property, { seed: Number(process.env.FUZZ_SEED ?? 20270311), numRuns, endOnFailure: true });
  }, 600_000);

  test('a rule whose SQL the source refuses costs the others in its screen nothing', async () => {
    const rules = {
      broken: { kind: 'expression', expect: 'no_such_function({n}) > 0' },
      sound: { kind: 'range', field: 'n', min: 0 },
    };
    const { broken, sound } = verdicts(await check({ columns: ['n:integer'], rows: [[1], [-1], [null]] }, rules));
    expect([broken.split(/\W/)[0], sound]).toEqual(['error', 'fail 1/2']);
  });

  test.each([
    ['all there', '2027-03-01'],
    ['one missing', null],
  ])('many repeats of several fields are found by their values, with %s', async (_, lastDay) => {
    // Each value alone also occurs in rows that do not repeat.
    const lone = Array.from({ length: 60 }, (__, n) => [`it's ${n}`, n + 1, '2027-03-01']);
    const twice = Array.from({ length: 60 }, (__, n) => [`it's ${n}`, n, n === 59 ? lastDay : '2027-03-01']);
    const rows = [...lone, ...twice, ...twice, ["IT'S 1", 1, '2027-03-01'], ["it's 2", null, '2027-03-01']];
    const table = {
      columns: ['id:integer', 't', 'n:integer', 'day:date'],
      rows: rows.map((cells, id) => [id, ...cells]),
    };
    const project = await prepare(
      table,
      { once: { kind: 'unique', fields: ['t', 'n', 'day'] } },
      { task: { key: 'id' } },
    );
    const screened = await outcomeOf(project);
    expect(screened.results[0].slice(2, 5)).toEqual(['fail', 182, 120]);
    expect(screened).toEqual(await outcomeOf(asQuery(project)));
  });

  test('a filter that samples by chance keeps the share of failing rows', async () => {
    const where = `${SUITE === 'servers' && /maria/i.test(expect.getState().currentTestName!) ? 'rand' : 'random'}() < 0.2`;
    const table = tableOf(['n:integer'], 6000, (id) => [id % 2]);
    const [{ failed, checked }] = (await check(table, { r: { kind: 'range', field: 'n', min: 1, where } })).results;
    expect(failed / checked).toBeGreaterThan(0.35);
  });

  // Trino is never screened, and takes no statement long enough to insert these.
  if (SUITE !== 'trino') {
    test('long text is fetched only for samples, and those are whole', async () => {
      const table = tableOf(['id:integer', 'body', 'note'], 400, (id) => [id, String(id).padEnd(10_000, 'x'), null]);
      const rules = {
        short: { kind: 'length', field: 'body', max: 100 },
        there: { kind: 'required', field: 'body' },
        unchecked: { kind: 'length', field: 'note', max: 100 },
      };
      const project = await prepare(table, rules);
      const { result, received } = await trafficOf(() => project.evaluate({ causes: false }));
      expect(verdicts(result)).toEqual({ short: 'fail 400/400', there: 'pass 0/400', unchecked: 'skip' });
      expect(result.results[0].sample.rows[0].fields[0]).toMatch(/^\d+xxx/);
      expect(received).toBeLessThan(200_000);
    });

    test('a column that is mostly empty does not flood the screen of a database', async () => {
      const table = tableOf(['id:integer', 'n:integer', 'm:integer'], 2000, (id) => [id, id % 4 ? null : id, id]);
      const rules = { sparse: { kind: 'range', field: 'n', min: 5 }, full: { kind: 'range', field: 'm', min: 1 } };
      const project = await prepare(table, rules, { task: { key: 'id' } });
      const { result, received } = await trafficOf(() => outcomeOf(project));
      expect(result.results.map((one) => one.slice(3, 5))).toEqual([
        [500, 2],
        [2000, 1],
      ]);
      if (!parse(project.read('assay.yaml')).tasks.t.table.endsWith('.csv')) expect(received).toBeLessThan(5000);
      expect(result).toEqual(await outcomeOf(asQuery(project)));
    });

    test('long values that repeat are neither fetched nor sent back', async () => {
      const table = tableOf(['body'], 800, (id) => [String(id >> 1).padEnd(8000, 'x')]);
      const project = await prepare(table, { once: { kind: 'unique', field: 'body' } });
      const { result, sent, received } = await trafficOf(() => project.evaluate({ causes: false }));
      expect(verdicts(result)).toEqual({ once: 'fail 800/800' });
      expect(Math.max(sent, received)).toBeLessThan(200_000);
    });
  }
});
