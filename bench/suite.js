// Twenty checks on five million rows, beside the peers. Usage: suite.js [postgres] [many] [day] [files] [small] [tasks]
// PANDERA_PYTHON names a Python that has pandera and pyarrow. ROUNDS and ROWS change the size.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import {
  ASSAY,
  duck,
  expectEqual,
  median,
  newDatabase,
  postgres,
  round,
  serve,
  timed,
  workFolder,
  writeConfig,
  writeSettled,
} from './support.js';
import { customersSql, DAYS, expectedCounts, ordersSql, rulesFor, SQL_CONTENDERS } from './workloads/orders.js';

const [ROWS, ROUNDS] = [Number(process.env.ROWS ?? 5e6), Number(process.env.ROUNDS ?? 3)];
const folder = workFolder();
const contender = (file) => fileURLToPath(new URL(`contenders/${file}`, import.meta.url));
const configFor = (name, source, table, customers, more = {}) =>
  writeConfig(
    folder,
    {
      timezone: 'UTC',
      sources: { data: source },
      tasks: { t: { source: 'data', table, key: ['id'], rules: rulesFor(customers), ...more } },
    },
    `${name}.yaml`,
  );

function verify(name, found, rows, more = {}) {
  const counts =
    found.runs || found.results
      ? Object.fromEntries(
          (found.runs?.[0] ?? found).results.map(({ rule, failed, status, message }) => [
            rule,
            status === 'error' ? message : failed,
          ]),
        )
      : found;
  if (name === 'bare count') return expectEqual(Number(counts._rows), rows, name);
  for (const [rule, expected] of Object.entries({ ...expectedCounts(rows), ...more }))
    expectEqual(Number(counts[rule] ?? 0), expected, `${name}, ${rule} (${counts[rule]})`);
}

const processOf =
  (command, rows = ROWS, more) =>
  async (name) => {
    const { stdout, ...measured } = await timed(command);
    if (rows) verify(name, JSON.parse(stdout), rows, more);
    return measured;
  };
const check = (config, rows) => processOf([...ASSAY, 'check', '--json', '-c', config], rows);

/** Times the contenders in turn, and compares each with the one named `against`. */
async function race(title, contenders, against, rowsRead) {
  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (const [name, run] of Object.entries(contenders)) {
      const before = await rowsRead?.();
      runs[name].push({ ...(await run(name)), passes: rowsRead && ((await rowsRead()) - before) / ROWS });
    }
  }
  const of = (name, key) => median(runs[name].map((run) => run[key]));
  const shown = (name) =>
    Object.entries({ wall: 'wall s', cpu: 'client CPU s', memory: 'peak MB', passes: 'passes' }).flatMap(
      ([key, label]) => (of(name, key) === undefined ? [] : [[label, round(of(name, key))]]),
    );
  console.log(title);
  console.table(
    Object.fromEntries(
      Object.keys(runs).map((name) => [
        name,
        { ...Object.fromEntries(shown(name)), [`÷ ${against}`]: round(of(name, 'wall') / of(against, 'wall')) },
      ]),
    ),
  );
}

async function loaded(name, select, more = '') {
  const url = await newDatabase(`bench_${name}`);
  await postgres(
    url,
    `create table orders as ${select}; create table customers as ${customersSql}; alter table customers add primary key (id); create index on orders (placed_at); ${more}`,
  );
  await postgres(url, 'vacuum analyze');
  await postgres(url, 'checkpoint');
  return url;
}

const daemons = [];
const stopDaemons = () => Promise.all(daemons.splice(0).map((daemon) => daemon.stop()));

async function inDaemon(config, rows, more) {
  const daemon = await serve(config, { ASSAY_DATABASE_URL: await newDatabase(`bench_store${daemons.length}`) });
  daemons.push(daemon);
  return async (name) => {
    const run = await daemon.run('t');
    if (rows) verify(name, run, rows, more);
    else verifyDay(name, run);
    return { wall: run.wall, memory: daemon.peakMemory() };
  };
}

/** The last day has a sixtieth of the rows, and so of each fault. */
function verifyDay(name, { results }) {
  for (const [rule, all] of Object.entries({ ...expectedCounts(ROWS), id_unique: 0 })) {
    const { failed, message } = results.find((result) => result.rule === rule);
    expectEqual(failed !== null && Math.abs(failed - all / DAYS) < 1, true, `${name}, ${rule} (${message})`);
  }
}

async function onPostgres() {
  const [url, tenth] = [await loaded('whole', ordersSql(ROWS)), await loaded('tenth', ordersSql(ROWS / 10))];
  const [whole, small] = [url, tenth].map((one, index) =>
    configFor(`postgres${index}`, { type: 'postgres', url: one }, 'orders', 'customers'),
  );
  const rowsRead = async () => {
    // A backend reports its reads when it ends.
    await setTimeout(300);
    return Number(
      (
        await postgres(
          url,
          "select seq_tup_read + idx_tup_fetch as n from pg_stat_user_tables where relname = 'orders'",
        )
      )[0].n,
    );
  };
  const peers = Object.keys(SQL_CONTENDERS).map((name) => [
    name,
    processOf([process.execPath, contender('sql.js'), name, url]),
  ]);
  await race(
    'PostgreSQL',
    {
      'Assay check': check(whole),
      'Assay daemon, with every failing key': await inDaemon(whole, ROWS),
      'Assay daemon, a tenth of the rows': await inDaemon(small, ROWS / 10),
      ...Object.fromEntries(peers),
    },
    'one query',
    rowsRead,
  );
  await stopDaemons();
}

/** The table as it is, but that a fifth of its rows break one rule, and half have no `sku`. */
async function whenManyFail() {
  const url = await loaded('many', ordersSql(ROWS, { isDirty: true }));
  const config = configFor('many', { type: 'postgres', url }, 'orders', 'customers');
  const more = { net_range: ROWS / 5 };
  await race(
    'PostgreSQL, with a fifth of the rows failing and a column half empty',
    {
      'Assay daemon, with keys up to the limit': await inDaemon(config, ROWS, more),
      'one query': processOf([process.execPath, contender('sql.js'), 'one query', url], ROWS, more),
    },
    'one query',
  );
  await stopDaemons();
}

async function onOneDay() {
  const url = await loaded('keyed', ordersSql(ROWS, { hasKey: true }), 'alter table orders add primary key (id)');
  const on = (name, more) => configFor(name, { type: 'postgres', url }, 'orders', 'customers', more);
  const day = on('day', { window: { field: 'placed_at', size: 'day' } });
  await race(
    'PostgreSQL, with a primary key',
    {
      'Assay daemon, one day of 60': await inDaemon(day),
      'the full run': await inDaemon(on('keyed'), ROWS, { id_unique: 0 }),
    },
    'the full run',
  );
  await stopDaemons();
}

async function filesOf(rows, format) {
  const [orders, customers] = [`orders${rows}.${format}`, `customers.${format}`];
  if (!existsSync(join(folder, orders)))
    await duck(
      `copy (${ordersSql(rows)}) to '${join(folder, orders)}'; copy (${customersSql}) to '${join(folder, customers)}'`,
    );
  return {
    paths: [join(folder, orders), join(folder, customers)],
    config: configFor(orders, { type: 'files', path: '.' }, orders, customers),
  };
}

async function onFiles() {
  const python = process.env.PANDERA_PYTHON;
  if (!python)
    throw new Error('Set PANDERA_PYTHON. To make one: micromamba create -p DIR -c conda-forge pandera pandas pyarrow');
  for (const format of ['parquet', 'csv']) {
    const { paths, config } = await filesOf(ROWS, format);
    await race(
      format,
      {
        'Assay check': check(config),
        'Assay check, a tenth of the rows': check((await filesOf(ROWS / 10, format)).config, ROWS / 10),
        ...(format === 'parquet' && { 'Assay profile': processOf([...ASSAY, 'profile', 't', '-c', config], 0) }),
        pandera: processOf([python, contender('orders.py'), ...paths]),
        'bare count': processOf([process.execPath, contender('duckdb.js'), paths[0]]),
      },
      'pandera',
    );
  }
}

function smallFile() {
  writeSettled(
    join(folder, 'small.csv'),
    `id,total\n${Array.from({ length: 100 }, (_, id) => `${id},${id}.50\n`).join('')}`,
  );
  const rules = [
    { name: 'present', kind: 'required', field: 'id' },
    { name: 'positive', kind: 'range', field: 'total', min: 0 },
  ];
  return { sources: { data: { type: 'files', path: '.' } }, task: { source: 'data', table: 'small.csv', rules } };
}

async function onSmallFile() {
  const { sources, task } = smallFile();
  const config = writeConfig(folder, { sources, tasks: { t: task } }, 'small.yaml');
  await race(
    'A CSV file of 100 rows',
    {
      'Assay check': check(config, 0),
      'bare count': processOf([process.execPath, contender('duckdb.js'), join(folder, 'small.csv')], 100),
    },
    'bare count',
  );
}

async function manyTasks() {
  const { sources, task } = smallFile();
  const slot = new Date(Math.ceil((Date.now() + 10_000) / 60_000) * 60_000);
  const schedule = `${slot.getUTCMinutes()} ${slot.getUTCHours()} * * *`;
  const tasks = Object.fromEntries(
    Array.from({ length: 1000 }, (_, index) => [`t${index}`, { ...structuredClone(task), schedule }]),
  );
  const url = await newDatabase('bench_tasks');
  const daemon = await serve(writeConfig(folder, { timezone: 'UTC', sources, tasks }, 'many.yaml'), {
    ASSAY_DATABASE_URL: url,
  });
  const progress = async () =>
    (
      await postgres(
        url,
        "select count(distinct task_id)::int as tasks, count(*)::int as runs, max(finished_at) as last from assay.runs where status = 'pass'",
      )
    )[0];
  while ((await progress()).tasks < 1000 && Date.now() - slot < 300_000) await setTimeout(2000);
  const { runs, last } = await progress();
  expectEqual(runs, 1000, 'passed runs');
  console.log(
    `1,000 tasks due together: done in ${round((last - slot) / 1000, 1)} s, at ${Math.round(daemon.peakMemory())} MB`,
  );
  await daemon.stop();
}

const PARTS = {
  postgres: onPostgres,
  many: whenManyFail,
  day: onOneDay,
  files: onFiles,
  small: onSmallFile,
  tasks: manyTasks,
};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
