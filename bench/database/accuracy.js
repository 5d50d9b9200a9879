import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { openDaemon } from '../../dist/daemon.js';
import { evaluate } from '../../dist/engine/evaluate.js';
import { ConfigService } from '../../dist/monitor/config/config.service.js';
import { reportsOfRun } from '../../dist/monitor/runs/reports.js';
import { RunQueue } from '../../dist/monitor/runs/run-queue.js';
import { Worker } from '../../dist/monitor/worker/worker.js';
import { starterFiles } from '../../dist/profiling/database/starter.js';
import { withSources } from '../../dist/sources/open-sources.js';
import { Store } from '../../dist/store/store.js';
import { Log } from '../../dist/support/log.js';
import { DAY } from '../../dist/support/time.js';
import { newDatabase, postgres, round, serverUrl, workFolder } from '../support.js';
import { splitDatabase } from './arrivals.js';
import { faultsIn } from './faults.js';
import { DaemonConfig } from '../../dist/monitor/config/daemon-config.js';
import { StoredHistory } from '../../dist/monitor/runs/stored-history.js';
import { Run } from '../../dist/monitor/runs/entities.js';

const isBad = ({ status }) => ['warn', 'fail', 'error'].includes(status);
const HOUR = 'T08:00Z';

async function initialised(folder, url, now) {
  const source = { type: 'postgres', url };
  const starter = {
    name: 'db',
    source,
    written: source,
    patterns: ['*', '!later.*'],
    timezone: 'UTC',
    folder: 'tables',
  };
  const watching = { now, signal: new AbortController().signal, budget: 600_000, onProgress: () => undefined };
  const { main, others } = await starterFiles(starter, folder, watching);
  // The benchmark runs the tasks itself.
  for (const [path, text] of [['assay.yaml', main.replace('0 7 * * *', '0 7 29 2 *')], ...others]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return join(folder, 'assay.yaml');
}

/** Runs `init` on the oldest rows, adds the others day by day, and then plants each fault in turn. */
export async function accuracyOn(name, schema) {
  const database = await splitDatabase('bench_database', schema);
  const morningAfter = (day) => new Date(Date.parse(database.start + HOUR) + (day + 1) * DAY);
  const clock = { time: morningAfter(0), now: () => clock.time };
  const configPath = await initialised(join(workFolder(), name), database.url, clock.time);
  const settings = Object.assign(new DaemonConfig(), {
    configPath,
    store: { databaseUrl: await newDatabase('bench_database_store') },
  });
  const daemon = await openDaemon({ settings, clock, log: new Log('error'), host: '127.0.0.1', port: 0 });
  const { app } = daemon;
  const { config, tasksById, mask } = app.get(ConfigService).current;
  const { db } = app.get(Store);

  const told = new Set();
  async function newFaults(tasks) {
    const runs = await app.get(RunQueue).enqueueTogether(
      tasks.map((task) => task.name),
      'manual',
    );
    await app.get(Worker).settle();
    const faults = [];
    for (const { id, task } of runs)
      for (const { window, results } of await reportsOfRun(db, await db.findOneByOrFail(Run, { id }), task))
        for (const { rule, message, isWhole } of results.filter(isBad)) {
          const identity = [task, rule, isWhole ? '' : window].join();
          if (!told.has(identity)) faults.push(`${clock.time.toISOString().slice(0, 10)} ${task}.${rule}: ${message}`);
          told.add(identity).add([task, rule].join());
        }
    return faults;
  }
  const tasks = [...config.tasks.values()];
  const atFirst = await newFaults(tasks);
  const alarms = [];
  for (let day = 1; day <= database.days; day++) {
    const loaded = await database.add(day);
    clock.time = morningAfter(day);
    alarms.push(
      ...(await newFaults(
        tasks.filter(({ options }) => options.window || options.dependsOn.length || loaded.includes(options.table)),
      )),
    );
  }

  /** Whether any rule tells of something new, going by the history that has been recorded. Nothing is recorded. */
  async function isNoticed(now, only) {
    for (const registered of tasksById.values()) {
      const { task } = registered;
      if (only && task.options.table !== only) continue;
      const options = { now, mask, history: new StoredHistory(db, registered, now) };
      const [{ results }] = await withSources(config.sources, { snapshot: true }, (sources) =>
        evaluate(task, { ...options, sources }),
      );
      if (results.some((result) => isBad(result) && !told.has([task.name, result.rule].join()))) return true;
    }
    return false;
  }
  const faults = await faultsIn(schema, database);
  const [caught, missed] = [[], []];
  await postgres(serverUrl(), 'drop database if exists bench_database_clean');
  await postgres(serverUrl(), 'create database bench_database_clean template bench_database');
  for (const fault of faults) {
    const { kind, place, sql, stops } = fault;
    const refusal =
      sql &&
      (await database.sql(sql).then(
        () => undefined,
        (error) => error,
      ));
    if (refusal && !(refusal instanceof pg.DatabaseError && refusal.code.startsWith('23'))) throw refusal;
    // What a constraint turns away is no fault of the data.
    if (refusal) continue;
    let isCaught = false;
    for (const now of stops ? await morningsWithoutLoad(database, stops, schema.timed[stops]) : [clock.time])
      isCaught ||= await isNoticed(now, stops);
    (isCaught ? caught : missed).push(`${kind} in ${place}`);
    await postgres(serverUrl(), 'drop database bench_database with (force)');
    await postgres(serverUrl(), 'create database bench_database template bench_database_clean');
  }
  await daemon.stop();

  for (const [heading, lines] of Object.entries({ 'fails at first': atFirst, 'false alarm': alarms, missed }))
    for (const line of lines) console.log(`${name}, ${heading}: ${line}`);
  return {
    rules: tasks.reduce((count, { checks }) => count + checks.length, 0),
    'fail at first': atFirst.length,
    days: database.days,
    'false alarms': alarms.length,
    faults: caught.length + missed.length,
    '% caught': round((100 * caught.length) / (caught.length + missed.length), 1),
  };
}

/** Up to the one after the next load should have come. Where rows come by chance, up to twice the longest pause so far. */
async function morningsWithoutLoad({ sql }, table, time) {
  const [{ last, pause }] = await sql(`select max(day)::text as last, max(gap) as pause
    from (select day, day - lag(day) over (order by day) as gap from (select distinct ${time}::date as day from ${table}) _d) _g`);
  return Array.from(
    { length: pause > 3 ? 2 * pause : pause },
    (_, days) => new Date(Date.parse(last + HOUR) + (2 + days) * DAY),
  );
}
