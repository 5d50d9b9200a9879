import { Mutex } from 'async-mutex';
import type { PoolConfig } from 'pg';
import { DataSource } from 'typeorm';
import { TLS_MEND } from '../sources/faults.js';
import { connectByUrl } from '../sources/postgres/url.js';
import { urlFault } from '../sources/server/server.js';
import { messageOf, UserError } from '../support/errors.js';
import { rememberPasswordOf } from '../support/secrets.js';
import { requireRoom } from './disk.js';
import { copyDatabase, explained, hasRoomForCopy, removeCopy } from './embedded/folder.js';
import { startEmbedded, type Embedded } from './embedded/start.js';
import { DatabaseThread } from './embedded/thread.js';
import { appliedMigrations, migrate, migrationNames } from './migrate.js';
import { serverPool } from './server/pool.js';
import { ENTITIES, select, SnakeCase, type Db } from './sql.js';

/** Pages wait while a large table is tidied, so one that has hardly changed is left alone. The counts begin anew with each start. */
const UNTIDY_TABLES = `select s.relname as name from pg_stat_user_tables s join pg_class c on c.oid = s.relid
  where last_vacuum is null or greatest(n_mod_since_analyze, n_dead_tup) > 0.02 * reltuples or age(relfrozenxid) > 100000000`;

export interface StoreLocation {
  dataDir: string;
  /** A PostgreSQL server, in place of the embedded database. */
  databaseUrl?: string;
  /** How long, in milliseconds, a silent replica keeps its work. */
  lease?: number;
  /** How long, in milliseconds, to wait for a command that holds the embedded store. */
  lockTimeout?: number;
  /** The embedded database in `dataDir`, if it has been started already. The store takes it over. */
  started?: Embedded;
}

export class Store {
  private readonly copying = new Mutex();
  private copyThread?: DatabaseThread;

  private constructor(
    readonly location: StoreLocation,
    private readonly dataSource: DataSource,
    /** Present for the embedded store. */
    readonly embedded?: Embedded,
  ) {}

  static async open(location: StoreLocation): Promise<Store> {
    const store = await Store.connect(location);
    try {
      await store.transaction((db) => migrate(db));
      return store;
    } catch (error) {
      await store.close();
      throw store.embedded ? explained(location.dataDir, error) : error;
    }
  }

  /** Opens it as it is, without bringing it up to date. */
  static connect(location: StoreLocation): Promise<Store> {
    if (location.databaseUrl) return Store.onServer(location, location.databaseUrl);
    return Store.inFolder(location).catch((error: unknown) => Promise.reject(explained(location.dataDir, error)));
  }

  private static async onServer(location: StoreLocation, url: string): Promise<Store> {
    rememberPasswordOf(url);
    const fault = urlFault(url, ['postgres', 'postgresql']);
    if (fault) throw new UserError(`ASSAY_DATABASE_URL ${fault}`);
    try {
      return new Store(location, await connected(await connectByUrl(url, '.', serverPool)));
    } catch (error) {
      const reason = messageOf(error);
      throw new UserError(`Cannot open the store at ASSAY_DATABASE_URL: ${reason}. ${mendOf(reason)}`);
    }
  }

  private static async inFolder(location: StoreLocation): Promise<Store> {
    const { thread, lock } = location.started ?? (await startEmbedded(location));
    try {
      return new Store(location, await connected(thread.pool), { thread, lock });
    } catch (error) {
      await thread.stop();
      lock.release();
      throw error;
    }
  }

  /** Not for use inside a transaction: on the embedded store it would wait for that transaction forever. */
  get db(): Db {
    return this.dataSource.manager;
  }

  async transaction<T>(work: (db: Db) => Promise<T>): Promise<T> {
    this.requireRoom();
    return this.dataSource.transaction(work);
  }

  /** Reads the store as it is at one moment. */
  snapshot<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.dataSource.transaction('REPEATABLE READ', work);
  }

  /** A snapshot for long work. The embedded store has one connection, so the work gets a copy, if there is room. */
  async longSnapshot<T>(work: (db: Db) => Promise<T>): Promise<T> {
    if (!this.embedded) return this.snapshot(work);
    const { dataDir } = this.location;
    return this.copying.runExclusive(async () => {
      if (!(await hasRoomForCopy(dataDir))) return this.snapshot(work);
      try {
        // While the one connection is held, nothing writes to the files.
        const path = await this.snapshot((db) => db.query('checkpoint').then(() => copyDatabase(dataDir)));
        this.copyThread = await DatabaseThread.start(path);
        if (!this.dataSource.isInitialized) throw new UserError('Assay was stopped.');
        const copy = await connected(this.copyThread.pool);
        return await copy.transaction(work).finally(() => copy.destroy());
      } finally {
        await this.copyThread?.kill();
        await removeCopy(dataDir);
      }
    });
  }

  /** Reads the store as this version would have it, and keeps no change. `work` gets nothing if it was never set up. */
  async peek<T>(work: (db?: Db) => Promise<T>): Promise<T> {
    const runner = this.dataSource.createQueryRunner();
    try {
      await runner.startTransaction();
      const { manager: db } = runner;
      const applied = await appliedMigrations(db);
      if (applied && applied.join() !== (await migrationNames()).join()) await migrate(db);
      return await work(applied && db);
    } finally {
      await runner.rollbackTransaction().catch(() => undefined);
      await runner.release();
    }
  }

  /**
   * Planning a small statement takes the embedded database longer than running it, so during `work` each is planned once.
   * Only for work that leaves every table small: a plan that is kept does not notice that one has grown.
   */
  async keepingPlans(work: () => Promise<void>): Promise<void> {
    if (!this.embedded) return work();
    await this.db.query('set plan_cache_mode = force_generic_plan');
    this.embedded.thread.keepsPlans = true;
    try {
      await work();
    } finally {
      this.embedded.thread.keepsPlans = false;
      await this.db.query('reset plan_cache_mode');
    }
  }

  requireRoom(): void {
    if (this.embedded) requireRoom(this.location.dataDir);
  }

  /** The embedded database has no background workers to do this. */
  async tidy(): Promise<void> {
    if (!this.embedded) return;
    this.requireRoom();
    for (const { name } of await select<{ name: string }>(this.db, UNTIDY_TABLES))
      await this.db.query(`vacuum (analyze) ${name}`);
    await this.db.query('checkpoint');
  }

  async close(): Promise<void> {
    await this.dataSource.destroy();
    await Promise.all([this.embedded?.thread.stop(), this.copyThread?.kill(), this.copying.waitForUnlock()]);
    this.embedded?.lock.release();
  }
}

function connected(extra: PoolConfig): Promise<DataSource> {
  const options = {
    entities: ENTITIES,
    extra,
    namingStrategy: new SnakeCase(),
    parseInt8: true,
    installExtensions: false,
  };
  return new DataSource({ type: 'postgres', ...options, poolErrorHandler: () => undefined }).initialize();
}

function mendOf(reason: string): string {
  if (reason.includes('unsupported startup parameter'))
    return 'The pooler refuses it: take it out of the URL, and set it with ALTER ROLE.';
  return reason.includes('certificate') ? TLS_MEND : 'Check that the server is up, and the URL.';
}
