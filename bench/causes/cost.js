// The same runs with and without causes, in turns, on PostgreSQL and on files.
import { existsSync, utimesSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { duck, median, newDatabase, postgres, round, serverUrl, workFolder, writeConfig } from '../support.js';
import { customersSql, ordersSql, rulesFor } from '../workloads/orders.js';
import { resultsOf } from './engine.js';

const DATABASE = 'assay_bench_causes';

function tasksOn(source, table, customers) {
  const all = rulesFor(customers);
  const named = (pattern) => all.filter(({ name }) => pattern.test(name));
  const few = { name: 'few', kind: 'metric', metric: 'row_count', min: 1e9 };
  const tasks = {
    '20 rules, 10 fail': { rules: all },
    '20 rules, 1 fails': {
      rules: all.map((rule) =>
        rule.name === 'balance' || /row_count|fresh/.test(rule.name) ? rule : { ...rule, failAbove: '1%' },
      ),
    },
    '1 rule, which fails': { rules: named(/^balance$/) },
    'a window, 21 rules, 11 fail': { window: 'placed_at', rules: [...all, few] },
    'a window, 1 metric, which fails': { window: 'placed_at', rules: [few] },
    '10 rules, which pass': {
      rules: named(/^(id|customer_id|total|placed_at)_required|net_|country_|email_length|row_count|fresh/),
    },
  };
  return Object.entries(tasks).map(([name, task]) => [name, { source, table, key: ['id'], ...task }]);
}

export async function run(rows = 5_000_000, turns = 5) {
  const folder = workFolder();
  const url = serverUrl().replace(/[^/]*$/, DATABASE);
  if (!existsSync(join(folder, 'orders.parquet'))) {
    await newDatabase(DATABASE);
    await postgres(
      url,
      `create unlogged table orders as ${ordersSql(rows)}; create table customers as ${customersSql}`,
    );
    await postgres(url, 'create index on orders (placed_at)');
    await postgres(url, 'vacuum analyze');
    for (const [name, select] of [
      ['customers.parquet', customersSql],
      ['orders.csv', ordersSql(rows)],
      ['orders.parquet', ordersSql(rows)],
    ]) {
      await duck(`copy (${select}) to '${join(folder, name)}'`);
      utimesSync(join(folder, name), new Date(0), new Date(0));
    }
  }
  const sources = { db: { type: 'postgres', url }, files: { type: 'files', path: '.' } };
  const places = {
    PostgreSQL: ['db', 'orders', 'customers'],
    Parquet: ['files', 'orders.parquet', 'customers.parquet'],
    CSV: ['files', 'orders.csv', 'customers.parquet'],
  };
  for (const [place, where] of Object.entries(places))
    for (const [name, task] of tasksOn(...where)) {
      if (!new RegExp(process.env.BENCH_ONLY ?? '').test(`${place}: ${name}`)) continue;
      const config = writeConfig(folder, { sources, tasks: { t: task } });
      // The daemon keeps violations, and so lists every failing row. `check` only counts.
      const daemon = { samples: true, history: { results: async () => new Map(), violations: async () => new Map() } };
      for (const [as, options] of Object.entries({ daemon, check: {} })) {
        const [times, found] = [{ false: [], true: [] }, new Set()];
        for (let turn = 0; turn < turns; turn++)
          for (const causes of turn % 2 ? [true, false] : [false, true]) {
            const start = performance.now();
            const results = await resultsOf(config, 't', { ...options, causes });
            times[causes].push((performance.now() - start) / 1000);
            for (const { rule } of results.filter((result) => result.causes?.length)) found.add(rule);
          }
        const [without, within] = [median(times.false), median(times.true)];
        console.log(
          `${place}: ${name} (${as}): ${round(without)} s, with causes ${round(within)} s, ${round(100 * (within / without - 1), 0)}% more; ${found.size} with a cause; load ${round(loadavg()[0], 1)}`,
        );
      }
    }
}
