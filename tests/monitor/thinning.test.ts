import { Retention } from '../../src/monitor/worker/retention.js';
import { STATUSES } from '../../src/support/status.js';
import { GOOD, POSITIVE, scenario } from '../helpers/scenario.js';

test("thinning keeps each group's worst result of a day, its last good one, and the last of each window", async () => {
  const { daemon, runOn } = await scenario(() => ({ retention: '2d', task: { rules: POSITIVE } }));
  await runOn(GOOD);
  // Three days of a run every 25 minutes. Groups 0 to 2 stop being good at different times, and group 3 has windows.
  await daemon.sql(`insert into runs (id, task_id, cause, trigger, state, slot, due_at)
    select md5(n::text)::uuid, task_id, n, trigger, state, slot - interval '10 days' + n * interval '25 minutes', due_at
    from runs, generate_series(1, 170) n`);
  await daemon.sql(`insert into results (run_id, check_id, label, version, at, window_start, status, message, columns, detail, good)
    select runs.id, check_id, g, version, slot, case when g = 3 then (cause::int % 5)::text end,
      case when is_good then 'pass' when cause::int % 7 = 0 then 'fail' else 'warn' end, '', columns, detail, is_good
    from results, runs, generate_series(0, 3) g,
      lateral (select cause::int % 3 > 0 and cause::int < 30 + 55 * g as is_good) goodness
    where runs.id <> results.run_id and cause ~ '^\\d+$' order by slot`);

  const old = () =>
    daemon.sql("select id, label, at, window_start, status, good from results where label <> '' order by id");
  const all: { id; label; at: Date; windowStart; status; good }[] = (await old()) as never;
  const keyOf = ({ label, at, windowStart }) => `${label} ${at.getUTCDate()} ${windowStart}`;
  const rankOf = ({ status, windowStart }) => (windowStart ? 0 : STATUSES.indexOf(status));
  const expected = all.filter((result) => {
    const rivals = all.filter((other) => keyOf(other) === keyOf(result));
    const [first] = rivals.sort((a, b) => rankOf(a) - rankOf(b) || b.id - a.id);
    return result === first || result === all.findLast(({ label, good }) => good && label === result.label);
  });

  await daemon.app.get(Retention).thin();
  expect(all).toHaveLength(680);
  expect(await old()).toEqual(expected);
});
