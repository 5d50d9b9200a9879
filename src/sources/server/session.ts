import { setTimeout as pause } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { attempt } from '../../support/errors.js';
import { DataChanged, Locked, TableChanged } from '../faults.js';
import { withSignal, type Row, type SourceSettings } from '../source.js';
import { briefly, limited, type Execution } from './statement.js';

/** What a statement does with its connection. */
export type Work<C> = (connection: C) => AsyncIterable<Row[]>;

/** How one kind of server is read in a transaction that is never committed. */
export interface Driver<C> extends Omit<Execution<C>, 'run'> {
  begin(connection: C, isSnapshot: boolean): Promise<void>;
  /** Follows each statement of a snapshot. Throws `TableChanged` if it read a table that the snapshot cannot show. */
  confirm?(connection: C): Promise<void>;
  /** Makes a snapshot usable again after a statement has failed. Throws if the connection has gone. */
  recover(connection: C): Promise<unknown>;
}

const LOCK_PAUSE = 500;

/**
 * One run's statements on a server. With `settings.snapshot` they take turns in one transaction, and so see one state
 * of the database. Otherwise each has a connection of its own.
 *
 * It never waits for a lock while it holds another, since a deadlock might be settled by killing the user's load. It
 * lets go of everything, and asks again.
 */
export class Session<C> {
  private readonly turn = new Mutex();
  private kept?: C;
  private hasAnswered = false;
  /** Whether it has lost a snapshot from which it had already answered. */
  private isOutdated = false;

  constructor(
    private readonly driver: Driver<C>,
    private readonly settings: SourceSettings,
  ) {}

  async *run(work: Work<C>, signal?: AbortSignal): AsyncGenerator<Row[]> {
    const release = this.settings.snapshot ? await this.turn.acquire() : undefined;
    try {
      if (this.isOutdated) throw new TableChanged();
      yield* this.whenUnlocked(work, withSignal(this.settings, signal));
    } finally {
      release?.();
    }
  }

  async close(): Promise<void> {
    const kept = this.take();
    if (kept) await briefly(this.driver.close(kept));
  }

  private take(): C | undefined {
    const { kept } = this;
    this.kept = undefined;
    return kept;
  }

  private async *whenUnlocked(work: Work<C>, settings: SourceSettings): AsyncGenerator<Row[]> {
    const { snapshot, signal, timeout } = settings;
    for (const deadline = performance.now() + timeout; ;) {
      let hasRows = false;
      try {
        for await (const batch of limited(settings, snapshot ? this.inSnapshot(work) : this.alone(work))) {
          if (this.isOutdated) break;
          hasRows ||= batch.length > 0;
          this.hasAnswered ||= snapshot && hasRows;
          yield batch;
        }
        break;
      } catch (error) {
        if (!(error instanceof Locked || error instanceof DataChanged)) throw error;
        await this.close();
        this.isOutdated = this.hasAnswered;
        if (hasRows || performance.now() > deadline) throw error;
        await pause(LOCK_PAUSE, undefined, { signal }).catch(() => signal.throwIfAborted());
      }
    }
    // Only now that the load has ended is it worth starting the run again.
    if (this.isOutdated) throw new TableChanged();
  }

  private alone(work: Work<C>): Execution<C> {
    const { driver } = this;
    return {
      ...driver,
      async *run(connection) {
        await driver.begin(connection, false);
        yield* work(connection);
      },
    };
  }

  private inSnapshot(work: Work<C>): Execution<C> {
    const { driver } = this;
    let state: 'new' | 'running' | 'done' = this.kept ? 'running' : 'new';
    return {
      ...driver,
      // It is kept again only if the statement leaves it in order.
      connect: async () => this.take() ?? driver.connect(),
      async *run(connection) {
        if (state === 'new') await driver.begin(connection, true);
        state = 'running';
        yield* work(connection);
        await driver.confirm?.(connection);
        state = 'done';
      },
      close: async (connection) => {
        const isUsable =
          state === 'done' || (state === 'running' && (await attempt(() => driver.recover(connection))).ok);
        if (isUsable) this.kept = connection;
        else await driver.close(connection);
      },
    };
  }
}
