import { randomUUID } from 'node:crypto';
import { SECOND } from '../support/time.js';
import { select, type Db } from './sql.js';
import type { Store } from './store.js';

const DEFAULT_LEASE = 30 * SECOND;

interface Leased {
  id: string;
  lease: string | null;
}

class LeaseLost extends Error {
  constructor() {
    super('Its lease ran out, and the work has passed to another holder');
  }
}

/**
 * Lets one process at a time work on a row of a queue, whose `state` goes from `queued` to `running`.
 * Leases follow the database's clock, the only one that all replicas share.
 */
export class Leases<T extends Leased> {
  private readonly held = new Map<T, { abort: AbortController; done: Promise<void> }>();
  private readonly duration: number;
  private readonly until: string;

  constructor(
    private readonly store: Store,
    private readonly table: string,
  ) {
    this.duration = store.location.lease ?? DEFAULT_LEASE;
    this.until = `clock_timestamp() + interval '${this.duration} milliseconds'`;
  }

  get rows(): T[] {
    return [...this.held.keys()];
  }

  /** Takes the rows that `candidates` selects from the table, aliased `q`. Its parameters start at `$2`. */
  claim(candidates: string, parameters: unknown[]): Promise<T[]> {
    this.store.requireRoom();
    return select<T>(
      this.store.db,
      `with chosen as materialized (select q.id from ${this.table} q ${candidates} for update of q skip locked)
       update ${this.table} t set state = 'running', attempts = attempts + 1, lease = $1, lease_until = ${this.until}
       from chosen where t.id = chosen.id and t.state = 'queued' returning t.*`,
      [randomUUID(), ...parameters],
    );
  }

  /** Keeps the lease alive while `work` goes on, and aborts the work if the lease is lost. `work` must not throw. */
  hold(row: T, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const abort = new AbortController();
    const renew = async (): Promise<void> => {
      const renewed = await select(
        this.store.db,
        `update ${this.table} set lease_until = ${this.until} where ${this.isHeld} returning id`,
        [row.id, row.lease],
      );
      if (!renewed.length) abort.abort(new LeaseLost());
    };
    // If the store is away, the next renewal finds out whether the lease has survived.
    const timer = setInterval(() => void renew().catch(() => undefined), this.duration / 4);
    const done = work(abort.signal).finally(() => {
      clearInterval(timer);
      this.held.delete(row);
    });
    this.held.set(row, { abort, done });
    return done;
  }

  /** The first step of the transaction that finishes a row. It throws unless the lease still holds. */
  async release(db: Db, { id, lease }: T, state: string): Promise<void> {
    const released = await select(
      db,
      `update ${this.table} set state = $3, lease = null, lease_until = null where ${this.isHeld} returning id`,
      [id, lease, state],
    );
    if (!released.length) throw new LeaseLost();
  }

  /** Frees the rows whose holder has gone. `state` is SQL for what becomes of each. */
  reap(state = "'queued'"): Promise<T[]> {
    // Only one process has the embedded store, so there is no need to wait for a lease that it does not hold.
    const isOrphan = this.store.embedded ? 'id <> all($1)' : 'lease_until < clock_timestamp() and id <> all($1)';
    return select<T>(
      this.store.db,
      `update ${this.table} set state = ${state}, lease = null, lease_until = null where state = 'running' and ${isOrphan} returning *`,
      [this.rows.map(({ id }) => id)],
    );
  }

  /** Resolves when this process has done its work on the row. Undefined unless it holds that row. */
  workOn(id: string): Promise<void> | undefined {
    return [...this.held].find(([row]) => row.id === id)?.[1].done;
  }

  async settled(): Promise<void> {
    await Promise.all([...this.held.values()].map(({ done }) => done));
  }

  abortAll(reason: Error): void {
    for (const { abort } of this.held.values()) abort.abort(reason);
  }

  private get isHeld(): string {
    return `id = $1 and lease = $2${this.store.embedded ? '' : ' and lease_until > clock_timestamp()'}`;
  }
}
