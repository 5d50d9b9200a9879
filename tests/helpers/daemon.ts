import { readFileSync } from 'node:fs';
import { openDaemon } from '../../src/daemon.js';
import { ConfigService } from '../../src/monitor/config/config.service.js';
import { DaemonConfig } from '../../src/monitor/config/daemon-config.js';
import { Run } from '../../src/monitor/runs/entities.js';
import { reportsOfRun } from '../../src/monitor/runs/reports.js';
import { RunQueue } from '../../src/monitor/runs/run-queue.js';
import { Maintenance } from '../../src/monitor/worker/maintenance.js';
import { Worker } from '../../src/monitor/worker/worker.js';
import { select } from '../../src/store/sql.js';
import { Store } from '../../src/store/store.js';
import { Log } from '../../src/support/log.js';
import { Clock, milliseconds } from '../../src/support/time.js';
import { cleanUp } from './cleanup.js';
import { clientOf, NOW, TOKEN, type Project } from './project.js';

// While this is kept, V8 gives each new database thread the code that earlier ones have compiled.
globalThis.compiledDatabase ??= new WebAssembly.Module(
  readFileSync('node_modules/@electric-sql/pglite/dist/pglite.wasm'),
);

class ManualClock extends Clock {
  constructor(public time: Date) {
    super();
  }

  override now(): Date {
    return this.time;
  }
}

export const PASSWORD = 'correct horse';

/** The real daemon in this process, on a clock that the test moves. It does nothing until it is told to. */
export async function daemonOn(
  project: Project,
  {
    databaseUrl = undefined as string | undefined,
    now = NOW,
    lease = undefined as number | undefined,
    adminPassword = undefined as string | undefined,
  } = {},
) {
  if (!databaseUrl) project.withStore();
  const clock = new ManualClock(now);
  const logs: string[] = [];
  const settings = Object.assign(new DaemonConfig(), {
    configPath: project.configPath,
    store: { dataDir: project.path('.assay'), databaseUrl, lease },
  });
  const log = new Log('info', { write: (line) => logs.push(line) });
  const daemon = await openDaemon({ settings, clock, log, host: '127.0.0.1', port: 0, apiToken: TOKEN, adminPassword });
  let stopping;
  const stop = () => (stopping ??= daemon.stop());
  cleanUp(stop);

  const { app } = daemon;
  const { db } = app.get(Store);
  const settle = () => app.get(Worker).settle();
  return {
    ...daemon,
    ...clientOf(daemon.url),
    clock,
    logs,
    stop,
    settle,
    sql: (text, parameters: unknown[] = []) => select<Record<string, never>>(db, text, parameters),
    /** Does the maintenance that is due, such as looking for a new config. */
    async maintain() {
      app.get(Maintenance).startDue();
      await app.get(Maintenance).settled();
      await settle();
    },
    reload: () => app.get(ConfigService).load(),
    /** Moves the clock, and does all that has become due. */
    async pass(duration) {
      clock.time = new Date(clock.time.getTime() + milliseconds(duration));
      await settle();
    },
    /** Runs a task a second later, sends what it fires, and returns the report of its last window. */
    async run(task, range?) {
      clock.time = new Date(clock.time.getTime() + 1000);
      const id = await app.get(RunQueue).enqueue(task, 'manual', { range });
      await settle();
      return (await reportsOfRun(db, await db.findOneByOrFail(Run, { id }), task)).at(-1)!;
    },
    /** Every row of the store, as text. */
    async everything() {
      const tables = await select<{ name: string }>(
        db,
        'select tablename as name from pg_tables where schemaname = current_schema()',
      );
      let text = '';
      for (const { name } of tables)
        text += JSON.stringify(await select(db, `select * from ${name} t order by t::text`), (_, value) =>
          value?.type === 'Buffer' ? String(Buffer.from(value.data)) : value,
        );
      return text;
    },
  };
}
