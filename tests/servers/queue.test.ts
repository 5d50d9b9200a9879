import { RunQueue } from '../../src/monitor/runs/run-queue.js';
import { daemonOn } from '../helpers/daemon.js';
import { Project, until } from '../helpers/project.js';
import { postgresDatabase } from '../helpers/servers.js';

test("one source's backlog does not hold up another source while the store is slow", async () => {
  const { sql, ...db } = await postgresDatabase();
  await sql('create table t as select 1 as id');
  const backlog = Array.from({ length: 40 }, (_, index) => `t${index}`);
  const rules = [{ kind: 'required', field: 'id' }];
  const tasks = {
    // Tasks that depend on another are recorded one at a time.
    ...Object.fromEntries(backlog.map((name) => [name, { source: 'db', table: 't', dependsOn: ['root'], rules }])),
    root: { source: 'db', table: 't' },
    lone: { source: 'other', table: 't' },
  };
  const { url: databaseUrl } = await postgresDatabase();
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db, other: db }, tasks } }), { databaseUrl });
  await daemon.sql(
    'create function slow() returns trigger language plpgsql as $$ begin perform pg_sleep(0.3); return null; end $$',
  );
  await daemon.sql('create trigger slow after insert on results execute function slow()');
  await daemon.start();
  await daemon.app.get(RunQueue).enqueueTogether(backlog, 'manual');
  await until(async () => (await daemon.sql("select from runs where state = 'done'")).length > 5);
  await daemon.post('/api/tasks/lone/run');
  expect((await daemon.sql("select from runs where state = 'queued'")).length).toBeGreaterThan(10);
});
