// What watching earlier windows adds to a night, and what a run on new rows costs, on an indexed table.
//   scripts/with-servers.sh node bench/lookback.js [ROWS]
import {
  ASSAY,
  expectEqual,
  median,
  newDatabase,
  postgres,
  round,
  serve,
  timed,
  workFolder,
  writeConfig,
} from './support.js';
import { customersSql, DAYS, ordersSql, rulesFor } from './workloads/orders.js';

const ROWS = Number(process.argv[2] ?? 5_000_000);
const url = await newDatabase('assay_bench_lookback');
await postgres(url, `create table orders as ${ordersSql(ROWS)}; create table customers as ${customersSql}`);
await postgres(url, 'create index on orders (placed_at); create index on orders (id); create index on customers (id)');
await postgres(url, 'vacuum analyze');

// Rules on the whole table would hide the cost of counting. Only `watching` has open violations in earlier windows.
const rules = rulesFor('customers')
  .filter(({ kind }) => kind !== 'freshness')
  .map((rule) => ({ ...rule, scope: 'window' }));
const on = (window) => ({ source: 'db', table: 'orders', key: ['id'], window, rules });
const tasks = {
  alone: on({ field: 'placed_at', lookback: 0 }),
  watching: on({ field: 'placed_at' }),
  new_rows: on({ field: 'id', size: 'run' }),
};
const config = writeConfig(workFolder(), { sources: { db: { type: 'postgres', url } }, tasks });
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
await timed([...ASSAY, 'run', 'watching', '--from', daysAgo(8), '--to', daysAgo(2), '--config', config]);

const daemon = await serve(config);
// A caller's wait is rounded up to its next look at the run.
const lastTook = async () => JSON.parse((await daemon.call('/api/runs?limit=1')).body).items[0].took / 1000;
const times = { alone: [], watching: [] };
for (let turn = 0; turn < 16; turn++)
  for (const task of Object.keys(times)) {
    const { window } = await daemon.run(task);
    expectEqual(window, daysAgo(1), 'The first window that was checked');
    if (turn) times[task].push(await lastTook());
  }
const [alone, watching] = Object.values(times).map(median);
console.log(
  `One window of ${DAYS}: ${round(alone, 3)} s. With 7 watched: ${round(watching, 3)} s, or ${round(watching / alone)} times as long`,
);

await postgres(url, `insert into orders select * from orders where placed_at::date = '${daysAgo(4)}' limit 1`);
expectEqual((await daemon.run('watching')).window, daysAgo(4), 'The window with a late row');

const all = await daemon.run('new_rows').then(lastTook);
await postgres(url, `insert into orders (id, placed_at) select ${ROWS} + i, now() from generate_series(1, 100) g(i)`);
const few = await daemon.run('new_rows');
expectEqual(few.results.find(({ rule }) => rule === 'id_required').checked, 100, 'The new rows');
const open = few.results.reduce((total, { violations }) => total + (violations?.open ?? 0), 0);
console.log(
  `size: run: all rows in ${round(all)} s; then 100 new ones, and ${open} open ones again, in ${round(await lastTook())} s`,
);
await daemon.stop();
