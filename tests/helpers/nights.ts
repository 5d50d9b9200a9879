import { DateTime } from 'luxon';
import { scenario } from './scenario.js';

/** The first run is due for the 9th. */
export const march = (day) =>
  DateTime.utc(2027, 3, 1)
    .plus({ days: day - 1 })
    .toISODate()!;

/** A task with a daily window on rows that a test loads. `night` moves on a day, runs it, and gives the runs in short. */
export async function nightly(task = {}, root = {}, options = {}) {
  const own = { window: { field: 'day', size: 'day' }, key: 'id', ...task };
  const setUp = await scenario(
    ({ hook }) => ({
      ...root,
      actions: { hook: { type: 'webhook', url: hook.url } },
      task: own,
    }),
    options,
  );
  const { project, daemon, hook } = setUp;
  const rows = new Map<number, [string, number]>();
  const save = () => project.write({ 'a.csv': `id,day,n\n${[...rows].map((row) => `${row.flat()}\n`).join('')}` });
  let heard = 0;
  async function run(range?) {
    const { id } = await daemon.run('a', range);
    const { runs } = await daemon.get(`/api/runs/${id}`);
    return runs.map(({ window, status }) => `${Number(window.slice(8, 10))} ${status}`).join(', ');
  }
  return {
    ...setUp,
    run,
    fill: (from, to) => run({ from: march(from), to: march(to) }),
    night: async (days = 1) => (await daemon.pass(`${days}d`), run()),
    /** Gives the rows the next ids, from 1. */
    load(day, ...values) {
      for (const value of values) rows.set(Math.max(0, ...rows.keys()) + 1, [march(day), value]);
      save();
    },
    set: (id, value) => ((rows.get(id)![1] = value), save()),
    remove: (id) => (rows.delete(id), save()),
    /** The events since this was last called. */
    news() {
      const all = hook.requests.flatMap(({ body }) => JSON.parse(body).events);
      const fresh = all.slice(heard);
      heard = all.length;
      return fresh.map(({ rule, event, window }) => `${rule} ${event} ${Number(window?.slice(8, 10))}`);
    },
    async mark(rule, day, expected = true) {
      const { items } = await daemon.get(`/api/tasks/a/rules/${rule}/results`);
      await daemon.put(`/api/results/${items.find(({ windowStart }) => windowStart === march(day)).id}/expected`, {
        expected,
      });
    },
    incidents: async () => (await daemon.get('/api/incidents?state=all')).items.map(({ closure }) => closure ?? 'open'),
  };
}
