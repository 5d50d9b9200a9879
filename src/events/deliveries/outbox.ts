import { Injectable } from '@nestjs/common';
import { Any, In } from 'typeorm';
import { type ActionDefinition } from '../../actions/action.js';
import { Leases } from '../../store/leases.js';
import type { Scope } from '../../store/scope.js';
import { type Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { messageOf } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { Clock } from '../../support/time.js';
import { DeliveryRepository, AFTER_CUT_OFF, NEXT_IN_LINE } from './delivery.repository.js';
import { Delivery, UNDELIVERED } from './entities.js';
import { reroute } from './reroute.js';
import { Sender, type Dispatch } from './sender.js';

/** Sends what runs have posted: at least once, in order for each action, and each action apart from the others. */
@Injectable()
export class Outbox {
  readonly leases: Leases<Delivery>;

  constructor(
    private readonly store: Store,
    private readonly deliveries: DeliveryRepository,
    private readonly sender: Sender,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.leases = sender.leases;
  }

  /** Starts every delivery that is due, and returns how many. `onDone` is called as each one ends. */
  async startDue(dispatch: Dispatch, onDone: () => void): Promise<number> {
    // In every round, since a run that began before the rename may post under the former name.
    for (const action of dispatch.actions.values()) await this.sender.adoptFormerName(action);
    // A round follows every run, and most runs have nothing to tell.
    if (!(await this.deliveries.hasUnfinished())) return 0;
    for (const { action, state } of await this.leases.reap(AFTER_CUT_OFF)) {
      if (state === 'unknown')
        this.log.error('A delivery was cut off, and is not repeated: it may have had its effect', { action });
    }
    await this.deliveries.releaseHeld(this.clock.now());
    const claimed = await this.leases.claim(NEXT_IN_LINE, [this.clock.now()]);
    for (const delivery of claimed) {
      const logFault = (error: unknown): void =>
        this.log.error('Could not record a delivery', { action: delivery.action, error: messageOf(error) });
      void this.leases
        .hold(delivery, (signal) => this.sender.attempt(delivery, dispatch, signal).catch(logFault))
        .then(onDone);
    }
    return claimed.length;
  }

  /** Queues a delivery that was given up or cut off again, or brings a waiting one forward. It keeps its id. */
  async replay(id: string, through?: ActionDefinition): Promise<boolean> {
    return this.store.transaction(async (db) => {
      if (through) await reroute(db, id, through, this.clock.now());
      // What is sent through another action on purpose goes whole.
      const isLate = !through && (await new DeliveryRepository(db).existsBy({ id, state: In(['dead', 'unknown']) }));
      return this.change(db, id, { ...this.afresh, ...(isLate && { isLate }) });
    });
  }

  /** Queues all that were given up, or all of one action. They go in their first order. Returns how many. */
  async replayAll(action: string | undefined, within: Scope): Promise<number> {
    const where = {
      state: 'dead' as const,
      id: Any(await this.deliveries.idsWithin({ action, state: 'dead' }, within)),
    };
    return Number((await this.deliveries.update(where, { ...this.afresh, isLate: true })).affected);
  }

  private get afresh(): Partial<Omit<Delivery, 'notice'>> {
    const now = this.clock.now();
    return { state: 'queued', dueAt: now, attempts: 0, failingSince: now, finishedAt: null };
  }

  dismiss(id: string): Promise<boolean> {
    return this.change(this.store.db, id, { state: 'dismissed', finishedAt: this.clock.now() });
  }

  private async change(db: Db, id: string, values: Partial<Omit<Delivery, 'notice'>>): Promise<boolean> {
    return !!(await new DeliveryRepository(db).update({ id, state: In(UNDELIVERED) }, values)).affected;
  }
}
