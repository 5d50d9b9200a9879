import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createConnection } from 'mysql2/promise';
import { duck, expectEqual, newDatabase, postgres, serve } from '../support.js';
import { DAYS, orders } from '../workloads/orders.js';
import { checks, configFor, contender, folder, processOf, race, verify } from './race.js';

const daemons = [];
const stopDaemons = () => Promise.all(daemons.splice(0).map((daemon) => daemon.stop()));
const plainSql = (url, statements, expected) =>
  processOf([process.execPath, contender('sql.js'), url, ...[statements].flat()], expected);

/** `expected` may be a function that verifies the run. */
async function inDaemon(config, expected) {
  const daemon = await serve(config, { ASSAY_DATABASE_URL: await newDatabase(`bench_store${daemons.length}`) });
  daemons.push(daemon);
  return async (name) => {
    const run = await daemon.run('t');
    if (typeof expected === 'function') expected(name, run);
    else verify(name, run, expected);
    return { wall: run.wall, memory: daemon.peakMemory() };
  };
}

export async function inPostgres({ name, other, selectMain, selectOther, indexes }, rows, form = {}) {
  const url = await newDatabase(['bench', name, rows, ...Object.keys(form)].join('_').toLowerCase());
  await postgres(
    url,
    `create table ${name} as ${selectMain(rows, form)}; create table ${other} as ${selectOther}; ${indexes}`,
  );
  if (form.hasKey) await postgres(url, `alter table ${name} add primary key (id)`);
  await postgres(url, 'vacuum analyze');
  await postgres(url, 'checkpoint');
  return { type: 'postgres', url };
}

export async function onPostgres(workload, rows) {
  const [whole, tenth] = [await inPostgres(workload, rows), await inPostgres(workload, rows / 10)];
  const [config, expected] = [configFor(workload, whole), await workload.expectedCounts(rows)];
  async function passesSoFar() {
    // A backend reports its reads when it ends.
    await setTimeout(300);
    const reads = `select seq_tup_read + coalesce(idx_tup_fetch, 0) as n from pg_stat_user_tables where relname = '${workload.name}'`;
    return (await postgres(whole.url, reads))[0].n / rows;
  }
  const contenders = {
    ...checks(config, expected),
    'Assay daemon, with every failing key': await inDaemon(config, expected),
    'Assay daemon, a tenth of the rows': await inDaemon(
      configFor(workload, tenth),
      await workload.expectedCounts(rows / 10),
    ),
    'one query': plainSql(whole.url, workload.oneQuery(), expected),
    ...(workload.queryPerRule && { 'query per rule': plainSql(whole.url, workload.queryPerRule(), expected) }),
    'bare count': plainSql(whole.url, `select count(*) as _rows from ${workload.name}`, { _rows: rows }),
  };
  await race(`${workload.name}, PostgreSQL`, contenders, 'one query', passesSoFar);
  await stopDaemons();
}

/** The orders as they are, but that a fifth of the rows break one rule, and half have no `sku`. */
export async function whenManyFail(rows) {
  const source = await inPostgres(orders, rows, { isDirty: true });
  const expected = { ...orders.expectedCounts(rows), net_range: rows / 5 };
  const contenders = {
    'Assay daemon, with keys up to the limit': await inDaemon(configFor(orders, source), expected),
    'one query': plainSql(source.url, orders.oneQuery(), expected),
  };
  await race('orders, PostgreSQL, with a fifth of the rows failing and a column half empty', contenders, 'one query');
  await stopDaemons();
}

export async function onOneDay(rows) {
  const source = await inPostgres(orders, rows, { hasKey: true });
  const expected = { ...orders.expectedCounts(rows), id_unique: 0 };
  /** The last day has a sixtieth of the rows, and so of each fault. */
  function verifyDay(name, { results }) {
    for (const [rule, all] of Object.entries(expected)) {
      const { failed, message } = results.find((result) => result.rule === rule);
      expectEqual(failed !== null && Math.abs(failed - all / DAYS) < 1, true, `${name}, ${rule} (${message})`);
    }
  }
  const day = configFor(orders, source, { window: { field: 'placed_at', size: 'day' } });
  const contenders = {
    'Assay daemon, one day of 60': await inDaemon(day, verifyDay),
    'the full run': await inDaemon(configFor(orders, source), expected),
  };
  await race('orders, PostgreSQL, with a primary key', contenders, 'the full run');
  await stopDaemons();
}

export async function inMariadb({ name, other, selectMain, selectOther, indexes, mariadbTables }, rows) {
  const uri = process.env.TEST_MYSQL_URL;
  const connection = await createConnection({
    uri,
    multipleStatements: true,
    infileStreamFactory: (path) => createReadStream(path),
  });
  await connection.query(`create or replace database bench character set utf8mb4; use bench; ${mariadbTables}`);
  for (const [table, select] of Object.entries({ [name]: selectMain(rows), [other]: selectOther })) {
    const path = join(folder, `${table}.tsv`);
    await duck(`copy (${select}) to '${path}' (delimiter '\t', header false, nullstr '\\N', quote '')`);
    await connection.query(`load data local infile '${path}' into table ${table} character set utf8mb4`);
  }
  await connection.query(`${indexes}; analyze table ${name}, ${other}`);
  await connection.end();
  return { type: 'mysql', url: uri.replace(/[^/]*$/, 'bench') };
}

export async function onMariadb(workload, rows) {
  const source = await inMariadb(workload, rows);
  const [config, expected] = [configFor(workload, source), await workload.expectedCounts(rows)];
  const contenders = {
    ...checks(config, expected),
    'Assay daemon, with every failing key': await inDaemon(config, expected),
    'one query': plainSql(source.url, workload.oneQuery('not regexp'), expected),
  };
  await race(`${workload.name}, MariaDB`, contenders, 'one query');
  await stopDaemons();
}
