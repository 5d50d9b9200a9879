import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tableNames } from '../../src/store/migrate.js';
import { SettingRepository } from '../../src/store/setting.repository.js';
import { Store } from '../../src/store/store.js';
import { cleanUp } from '../helpers/cleanup.js';
import { FILES, Project, until } from '../helpers/project.js';

async function open(project = new Project().withStore()) {
  const store = await Store.open({ dataDir: project.path('.assay') });
  cleanUp(() => store.close());
  return store;
}

const CONFIG = { 'assay.yaml': { sources: FILES } };

/** Runs `code` in a process of its own, which has the project's `store` open. Returns what it printed. */
function withBuiltStore(project: Project, code, nodeArgs: string[] = []) {
  project.write({
    'script.mjs': `import { writeSync } from 'node:fs';
      import { SettingRepository } from '${pathToFileURL(resolve('dist/store/setting.repository.js'))}';
      import { Store } from '${pathToFileURL(resolve('dist/store/store.js'))}';
      const store = await Store.open({ dataDir: '.assay' });
      ${code}`,
  });
  return execFileSync(process.execPath, [...nodeArgs, 'script.mjs'], { cwd: project.dir, timeout: 100_000 }).toString();
}

test('a commit reaches the disk before it returns', () => {
  // A preloaded file runs in every thread.
  const project = new Project({
    'spy.cjs': `const fs = require('node:fs');
      const { openSync, fsyncSync } = fs;
      const paths = new Map();
      fs.openSync = (path, ...rest) => {
        const descriptor = openSync(path, ...rest);
        paths.set(descriptor, path);
        return descriptor;
      };
      fs.fsyncSync = (descriptor) => {
        fsyncSync(descriptor);
        fs.writeSync(1, 'synced ' + paths.get(descriptor) + '\\n');
      };`,
  }).withStore();
  const printed = withBuiltStore(
    project,
    "writeSync(1, '<'); await new SettingRepository(store.db).getOr('key', 'value'); writeSync(1, '>'); await store.close();",
    ['--require', './spy.cjs'],
  );
  expect(/<([^]*)>/.exec(printed)![1]).toMatch(/synced .*pg_wal/);
});

test('after kill -9 in the middle of a statement, the folder is free and every commit is there', async () => {
  const project = new Project().withStore();
  const code = `await new SettingRepository(store.db).getOr('kept', 1);
    void store.db.query("insert into settings select 'lost' || n, '1' from generate_series(1, 100000000) n");
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), 200);`;
  expect(() => withBuiltStore(project, code)).toThrow(expect.objectContaining({ signal: 'SIGKILL' }));
  const store = await Store.open({ dataDir: project.path('.assay'), lockTimeout: 0 });
  cleanUp(() => store.close());
  expect(await store.db.query('select key from settings')).toEqual([{ key: 'kept' }]);
});

test('an idle store does not keep its process alive', () => {
  expect(
    withBuiltStore(
      new Project().withStore(),
      "console.log(await new SettingRepository(store.db).getOr('key', 'value'));",
    ),
  ).toBe('value\n');
});

test('timers go on while the database works', async () => {
  const project = new Project().withStore();
  const store = await open(project);
  // The statement ends only once it sees a file that a timer writes.
  const waiting = store.db.query(`do $$ begin
    while pg_stat_file('flag', true) is null loop
      if clock_timestamp() > now() + interval '60s' then raise 'No timer ran'; end if;
    end loop; end $$`);
  setTimeout(() => project.write({ '.assay/pg/flag': '' }), 100);
  await expect(waiting).resolves.toEqual([]);
});

test('long reading neither holds up the store, nor sees what is written meanwhile', async () => {
  const project = new Project().withStore();
  const store = await open(project);
  await new SettingRepository(store.db).getOr('before', 1);
  const seen = await store.longSnapshot(async (db) => {
    await new SettingRepository(store.db).getOr('meanwhile', 1);
    return db.query('select key from settings');
  });
  expect(seen).toEqual([{ key: 'before' }]);
  expect(readdirSync(project.path('.assay')).sort()).toEqual(['lock', 'pg']);
});

test('closing the store ends long reading, and leaves no copy', async () => {
  const project = new Project().withStore();
  const store = await Store.open({ dataDir: project.path('.assay') });
  let closing;
  const reading = store.longSnapshot((db) => {
    closing = store.close();
    return db.query('select count(*) from (select generate_series(1, 1e12::bigint)) n');
  });
  await expect(reading).rejects.toThrow('has stopped');
  await closing;
  expect(readdirSync(project.path('.assay')).sort()).toEqual(['lock', 'pg']);
});

test('a copy that a crash left behind is removed', async () => {
  const project = new Project().withStore().write({ '.assay/pg.copy/PG_VERSION': '19' });
  await open(project);
  expect(readdirSync(project.path('.assay')).sort()).toEqual(['lock', 'pg']);
});

test('if the thread dies, statements fail and do not wait', async () => {
  const store = await open();
  const cutOff = expect(store.db.query('select pg_sleep(100)')).rejects.toThrow('Restart Assay');
  await store.embedded!.thread.kill();
  await cutOff;
  await expect(store.db.query('select 1')).rejects.toThrow('Restart Assay');
});

/** A project whose store cannot write to files that match, once there is a file `broken`. */
function withFailingWrites(pattern: string) {
  const project = new Project({
    ...CONFIG,
    'fault.cjs': `const fs = require('node:fs');
      const { openSync, writeSync } = fs;
      const paths = new Map();
      fs.openSync = (path, ...rest) => {
        const descriptor = openSync(path, ...rest);
        paths.set(descriptor, path);
        return descriptor;
      };
      fs.writeSync = (descriptor, ...rest) => {
        if (/${pattern}/.test(paths.get(descriptor)) && fs.existsSync('broken'))
          throw Object.assign(new Error('Cannot write'), { code: 'EIO' });
        return writeSync(descriptor, ...rest);
      };`,
  }).withStore();
  return { project, env: { NODE_OPTIONS: '--require ./fault.cjs' } };
}

test('a daemon whose store cannot write its log says why and exits, and what was committed is kept', async () => {
  const { project, env } = withFailingWrites('pg_wal');
  const daemon = await project.serve(env);
  const define = (name) => daemon.put(`/api/definitions/fields/${name}`, { body: { type: 'text' } });
  await define('kept');
  project.write({ broken: '' });
  void define('lost').catch(() => undefined);
  await until(() => daemon.child.exitCode !== null, 20_000);
  expect(await daemon.ended).toBe(2);
  expect(daemon.stderr).toMatch(/could not write to log file.*Stopping, since nothing can be recorded/);
  const { stdout } = await project.cli(['export']);
  expect([stdout.includes('kept'), stdout.includes('lost')]).toEqual([true, false]);
});

test('every table that the migrations make is known for a table of the store', async () => {
  const { db } = await open();
  const all = await db.query("select tablename from pg_tables where schemaname = 'assay' order by 1");
  expect(await tableNames(db)).toEqual(all.map(({ tablename }) => tablename));
});

test.each([
  ['has another PG_VERSION', (project) => project.write({ '.assay/pg/PG_VERSION': '17\n' }), /PostgreSQL 17.*backup/],
  ['has no PG_VERSION', (project) => rmSync(project.path('.assay/pg/PG_VERSION')), /PG_VERSION file is missing/],
  ['is damaged', (project) => project.write({ '.assay/pg/global/pg_control': 'x' }), /Cannot open the store in/],
])('a folder that %s gets a message with the way out', async (_, harm, message) => {
  const project = new Project(CONFIG).withStore();
  harm(project);
  const { status, stderr } = await project.cli(['serve', '--port', '0']);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) });
  expect(stderr).toContain('assay restore');
  expect(stderr).not.toMatch(/^\s+at /m);
});

test.each([
  ['its log', 'pg_wal', /could not write to log file.*may write/],
  ['a table', 'pg.base.[0-9]+.[0-9]{5}$', /Cannot open the store in .*could not (extend|write).*may write/],
])('a store that cannot write %s as it is set up gives the cause and the way out', async (_, pattern, message) => {
  const { project, env } = withFailingWrites(pattern);
  withBuiltStore(project, "await store.db.query('drop schema assay cascade'); await store.close();");
  project.write({ broken: '' });
  const { status, stderr } = await project.cli(['run'], env);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) });
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a folder in which the lock cannot be taken gets a message with the way out', async () => {
  // Unlike a lack of permission, this stops root too.
  const { status, stderr } = await new Project({ ...CONFIG, '.assay/lock/file': '' }).cli(['run']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^Cannot open the store in .*lock.*--data-dir/)]);
});

test('transactions do not interleave: one that rolls back takes no other with it', async () => {
  const store = await open();
  await Promise.allSettled(
    Array.from({ length: 40 }, (_, index) =>
      store.transaction(async (db) => {
        await db.query('insert into settings values ($1, $2)', [`k${index}`, '1']);
        await new Promise((resolve) => setImmediate(resolve));
        if (index % 2) throw new Error('Rolled back');
      }),
    ),
  );
  expect(await store.db.query('select count(*) from settings')).toEqual([{ count: 20 }]);
});

test('a store from a newer version is refused', async () => {
  const project = new Project().withStore();
  const store = await Store.open({ dataDir: project.path('.assay') });
  await store.db.query("insert into migrations values ('9999-future.sql')");
  await store.close();
  await expect(open(project)).rejects.toThrow('newer version of Assay');
});

test('the embedded database still has the major version that users have on disk', () => {
  // A new major version cannot open their folders. Moving to one takes a tested conversion first.
  expect(new Project().withStore().read('.assay/pg/PG_VERSION').trim()).toBe('19');
});

test('tidying leaves a table alone until it has changed', async () => {
  const store = await Store.open({ dataDir: new Project().withStore().path('.assay') });
  const tidied = async () => {
    await store.tidy();
    const sql =
      "select vacuum_count::int as count from pg_stat_user_tables where relname in ('runs', 'tasks') order by relname";
    await store.db.query('select pg_stat_force_next_flush()');
    return (await store.db.query(sql)).map(({ count }) => count);
  };
  try {
    expect([await tidied(), await tidied()]).toEqual([
      [1, 1],
      [1, 1],
    ]);
    await store.db.query("insert into tasks (name, source, timezone) values ('t', 's', 'UTC')");
    await store.db.query('select pg_stat_force_next_flush()');
    expect(await tidied()).toEqual([1, 2]);
  } finally {
    await store.close();
  }
});

test('plans are kept for the work that asks for it, and no longer', async () => {
  const store = await open();
  const double = async (n) => (await store.db.query('select 2 * $1::int as n', [n]))[0].n;
  const uses = () =>
    store.db.query("select generic_plans as n from pg_prepared_statements where statement like 'select 2%'");
  await store.keepingPlans(async () => {
    await expect(double('x')).rejects.toThrow('invalid input');
    expect([await double(1), await double(2)]).toEqual([2, 4]);
  });
  expect(await double(3)).toBe(6);
  expect(await uses()).toEqual([{ n: 2 }]);
  expect(await store.db.query('show plan_cache_mode')).toEqual([{ plan_cache_mode: 'auto' }]);
});
