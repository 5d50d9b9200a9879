// `unchanged` on an indexed PostgreSQL table of six columns, in a daemon. Usage: unchanged.js [ROWS] [server|embedded...]
import { setTimeout } from 'node:timers/promises';
import { ASSAY, expectEqual, newDatabase, postgres, round, serve, timed, workFolder, writeConfig } from './support.js';

const [count = 5e6, ...named] = process.argv.slice(2);
const rows = Number(count);
const url = await newDatabase('bench_unchanged');
const entries = (from, to) => `select i::bigint as id, 'account ' || i % 5000 as account,
  (i % 99730 / 100.0)::numeric(12, 2) as amount, date '2020-01-01' + i % 2000 as booked_on,
  timestamptz '2020-01-01' + i * interval '7 s' as created_at, 'entry ' || i as memo from generate_series(${from}, ${to}) i`;
await postgres(url, `create unlogged table ledger as ${entries(1, rows)}; alter table ledger add primary key (id)`);
await postgres(url, 'vacuum analyze ledger');

const ADDED = 10_000;
const SCATTERED = `id <= ${rows} and id % ${rows / 1000} = 0`;
const counts = (identical, changed, added) => ({ identical, changed, new: added, deleted: 0 });
const STEPS = [
  ['first run', '', counts(0, 0, rows)],
  ['nothing changed', '', counts(rows, 0, 0)],
  ['10,000 new', `insert into ledger ${entries(rows + 1, rows + ADDED)}`, counts(rows, 0, ADDED)],
  [
    '1,000 changed, all over',
    `update ledger set amount = amount + 1 where ${SCATTERED}`,
    counts(rows + ADDED - 1000, 1000, 0),
  ],
];
const sorted = (found) => Object.entries(found).sort();

const results = [];
for (const store of named.length ? named : ['server', 'embedded']) {
  const config = writeConfig(workFolder(), {
    sources: { db: { type: 'postgres', url } },
    tasks: {
      ledger: {
        source: 'db',
        table: 'ledger',
        key: 'id',
        rules: [{ kind: 'unchanged', where: "{booked_on} < '2027-01-01'" }],
      },
    },
  });
  const env = store === 'server' ? { ASSAY_DATABASE_URL: await newDatabase('bench_unchanged_store') } : {};
  // Making an embedded store takes more memory than using one.
  await (await serve(config, env)).stop();
  const daemon = await serve(config, env);
  await daemon.call('/tasks/ledger');
  results.push({ store, step: 'idle', 'peak MB': Math.round(daemon.peakMemory()) });
  for (const [step, change, expected] of STEPS) {
    if (change) await postgres(url, change);
    const cpu = daemon.cpuTime();
    let [run, slowest] = [undefined, 0];
    const running = daemon.run('ledger').then((done) => (run = done));
    for (; !run; await setTimeout(500)) slowest = Math.max(slowest, (await daemon.call('/tasks/ledger')).ms);
    await running;
    expectEqual(sorted(run.results[0].counts ?? run.results[0]), sorted(expected), step);
    results.push({
      store,
      step,
      seconds: round(run.wall),
      cpu: round(daemon.cpuTime() - cpu),
      'peak MB': Math.round(daemon.peakMemory()),
      'slowest page ms': Math.round(slowest),
    });
  }
  await daemon.stop();
  const { wall, cpu, memory, stdout } = await timed([...ASSAY, 'check', '--json', '--config', config], env);
  expectEqual(sorted(JSON.parse(stdout).runs[0].results[0].counts), sorted(STEPS.at(-1)[2]), 'check');
  results.push({
    store,
    step: 'the same by check',
    seconds: round(wall),
    cpu: round(cpu),
    'peak MB': Math.round(memory),
  });
  await postgres(
    url,
    `update ledger set amount = amount - 1 where ${SCATTERED}; delete from ledger where id > ${rows}`,
  );
}
console.table(results);
