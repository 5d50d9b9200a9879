import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import {
  Failure,
  NotStarted,
  Permanent,
  type ActionDefinition,
  type DeliveryContext,
  type Receipt,
  type ActionContext,
} from '../../actions/action.js';
import { withoutAddresses, type AddressPolicy } from '../../actions/addresses.js';
import { Leases } from '../../store/leases.js';
import { type Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { messageOf } from '../../support/errors.js';
import { BadAnswer } from '../../support/http.js';
import { Log } from '../../support/log.js';
import { Clock } from '../../support/time.js';
import { IncidentRepository } from '../incidents/incident.repository.js';
import { nextAttempt } from './backoff.js';
import { DeliveryRepository, AFTER_CUT_OFF, NEXT_IN_LINE } from './delivery.repository.js';
import { Delivery, UNDELIVERED } from './entities.js';
import { reroute, takeOverFault } from './reroute.js';

interface Dispatch extends ActionContext, Pick<DeliveryContext, 'enqueue'> {
  actions: ReadonlyMap<string, ActionDefinition>;
  addressPolicy: AddressPolicy;
}

/** Sends what runs have posted: at least once, in order for each action, and each action apart from the others. */
@Injectable()
export class Outbox {
  readonly leases: Leases<Delivery>;

  constructor(
    private readonly store: Store,
    private readonly deliveries: DeliveryRepository,
    private readonly incidents: IncidentRepository,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.leases = new Leases(store, 'deliveries');
  }

  /** Starts every delivery that is due, and returns how many. `onDone` is called as each one ends. */
  async startDue(dispatch: Dispatch, onDone: () => void): Promise<number> {
    for (const { action, state } of await this.leases.reap(AFTER_CUT_OFF)) {
      if (state === 'unknown')
        this.log.error('A delivery was cut off, and is not repeated: it may have had its effect', { action });
    }
    // In every round, since a run that began before the rename may post under the former name.
    for (const action of dispatch.actions.values()) await this.adoptFormerName(action);
    const claimed = await this.leases.claim(NEXT_IN_LINE, [this.clock.now()]);
    for (const delivery of claimed) {
      const logFault = (error: unknown): void =>
        this.log.error('Could not record a delivery', { action: delivery.action, error: messageOf(error) });
      void this.leases
        .hold(delivery, (signal) => this.attempt(delivery, dispatch, signal).catch(logFault))
        .then(onDone);
    }
    return claimed.length;
  }

  /** Queues a delivery that was given up or cut off again, or brings a waiting one forward. It keeps its id. */
  async replay(id: string, through?: ActionDefinition): Promise<boolean> {
    const values = {
      state: 'queued' as const,
      dueAt: this.clock.now(),
      attempts: 0,
      failingSince: this.clock.now(),
      finishedAt: null,
    };
    return this.store.transaction(async (db) => {
      if (through) await reroute(db, id, through, this.clock.now());
      return this.change(db, id, values);
    });
  }

  dismiss(id: string): Promise<boolean> {
    return this.change(this.store.db, id, { state: 'dismissed', finishedAt: this.clock.now() });
  }

  private async change(db: Db, id: string, values: Partial<Omit<Delivery, 'notice'>>): Promise<boolean> {
    return !!(await new DeliveryRepository(db).update({ id, state: In(UNDELIVERED) }, values)).affected;
  }

  private async attempt(delivery: Delivery, dispatch: Dispatch, signal: AbortSignal): Promise<void> {
    const action = dispatch.actions.get(delivery.action);
    if (action) await this.followAction(delivery, action);
    const everyone = delivery.recipient ? [delivery.recipient] : action?.type.recipients?.(action.options);
    const behind = everyone && !delivery.recipient ? await this.deliveries.recipientsBehind(delivery.action) : [];
    const recipients = everyone?.filter((recipient) => !behind.includes(recipient));
    let receipt: Receipt = {};
    try {
      if (!action)
        throw new NotStarted(
          `The action "${delivery.action}" is no longer in the config. If it was renamed, give it "was: ${delivery.action}". Or send this through another action.`,
        );
      const fault = takeOverFault(action, delivery.notice);
      if (fault) throw new NotStarted(fault);
      const context = { ...dispatch, baseDir: action.baseDir, id: delivery.messageId, signal, recipients };
      const notice = action.type.isMessage
        ? withoutAddresses(delivery.notice, dispatch.addressPolicy)
        : delivery.notice;
      if (recipients?.length !== 0) receipt = (await action.type.deliver(notice, action.options, context)) ?? {};
    } catch (error) {
      return this.store.transaction((db) => this.recordFailure(db, delivery, error, signal.aborted));
    }
    const queuedBehind = (everyone ?? [])
      .filter((recipient) => behind.includes(recipient))
      .map((recipient) => ({ recipient }));
    await this.store.transaction((db) => this.recordSuccess(db, delivery, receipt, queuedBehind));
  }

  /** Whether an attempt may be repeated is up to the action that makes it, which may have changed since the posting. */
  private async followAction(delivery: Delivery, { type, options }: ActionDefinition): Promise<void> {
    const atMostOnce = type.atMostOnce?.(options) ?? false;
    if (atMostOnce === delivery.atMostOnce) return;
    await this.deliveries.update({ id: delivery.id, lease: delivery.lease as string }, { atMostOnce });
    delivery.atMostOnce = atMostOnce;
  }

  /** Passes to a renamed action what its former name is still owed, and what it was told of open incidents. */
  private async adoptFormerName({ name, was }: ActionDefinition): Promise<void> {
    if (!was) return;
    await this.deliveries.renameAction(was, name);
    await this.incidents.renameAction(was, name);
  }

  private async recordSuccess(
    db: Db,
    delivery: Delivery,
    { output, refused = [] }: Receipt,
    behind: { recipient: string }[],
  ): Promise<void> {
    const now = this.clock.now();
    await this.leases.release(db, delivery, 'sent');
    await new DeliveryRepository(db).update(delivery.id, { finishedAt: now, error: null, output: output ?? null });
    const { messageId, action, notice, atMostOnce, createdAt } = delivery;
    const copy = { messageId, action, notice, atMostOnce, createdAt };
    const copies = [
      ...refused.map(({ recipient, error }) => ({
        recipient,
        attempts: 1,
        ...afterFailure({ ...delivery, attempts: 1, failingSince: null }, error, now),
      })),
      ...behind.map(({ recipient }) => ({ recipient, attempts: 0, state: 'queued' as const, dueAt: now })),
    ];
    for (const own of copies) await new DeliveryRepository(db).insertAll([{ id: randomUUID(), ...copy, ...own }]);
    for (const { error } of refused) this.log.warn('A recipient was refused', { action, error: messageOf(error) });
    this.log.info('Delivered', { action, task: notice.task, id: messageId });
  }

  private async recordFailure(db: Db, delivery: Delivery, error: unknown, wasAborted: boolean): Promise<void> {
    const now = this.clock.now();
    const outcome = afterFailure(delivery, error, now);
    const mayHaveActed = delivery.atMostOnce && !(error instanceof NotStarted);
    if (wasAborted) Object.assign(outcome, mayHaveActed ? { state: 'unknown' } : { state: 'queued', dueAt: now });
    await this.leases.release(db, delivery, outcome.state);
    await new DeliveryRepository(db).update(delivery.id, outcome);
    // Those behind it have waited through the same outage. With a day each, the queue would only grow.
    if (outcome.state === 'dead' && delivery.failingSince) await new DeliveryRepository(db).markQueueFailing(delivery);
    const retry = outcome.state === 'queued' ? outcome.dueAt.toISOString() : 'none';
    this.log.warn('Could not deliver', {
      action: delivery.action,
      task: delivery.notice.task,
      error: outcome.error,
      retry,
    });
  }
}

type AfterFailure = Pick<Delivery, 'state' | 'dueAt' | 'failingSince' | 'finishedAt' | 'error' | 'output'>;

function afterFailure({ attempts, atMostOnce, failingSince }: Delivery, error: unknown, now: Date): AfterFailure {
  const mayRepeat = error instanceof NotStarted || !(atMostOnce || error instanceof Permanent);
  const retryAfter = error instanceof BadAnswer ? error.retryAfter : undefined;
  const next = mayRepeat ? nextAttempt(attempts, failingSince ?? now, now, retryAfter) : undefined;
  return {
    state: next ? 'queued' : 'dead',
    dueAt: next ?? now,
    failingSince: failingSince ?? now,
    finishedAt: next ? null : now,
    error: messageOf(error).replaceAll('\0', ''),
    output: error instanceof Failure ? (error.output ?? null) : null,
  };
}
