import { OpenSources } from '../../src/sources/open-sources.js';
import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

const COUNT = { count: { kind: 'metric', metric: 'row_count', min: 0 } };
const counts = (runs) => runs.map((run) => `${run.window} ${byRule(run).count.value}`);

onEveryBackend((check, prepare) => {
  test('a row whose time does not convert is in no window, and that is said', async () => {
    const task = { window: 'at', allowEmpty: true };
    const run = await check(column('at', '2027-03-09', '2027-03-09', '9 March', null), COUNT, { task });
    expect([run.status, byRule(run).well_formed.message]).toEqual([
      'fail',
      'Some rows went unchecked: no window holds the 1 row whose at is not a valid date',
    ]);
    const counted = await check(column('at:integer', 1804647600), COUNT, { task });
    expect([counted.status, byRule(counted).well_formed.message]).toEqual([
      'fail',
      expect.stringContaining('unixSeconds'),
    ]);
  });

  test.each(['at', 'at:timestamp'])("a run covers the last complete window in the task's zone, on %s", async (name) => {
    const table = column(
      name,
      '2027-03-08 22:59:59',
      '2027-03-08 23:00:00',
      '2027-03-09 22:59:59',
      '2027-03-09 23:00:00',
      '2027-03-09 23:00:00',
      null,
    );
    const rules = { ...COUNT, all: { ...COUNT.count, scope: 'table' }, unique: { kind: 'unique', field: 'at' } };
    const run = await check(table, rules, {
      task: { timezone: 'Europe/Berlin', window: { field: 'at', size: 'day' } },
    });
    expect({ window: run.window, ...verdicts(run) }).toEqual({
      window: '2027-03-09',
      count: 'pass 2',
      all: 'pass 6',
      unique: 'fail 2/5',
    });
    expect(counts([await check(table, COUNT, { task: { window: { field: 'at', size: 'week', offset: 0 } } })])).toEqual(
      ['2027-03-08 5'],
    );
  });

  test('windows follow the clock through its changes', async () => {
    const table = column(
      'at:timestamp',
      '2026-10-24 22:00:00',
      '2026-10-25 00:30:00',
      '2026-10-25 01:30:00',
      '2026-10-25 22:59:00',
      '2026-10-25 23:00:00',
    );
    const over = async (size, from, to) =>
      counts(
        await (
          await prepare(table, COUNT, { task: { timezone: 'Europe/Berlin', window: { field: 'at', size } } })
        ).evaluateWindows({ range: { from, to } }),
      );
    expect(await over('day', '2026-10-24', '2026-10-26')).toEqual(['2026-10-24 0', '2026-10-25 4', '2026-10-26 1']);
    expect(await over('month', '2026-09-15', '2026-10-01')).toEqual(['2026-09-01 0', '2026-10-01 5']);
    expect(await over('hour', '2026-10-25T01:00', '2026-10-25T03:00')).toEqual([
      '2026-10-25T01:00:00+02:00 0',
      '2026-10-25T02:00:00+02:00 1',
      '2026-10-25T02:00:00+01:00 1',
      '2026-10-25T03:00:00+01:00 0',
    ]);
  });

  test("times without a zone go by the source's clock, near its changes and far from them", async () => {
    const times = [
      '03-20 22:59:59.999',
      '03-20 23:00:00',
      '03-28 00:30:00',
      '03-28 23:30:00',
      '03-29 00:00:00',
      '03-29 01:00:00',
    ];
    const table = column('at:timestamp', ...times.map((time) => `2027-${time}`));
    const more = {
      source: { timezone: 'Europe/London' },
      task: { timezone: 'Europe/Berlin', window: 'at', allowEmpty: true },
    };
    const project = await prepare(table, COUNT, more);
    const days = [];
    for (const day of ['2027-03-20', '2027-03-21', '2027-03-28', '2027-03-29'])
      days.push(
        ...counts(await project.evaluateWindows({ range: { from: day, to: day }, now: new Date('2027-04-01') })),
      );
    expect(days).toEqual(['2027-03-20 1', '2027-03-21 1', '2027-03-28 1', '2027-03-29 3']);
  });

  test('many windows take no more scans than one or two, and give what a run for each would', async () => {
    const rows = Array.from({ length: 40 }, (_, index) => [
      index % 7,
      `2027-01-${String(1 + (index % 12) * 2).padStart(2, '0')}`,
      (index % 5) - 1,
      'ab'[index % 2],
    ]);
    const project = await prepare(
      { columns: ['id:integer', 'day:date', 'n:integer', 'g'], rows },
      {
        range: { kind: 'range', field: 'n', min: 0, groupBy: 'g' },
        unique: { kind: 'unique', field: 'n', scope: 'window' },
        median: { kind: 'metric', metric: 'median', field: 'n', min: 1 },
        custom: { kind: 'metric', metric: 'total', min: 1 },
        follows: { kind: 'dependency', from: 'g', field: 'n' },
      },
      { metrics: { total: { sql: 'coalesce(sum({n}), 0)' } }, task: { window: { field: 'day' } } },
    );
    async function statementsFor(from, to) {
      let statements = 0;
      const { get } = OpenSources.prototype;
      const spy = vi.spyOn(OpenSources.prototype, 'get').mockImplementation(async function (name) {
        const source = await get.call(this, name);
        const query = Object.getPrototypeOf(source).query.bind(source);
        return Object.assign(source, { query: (...args) => (statements++, query(...args)) });
      });
      const runs = await project.evaluateWindows({ range: { from, to }, samples: false, causes: false });
      spy.mockRestore();
      return { statements, runs };
    }
    const [few, many] = [
      await statementsFor('2027-01-01', '2027-01-02'),
      await statementsFor('2027-01-01', '2027-01-24'),
    ];
    expect(many.statements).toBe(few.statements);
    expect(many.runs).toHaveLength(24);
    for (const run of many.runs.slice(0, 4))
      expect(verdicts(run)).toEqual(verdicts(await project.evaluate({ range: { from: run.window, to: run.window } })));
  });

  test('drift notices when categories or numbers move, and anomaly when the total does', async () => {
    const rows = Array.from({ length: 16 }, (_, day) => day).flatMap((day) =>
      Array.from({ length: 200 }, (_, index) => [
        `2027-01-${String(day + 1).padStart(2, '0')}`,
        index % (day < 15 ? 2 : 5) ? 'card' : 'cash',
        ((index + day) % 100) + (day < 15 ? 0 : 40),
      ]),
    );
    const rules = {
      kinds: { kind: 'drift', field: 'paid' },
      amounts: { kind: 'drift', field: 'n' },
      total: { kind: 'anomaly', metric: 'sum', field: 'n' },
    };
    const project = await prepare({ columns: ['day:date', 'paid', 'n:integer'], rows }, rules, {
      task: { window: { field: 'day' } },
    });
    const runs = await project.evaluateWindows({ range: { from: '2027-01-01', to: '2027-01-16' } });
    expect([0, 14, 15].map((day) => verdicts(runs[day]))).toEqual([
      { kinds: 'skip', amounts: 'skip', total: 'skip' },
      { kinds: 'pass 0', amounts: 'pass 0', total: 'pass 9900' },
      { kinds: 'fail 0.3', amounts: 'fail 0.4', total: 'fail 17900' },
    ]);
    expect(JSON.stringify(runs)).not.toContain('cash');
  });
});
