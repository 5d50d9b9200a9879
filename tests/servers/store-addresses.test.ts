import pg from 'pg';
import { SettingRepository } from '../../src/store/setting.repository.js';
import { Store } from '../../src/store/store.js';
import { cleanUp } from '../helpers/cleanup.js';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, named, Project } from '../helpers/project.js';
import { Release, RELEASES } from '../helpers/released.js';
import { BAD, GOOD, POSITIVE } from '../helpers/scenario.js';
import { mysqlDatabase, postgresDatabase, serverUrl } from '../helpers/servers.js';

const pooled = (url) => new URL(new URL(url).pathname, serverUrl('TEST_PGBOUNCER_URL')).href;
const withOptions = (url, options = '-c statement_timeout=90s') => `${url}?options=${encodeURIComponent(options)}`;
const ADDRESSES = [
  ['through PgBouncer', pooled],
  ['with options in its URL', (url) => withOptions(url)],
] as const;

const newProject = () =>
  new Project({
    'a.csv': BAD,
    'assay.yaml': {
      sources: FILES,
      tasks: { a: { source: 'data', table: 'a.csv', key: 'id', rules: named(POSITIVE) } },
    },
  });

async function open(databaseUrl) {
  const store = await Store.open({ dataDir: '', databaseUrl });
  cleanUp(() => store.close());
  return store;
}

/** The release's store, as it is where its start-up parameter had no effect: in `public`, beside an empty `assay`. */
async function releasedInPublic() {
  const release = new Release(RELEASES[0], 'server');
  const [shop, crm, database] = [await postgresDatabase(), await mysqlDatabase(), await postgresDatabase()];
  await shop.sql(release.text('databases/postgres.sql'));
  await crm.sql(release.text('databases/mysql.sql'));
  release.project.write({
    'databases.yaml': release.text('databases/databases.yaml'),
    '.env': `SHOP_URL=${shop.url}\nCRM_URL=${crm.url}\n`,
  });
  await database.sql(String(release.unpacked('store.sql.br')));
  await database.sql('drop schema public; alter schema assay rename to public; create schema assay');
  return { release, ...database };
}

describe.each(ADDRESSES)('a store %s', (_, addressOf) => {
  test('keeps to its schema, is shared by daemons, and is backed up and restored whole', async () => {
    const { url, sql } = await postgresDatabase();
    await sql("create table migrations as select 'theirs' as name; create table runs as select 1 as id");
    const [project, databaseUrl] = [newProject(), addressOf(url)];
    const daemons = [await daemonOn(project, { databaseUrl }), await daemonOn(project, { databaseUrl })];
    await daemons[0].run('a');
    project.write({ 'a.csv': GOOD });
    await daemons[1].pass('1m');
    await daemons[1].run('a');
    for (const daemon of daemons) await daemon.maintain();
    expect(daemons.flatMap(({ logs }) => logs).join()).not.toContain('Could not');
    const results = await sql('select * from assay.results order by id');
    expect(results.map(({ status }) => status)).toEqual(['fail', 'pass']);

    const env = { ASSAY_DATABASE_URL: databaseUrl };
    expect(await project.cli(['backup', 'b.gz'], env)).toMatchObject({ status: 0 });
    await sql('delete from assay.results');
    expect(await project.cli(['restore', 'b.gz', '--replace'], env)).toMatchObject({ status: 0 });
    expect(await sql('select * from assay.results order by id')).toEqual(results);
    expect(await sql("select tablename from pg_tables where schemaname = 'public' order by 1")).toEqual([
      { tablename: 'migrations' },
      { tablename: 'runs' },
    ]);
  });

  test('is set up once by replicas that start together', async () => {
    const address = addressOf((await postgresDatabase()).url);
    const stores = await Promise.all(Array.from({ length: 5 }, () => open(address)));
    for (const [index, store] of stores.entries())
      expect(await new SettingRepository(store.db).getOr('first', index)).toBe(0);
  });

  test('that the release put in public is found, whole', async () => {
    const { release, url, sql } = await releasedInPublic();
    await release.expectAllInPlace(addressOf(url));
    expect(await sql("select from pg_tables where schemaname = 'assay'")).toEqual([]);
  });

  test('stays the one in public if there is also one in assay, which a plain URL leads to', async () => {
    const { url, sql } = await postgresDatabase();
    await open(url);
    await sql('drop schema public; alter schema assay rename to other; create schema public');
    await open(url);
    await sql('drop schema public; alter schema other rename to public');
    const schemaAt = async (address) => (await (await open(address)).db.query('select current_schema() as s'))[0].s;
    expect([await schemaAt(addressOf(url)), await schemaAt(url)]).toEqual(['public', 'assay']);
  });
});

test("a store in public is backed up whole, and restoring over it spares that schema's other tables", async () => {
  const { release, url, sql } = await releasedInPublic();
  await sql('create table public.orders as select 1 as id');
  const env = { ASSAY_DATABASE_URL: url };
  expect(await release.project.cli(['backup', 'b.gz'], env)).toMatchObject({ status: 0 });
  await sql('delete from public.results; update public.orders set id = 2');
  expect(await release.project.cli(['restore', 'b.gz', '--replace'], env)).toMatchObject({ status: 0 });
  expect(await sql('select * from public.orders')).toEqual([{ id: 2 }]);
  await release.expectAllInPlace(url);
});

test('every statement has the settings, and no pooled session keeps them', async () => {
  const url = pooled((await postgresDatabase()).url);
  const store = await open(url);
  const SETTINGS = `select current_schema() as schema, current_setting('jit') as jit,
    current_setting('idle_in_transaction_session_timeout') as idle, pg_backend_pid() as pid`;
  const ways = [
    () => store.db.query(SETTINGS),
    () => store.db.query('select 1 / $1', [0]).catch(() => store.db.query(`${SETTINGS} where $1`, [true])),
    () => store.transaction((db) => db.query(SETTINGS)),
    () => store.transaction((db) => db.query('select 1 / 0')).catch(() => store.db.query(SETTINGS)),
    () => store.snapshot((db) => db.query(SETTINGS)),
  ];
  const seen = (await Promise.all(Array.from({ length: 100 }, (_, index) => ways[index % ways.length]()))).flat();
  expect(seen).toEqual(Array(100).fill({ schema: 'assay', jit: 'off', idle: '1min', pid: expect.any(Number) }));

  const other = new pg.Client(url);
  await other.connect();
  cleanUp(() => other.end());
  const unvisited = new Set(seen.map(({ pid }) => pid));
  expect(unvisited.size).toBeGreaterThan(1);
  for (let round = 0; round < 30; round++) {
    const [{ pid, ...settings }] = (await other.query(SETTINGS)).rows;
    expect(settings).toEqual({ schema: 'public', jit: 'on', idle: '0' });
    unvisited.delete(pid);
  }
  expect([...unvisited]).toEqual([]);
});

test('each direct connection has the settings, also after a transaction that fails', async () => {
  const store = await open((await postgresDatabase()).url);
  const read = () => store.db.query("select current_schema() as schema, current_setting('jit') as jit");
  const seen = await Promise.all(
    Array.from({ length: 30 }, () => store.transaction((db) => db.query('select 1 / 0')).catch(read)),
  );
  expect(seen.flat()).toEqual(Array(30).fill({ schema: 'assay', jit: 'off' }));
});

test("a URL's own options apply, and the message says so if a pooler refuses them", async () => {
  const { url } = await postgresDatabase();
  const { db } = await open(withOptions(url, '-c work_mem=7MB -c idle_in_transaction_session_timeout=5min'));
  expect(
    await db.query("select current_setting('work_mem') a, current_setting('idle_in_transaction_session_timeout') b"),
  ).toEqual([{ a: '7MB', b: '5min' }]);
  await expect(open(withOptions(pooled(url), '-c work_mem=7MB'))).rejects.toThrow('take it out of the URL');
});

test('a database without a store gives no backup, and is left as it is', async () => {
  const { url, sql } = await postgresDatabase();
  const project = newProject();
  expect(await project.cli(['backup', 'b.gz'], { ASSAY_DATABASE_URL: url })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('holds no Assay store'),
  });
  expect(project.read('b.gz')).toBe('');
  expect(await sql("select from pg_namespace where nspname = 'assay'")).toEqual([]);
});

test('the store is encrypted if its server offers TLS, and its certificate is checked on request', async () => {
  const { url } = await postgresDatabase();
  const isEncrypted = async (parameters) =>
    (await (await open(`${url}?${parameters}`)).db.query('select ssl from pg_stat_ssl where pid = pg_backend_pid()'))[0]
      .ssl;
  expect(await isEncrypted('')).toBe(true);
  expect(await isEncrypted('sslmode=disable')).toBe(false);
  expect(await isEncrypted(`sslmode=verify-full&sslrootcert=${serverUrl('TEST_CERTIFICATE')}`)).toBe(true);
  await expect(isEncrypted('sslmode=verify-full')).rejects.toThrow(/certificate.*no-verify/);
});
