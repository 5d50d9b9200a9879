import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { windowsIn } from '../../src/definitions/windows.js';
import { NO_HISTORY } from '../../src/engine/history.js';
import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

const COUNT = { count: { kind: 'metric', metric: 'row_count', min: 0 } };

onEveryBackend((_, prepare) => {
  test.each(['at', 'at:date', 'at:timestamp'])(
    'of settled windows on %s, only those that changed are checked',
    async (name) => {
      const days = ['05', '06', '06', '07', '08', '08', '08', '09'].map((day) => `2027-03-${day}`);
      const project = await prepare(column(name, ...days), COUNT, { task: { window: 'at', allowEmpty: true } });
      const [task] = (await loadConfig(project.configPath)).tasks.values();
      const windows = windowsIn(task, { from: '2027-03-04', to: '2027-03-09' }).map((window, index) =>
        index < 5 ? { ...window, isSettled: true, last: { rows: 1, status: 'pass' } } : window,
      );
      const runs = await project.evaluateWindows({ windows });
      expect(runs.map((run) => `${run.window.slice(8)}: ${byRule(run).count.value}`)).toEqual([
        '04: 0',
        '06: 2',
        '08: 3',
        '09: 1',
      ]);
    },
  );

  /** Runs on one table, and then on another as if it were the same one later. */
  async function secondRun(before, after, rules = COUNT, task = {}, history = {}) {
    const more = { task: { window: { field: 'at', size: 'run' }, ...task } };
    const { next } = (await (await prepare(before, rules, more)).evaluate()).increment;
    const later = await prepare(after, rules, more);
    const watermark = async () => ({ ...next, of: own.increment.next.of });
    const own = await later.evaluate();
    return later.evaluate({ history: { ...NO_HISTORY, watermark, ...history } });
  }

  test.each([
    ['at:integer', [1, 9], [10, 11]],
    ['at:integer', ['9007199254740992'], ['9007199254740993']],
    ['at', [1, 9], [10, 11]],
    ['at:timestamp', ['2027-03-01 10:00:00.123456'], ['2027-03-01 10:00:00.124001']],
    ['at:timestamp', ['2027-03-01 10:00:00.123456'], []],
    ['at:date', ['2027-02-28', '2027-03-01'], ['2027-03-02']],
  ])('a window of the size run on %s covers, after %j, just %j', async (name, before, added) => {
    const run = await secondRun(column(name, ...before), column(name, ...before, ...added));
    expect([run.status, run.rows]).toEqual(['pass', added.length]);
  });

  test('a late row with the highest value so far is covered, with those that share it', async () => {
    const days = ['2027-02-28', '2027-03-01'];
    expect((await secondRun(column('at:date', ...days), column('at:date', ...days, days[1]))).rows).toBe(2);
  });

  test('open rows are looked up by key', async () => {
    const table = (...rows) => ({ columns: ['at:integer', 'code', 'n:integer'], rows });
    const keys = ["it's \\ mended", 'gone', 'bad'];
    const entry = { scope: '2027-01-01T00:00:00.000Z', label: '', digest: 0, isAccepted: false };
    const violations = async () => new Map(keys.map((key) => [JSON.stringify([key]), entry]));
    const run = await secondRun(
      table(...keys.map((key, index) => [index, key, -1])),
      table([0, keys[0], 1], [2, 'bad', -1], [3, 'new', 1]),
      { r: { kind: 'range', field: 'n', min: 0 } },
      { key: 'code' },
      { violations },
    );
    expect([verdicts(run).r, byRule(run).r.violations]).toEqual(['pass 0/1', { new: 0, open: 1, fixed: 2 }]);
  });
});
