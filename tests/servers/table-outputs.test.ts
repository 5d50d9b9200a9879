import { randomUUID } from 'node:crypto';
import { RunRepository } from '../../src/monitor/runs/run.repository.js';
import { cleanUp } from '../helpers/cleanup.js';
import { runWithLostRecord } from '../helpers/lost-record.js';
import { until, verdicts } from '../helpers/project.js';
import { POSITIVE, scenario } from '../helpers/scenario.js';
import { DATABASES } from '../helpers/servers.js';

describe.each(DATABASES)('$name', ({ create, name }) => {
  async function setUp(actions, rules = POSITIVE) {
    const { sql, ...db } = await create();
    await sql(
      `create table items (id int, n decimal(30, 2), note text, at ${name === 'PostgreSQL' ? 'timestamp' : 'datetime'})`,
    );
    await sql(
      "insert into items values (1, 5, 'fine', null), (2, -12345678901234567890.25, '''; drop table items; -- ?', '2027-07-01 10:00:00')",
    );
    const tables = Object.fromEntries(
      Object.entries(actions).map(([key, action]) => [key, { type: 'table', source: 'data', ...action }]),
    );
    return {
      sql,
      db,
      ...(await scenario(() => ({
        timezone: 'Europe/Berlin',
        sources: { data: db },
        actions: tables,
        task: { table: 'items', rules },
      }))),
    };
  }

  const waiting =
    name === 'PostgreSQL'
      ? "select from pg_stat_activity where datname = current_database() and wait_event_type in ('Lock', 'Timeout')"
      : "select 1 from information_schema.processlist where db = database() and state rlike 'lock|sleep'";
  const untilNoneWaits = (sql) =>
    until(async () => {
      // Within a transaction, PostgreSQL would give the same answer each time.
      if (name === 'PostgreSQL') await sql('select pg_stat_clear_snapshot()');
      return !(await sql(waiting)).length;
    }, 10_000);

  test('rows keep their types and their text, and an overwrite replaces them', async () => {
    const { sql, daemon } = await setUp({
      bad: { table: 'bad_{task}_{date}', records: 'failing', mode: 'overwrite' },
      log: { table: 'log', records: 'all', columns: { 'id?': 'id', failed: '$failed' } },
    });
    await daemon.run('a');
    await daemon.run('a');
    const same =
      'select b._failed_rules as rules from bad_a_20270310 b join items i on i.id = b.id and i.n = b.n and i.note = b.note';
    expect(await sql(same)).toEqual([{ rules: 'positive' }]);
    const at = (await sql('select at from bad_a_20270310'))[0].at;
    expect(name === 'PostgreSQL' ? at.toISOString() : at).toMatch(
      name === 'PostgreSQL' ? /^2027-07-01T08:00/ : /^2027-07-01 10:00/,
    );
    expect(await sql('select * from log')).toHaveLength(4);
  });

  test('an overwrite that fails half way leaves the old rows', async () => {
    const { sql, daemon } = await setUp({
      copy: { table: 'copy', records: 'all', mode: 'overwrite', columns: { id: 'id' } },
    });
    await daemon.run('a');
    await sql('alter table copy add constraint small check (id < 1500)');
    await sql(`insert into items (id, n) values ${Array.from({ length: 2000 }, (_, index) => `(${index + 3}, 1)`)}`);
    expect(verdicts(await daemon.run('a')).rows_written).toMatch(/^error /);
    expect(await sql('select id from copy order by id')).toEqual([
      { id: expect.anything() },
      { id: expect.anything() },
    ]);
  });

  test('a table that Assay did not create is added to, and never overwritten', async () => {
    const { sql, daemon } = await setUp({
      wipe: { table: 'mine', records: 'failing', mode: 'overwrite' },
      audit: { table: 'audit' },
    });
    await sql(
      'create table mine (id int); insert into mine values (7); create table audit (run_id varchar(40), status varchar(9), extra int)',
    );
    expect(verdicts(await daemon.run('a')).rows_written).toMatch(/did not create the table mine/);
    expect(await sql('select * from mine')).toEqual([{ id: 7 }]);
    await daemon.sql("update deliveries set state = 'queued' where action = 'audit'");
    await daemon.settle();
    expect((await sql('select status from audit order by 1')).map(({ status }) => status)).toEqual(['error', 'fail']);
  });

  test('rows are appended once, although the store never heard that they were', async () => {
    const rows = { table: 'log', columns: { id: 'id' } };
    const { sql, daemon } = await setUp({ bad: { ...rows, records: 'failing' }, every: { ...rows, records: 'all' } });
    await runWithLostRecord(daemon, 'a');
    expect(await sql('select id from log')).toHaveLength(3);
    await sql("update assay_writes set written_at = '2001-01-01'");
    await daemon.run('a');
    expect(await sql('select id from log')).toHaveLength(6);
    expect(await sql('select id from assay_writes')).toHaveLength(2);
  });

  test('an account that may only insert never appends twice, and is sure of it once it has a table for receipts', async () => {
    const { sql, db, daemon, project, configWith } = await setUp({});
    const url = Object.assign(new URL(db.url), { username: `u${randomUUID().slice(0, 8)}`, password: 'only-insert' });
    const isPostgres = name === 'PostgreSQL';
    const user = isPostgres ? url.username : `${url.username}@'127.0.0.1'`;
    await sql(`create user ${user} ${isPostgres ? 'password' : 'identified by'} 'only-insert'`);
    cleanUp(() => sql(`${isPostgres ? `drop owned by ${user};` : ''} drop user ${user}`));
    if (isPostgres) await sql('revoke create on schema public from public');
    await sql(`create table log (id int); grant insert on log to ${user}`);
    const actions = { log: { type: 'table', source: 'out', table: 'log', records: 'failing', columns: { id: 'id' } } };
    const sources = { data: db, out: { ...db, url: url.href } };
    project.write({ 'assay.yaml': configWith({ sources, actions, task: { table: 'items' } }) });
    await daemon.reload();
    await runWithLostRecord(daemon, 'a');
    expect(await sql('select id from log')).toHaveLength(1);
    await runWithLostRecord(daemon, 'a', { kept: 1, ending: 'error' });
    expect(await daemon.page('/tasks/a')).toContain('were not appended again');
    expect(await sql('select id from log')).toHaveLength(2);
    await sql(
      `create table assay_writes (id varchar(32) primary key, written_at ${isPostgres ? 'timestamptz' : 'datetime(6)'} not null)`,
    );
    await daemon.run('a');
    expect(await sql('select id from log')).toHaveLength(3);
    await sql(`grant select, insert, delete on assay_writes to ${user}`);
    await runWithLostRecord(daemon, 'a');
    expect(await sql('select id from log')).toHaveLength(4);
  });

  test('an action that stops at its limit leaves the next one the same rows', async () => {
    const rows = { records: 'all', columns: { id: 'id' } };
    const { sql, daemon } = await setUp({
      few: { ...rows, table: 'few', limit: 1 },
      every: { ...rows, table: 'every' },
    });
    await sql(`insert into items (id, n) values ${Array.from({ length: 30_000 }, (_, index) => `(${index + 3}, 1)`)}`);
    // Once the first action has written, a row comes that the run's snapshot does not hold.
    const { update } = RunRepository.prototype;
    const spy = vi.spyOn(RunRepository.prototype, 'update');
    cleanUp(() => spy.mockRestore());
    spy.mockImplementationOnce(async function (this: RunRepository, ...parameters) {
      await sql('insert into items (id, n) values (0, 1)');
      return update.apply(this, parameters);
    });
    expect(verdicts(await daemon.run('a'))).toEqual({ positive: 'fail 1/30002' });
    expect(await sql('select id from few')).toHaveLength(1);
    expect(await sql('select id from every')).toHaveLength(30_002);
  });

  test('a task that reads its own output table can still add a column to it', async () => {
    const rules = { ...POSITIVE, unseen: { kind: 'reference', field: 'id', in: { table: 'log', column: 'id' } } };
    const log = { table: 'log', records: 'failing', timeout: '5s' };
    const { sql, db, daemon, project, configWith } = await setUp({ log: { ...log, columns: { id: 'id' } } });
    await daemon.run('a');
    const actions = { log: { type: 'table', source: 'data', ...log, columns: { id: 'id', note: 'note' } } };
    project.write({ 'assay.yaml': configWith({ sources: { data: db }, actions, task: { table: 'items', rules } }) });
    await daemon.reload();
    expect(verdicts(await daemon.run('a'))).toEqual({ positive: 'fail 1/2', unseen: 'fail 1/2' });
    expect(await sql("select id from log where note = 'fine'")).toHaveLength(1);
  });

  test('a write that waits on a lock ends at its time limit, and is made later', async () => {
    const { sql, daemon } = await setUp({ audit: { table: 'audit', timeout: '3s' } });
    await sql('create table audit (run_id varchar(40))');
    await sql(name === 'PostgreSQL' ? 'begin; lock table audit' : 'lock tables audit write');
    await daemon.run('a');
    expect(await daemon.page('/')).toMatch(/audit: 1 delivery waiting[^]*stopped after 3s/);
    await untilNoneWaits(sql);
    await sql(name === 'PostgreSQL' ? 'commit' : 'unlock tables');
    await daemon.pass('1m');
    expect(await sql('select * from audit')).toHaveLength(1);
  });

  test('a slow read of data rows is cancelled at the time limit, and the next action gets its rows', async () => {
    const pause = name === 'PostgreSQL' ? '(select 1 from pg_sleep(40 + {id}))' : 'sleep(40 + {id})';
    const { sql, daemon } = await setUp({
      slow: { table: 'slow', records: 'failing', timeout: '1s', columns: { pause: { sql: pause } } },
      quick: { table: 'quick', records: 'failing' },
    });
    const start = performance.now();
    expect(verdicts(await daemon.run('a')).rows_written).toMatch(/^error .*slow: It was stopped after 1s/);
    expect(performance.now() - start).toBeLessThan(20_000);
    expect(await sql('select * from quick')).toHaveLength(1);
    await untilNoneWaits(sql);
  });

  test('long and odd rule names give safe, different tables', async () => {
    const long = `"; drop ${'x'.repeat(80)}`;
    const { sql, daemon } = await setUp(
      { each: { table: 'dq_{rule}', records: 'failing', onlyIfAny: true } },
      { [`${long}1`]: POSITIVE.positive, [`${long}2`]: POSITIVE.positive, fine: { kind: 'required', field: 'id' } },
    );
    expect((await daemon.run('a')).status).toBe('fail');
    const tables = await sql(
      `select table_name as name from information_schema.tables where table_name like 'dq%' and table_schema = ${name === 'PostgreSQL' ? "'public'" : 'database()'}`,
    );
    expect(tables).toEqual(Array(2).fill({ name: expect.stringMatching(/^dq_\w{60}$/) }));
  });
});
