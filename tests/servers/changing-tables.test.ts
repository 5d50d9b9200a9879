import { setTimeout } from 'node:timers/promises';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { StoredHistory } from '../../src/monitor/runs/stored-history.js';
import { OpenSources, withSources } from '../../src/sources/open-sources.js';
import { collect } from '../../src/support/collections.js';
import { daemonOn } from '../helpers/daemon.js';
import { byRule, Project, until, verdicts } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

const ROWS = 'insert into items values (1, -1), (2, -1), (3, -1)';
const { violations } = StoredHistory.prototype;
afterEach(() => vi.restoreAllMocks());

/** A run opens its ledger after it has counted, and before it lists the keys. */
function betweenCountAndKeys(step) {
  vi.spyOn(StoredHistory.prototype, 'violations').mockImplementationOnce(async function (
    this: StoredHistory,
    ...parameters
  ) {
    await step();
    return violations.apply(this, parameters);
  });
}

async function afterFirstRun(database, tableOptions = '', rules = [{ name: 'r', kind: 'range', field: 'n', min: 0 }]) {
  const { sql, ...source } = await database();
  await sql(`create table items (id int, n int) ${tableOptions}`);
  await sql('create table known (id int)');
  await sql('insert into known values (1), (2), (3)');
  await sql(ROWS);
  const tasks = { t: { source: 'db', table: 'items', key: 'id', rules } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db: source }, tasks } }));
  const run = async () => byRule(await daemon.run('t'));
  await run();
  const acceptAll = () =>
    daemon.send('POST', '/api/violations/accept', { all: true, task: 't', reason: 'Known', until: '2027-04-01' });
  return { sql, run, acceptAll };
}

describe.each([
  ['PostgreSQL', postgresDatabase, ["set deadlock_timeout = '200ms'", 'begin', 'lock table known'], 'commit'],
  ['MariaDB', mysqlDatabase, ['lock tables known write'], 'unlock tables'],
])('a run on %s sees one state', (_, database, lockKnown, unlock) => {
  test('though rows are mended and broken between its count and its keys', async () => {
    const { sql, run } = await afterFirstRun(database);
    betweenCountAndKeys(() => sql('update items set id = id + 10 where id > 1'));
    expect((await run()).r).toMatchObject({ failed: 3, violations: { new: 0, open: 3, fixed: 0 } });
    expect((await run()).r).toMatchObject({ failed: 3, violations: { new: 2, open: 1, fixed: 2 } });
  });

  test('though the table is reloaded, which waits for it', async () => {
    const { sql, run, acceptAll } = await afterFirstRun(database);
    await acceptAll();
    let emptied;
    betweenCountAndKeys(() => Promise.race([(emptied = sql('truncate items')), setTimeout(300)]));
    expect((await run()).r).toMatchObject({ status: 'pass', accepted: 3, violations: { new: 0, fixed: 0 } });
    await emptied;
  });

  test('though one of its statements fails', async () => {
    const rules = [
      { name: 'broken', kind: 'expression', expect: 'no_such_function(n) > 0' },
      { name: 'r', kind: 'range', field: 'n', min: 0 },
    ];
    const { sql, run } = await afterFirstRun(database, '', rules);
    betweenCountAndKeys(() => sql('delete from items where id > 1'));
    const { broken, r } = await run();
    expect([broken.status, r.failed, r.message]).toEqual(['error', 3, expect.not.stringContaining('changed')]);
  });

  const referring = [{ name: 'r', kind: 'reference', field: 'id', in: { table: 'known', column: 'id' } }];
  /** Runs the step once the run has read from its own table, and before it turns to another. */
  function beforeOtherTable(step) {
    const { get } = OpenSources.prototype;
    let calls = 0;
    vi.spyOn(OpenSources.prototype, 'get').mockImplementation(async function (this: OpenSources, name) {
      const source = await get.call(this, name);
      if (++calls === 1) await collect(source.query('select count(*) from items')).then(step);
      return source;
    });
  }

  test('and starts again if another table was reloaded since it began, which would look empty', async () => {
    const { sql, run } = await afterFirstRun(database, '', referring);
    beforeOtherTable(async () => {
      await sql('truncate known');
      await sql('insert into known values (1), (2), (3)');
    });
    expect((await run()).r).toMatchObject({ status: 'pass', checked: 3 });
  });

  test('and makes way for a load that holds one of its tables and wants the other', async () => {
    const { sql, run } = await afterFirstRun(database, '', referring);
    let load;
    beforeOtherTable(async () => {
      for (const statement of lockKnown) await sql(statement);
      const loading = unlock === 'commit' ? sql('truncate items').then(() => sql(`${ROWS}, (4, 1)`)) : setTimeout(1500);
      load = loading.then(() => sql(unlock));
    });
    const { r } = await run();
    await load;
    expect(r).toMatchObject(unlock === 'commit' ? { failed: 1, checked: 4 } : { failed: 0, checked: 3 });
  });
});

test.each([
  ['names', 'alter table items rename to old; alter table stage rename to items'],
  ['a view', 'create or replace view shown as select * from stage'],
])('a run on PostgreSQL that waits for a load which swaps %s sees the new rows', async (_, swap) => {
  const { sql, ...source } = await postgresDatabase();
  await sql(`create table items (id int, n int); create view shown as select * from items; ${ROWS}`);
  await sql('create table stage as select 1 as id, 1 as n');
  const rules = [{ name: 'r', kind: 'range', field: 'n', min: 0 }];
  const tasks = { t: { source: 'db', table: swap.includes('view') ? 'shown' : 'items', rules } };
  const project = new Project({ 'assay.yaml': { sources: { db: source }, tasks } });
  await sql(`begin; update stage set n = -1; ${swap}`);
  const run = project.evaluate();
  await until(async () => (await sql('select from pg_locks where not granted')).length);
  await sql('commit');
  expect(verdicts(await run).r).toBe('fail 1/1');
});

describe('a table with no snapshots, as in MyISAM, that changes in mid-run', () => {
  test('has no row marked as fixed until a run sees it whole', async () => {
    const { sql, run } = await afterFirstRun(mysqlDatabase, 'engine = MyISAM');
    betweenCountAndKeys(() => sql('delete from items where id > 1'));
    const changed = { violations: { fixed: 0 }, message: expect.stringContaining('changed during') };
    expect((await run()).r).toMatchObject(changed);
    expect((await run()).r).toMatchObject({ failed: 1, violations: { fixed: 2 } });
  });

  test('keeps its acceptances through a reload, and gives no false failure', async () => {
    const { sql, run, acceptAll } = await afterFirstRun(mysqlDatabase, 'engine = MyISAM');
    await acceptAll();
    betweenCountAndKeys(() => sql('delete from items'));
    expect((await run()).r?.status).not.toBe('fail');
    await sql(ROWS);
    expect((await run()).r).toMatchObject({ status: 'pass', accepted: 3, violations: { new: 0, fixed: 0 } });
  });
});

describe('while MariaDB is still making a table', () => {
  /** The table is held until `work` is done. */
  async function whileMaking(table, work) {
    const [{ sql, ...source }, other] = [await mysqlDatabase(), await mysqlDatabase()];
    await sql(`create table items (id int, n int); ${ROWS}; create view parcels as select * from items`);
    const gate = new URL(source.url).pathname.slice(1);
    await sql('select get_lock(?, 0)', [gate]);
    const making = other.sql(`create table ${table.replace('{db}', gate)} as select get_lock('${gate}', 60) as n`);
    await until(async () => (await sql('show processlist')).some(({ Info }) => Info?.includes(gate)));
    const finish = () => sql('select release_lock(?)', [gate]).then(() => making);
    const projectOf = (task) =>
      new Project({
        'assay.yaml': {
          sources: { db: source },
          fields: { salary: { sensitive: true } },
          tasks: { t: { source: 'db', ...task } },
        },
      });
    await work({ projectOf, finish }).finally(finish);
  }
  const positive = { name: 'r', kind: 'range', field: 'n', min: 0 };

  test('a missing one is still said to be missing', () =>
    whileMaking('elsewhere', async ({ projectOf }) => {
      const rules = [positive, { name: 'known', kind: 'reference', field: 'id', in: { table: 'item' } }];
      expect(verdicts(await projectOf({ table: 'items', rules }).evaluate())).toEqual({
        r: 'fail 3/3',
        known: 'error Source "db" has no table "item". Did you mean "items"?',
      });
    }));

  test('a pattern still finds the others', () =>
    whileMaking('elsewhere', async ({ projectOf }) => {
      const checked = await projectOf({ tables: ['*'], rules: [positive] }).cli(['check']);
      expect(checked).toMatchObject({ status: 1, stdout: expect.stringContaining('t.items') });
    }));

  const VIEW = { table: 'parcels', rules: [positive] };
  test("a run is not held up by one in another database that is named like a view's column", () =>
    whileMaking('n', async ({ projectOf }) => {
      expect(verdicts(await projectOf(VIEW).evaluate())).toEqual({ r: 'fail 3/3' });
    }));

  test('a run waits for one that may hide a sensitive column', () =>
    whileMaking('{db}.n', async ({ projectOf, finish }) => {
      const [{ status }] = await Promise.all([projectOf(VIEW).cli(['check']), setTimeout(2500).then(finish)]);
      expect(status).toBe(1);
    }));

  test('"validate" waits for no longer than the task allows', () =>
    whileMaking('{db}.later', async ({ projectOf }) => {
      const validated = await projectOf({ ...VIEW, table: 'later', timeout: '2s' }).cli(['validate']);
      expect(validated).toMatchObject({ status: 2, stdout: expect.stringContaining('after 2 seconds') });
    }));
});

test("on MariaDB, neither a broken view nor an earlier error is taken for a statement's own", async () => {
  const { sql, ...source } = await mysqlDatabase();
  await sql('create table gone (n int); create view ledger as select * from gone; drop table gone');
  const { sources } = await loadConfig(new Project({ 'assay.yaml': { sources: { db: source } } }).configPath);
  await withSources(sources, { snapshot: true }, async (opened) => {
    const db = await opened.get('db');
    expect(await db.derivations(['ledger'], '')).toEqual([expect.stringContaining('gone')]);
    await expect(collect(db.query('select * from missing'))).rejects.toThrow('missing');
    expect(await collect(db.query('select 1'))).toEqual([['1']]);
  });
});
