import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  NotStarted,
  type ActionContext,
  type ActionDefinition,
  type DeliveryContext,
  type Receipt,
} from '../../actions/action.js';
import { withoutAddresses, type AddressPolicy } from '../../actions/addresses.js';
import { withEvents } from '../../actions/notice.js';
import { namesOf } from '../../fields/columns.js';
import { Leases } from '../../store/leases.js';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import type { Cause } from '../../support/cause.js';
import { attempt, messageOf } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { Clock } from '../../support/time.js';
import { IncidentRepository } from '../incidents/incident.repository.js';
import { audienceOf, heirOf } from './audience.js';
import { afterFailure } from './backoff.js';
import { DeliveryRepository } from './delivery.repository.js';
import { discreet, type MayName } from './discreet.js';
import { Delivery } from './entities.js';
import { hearersOf, recipientsOf, type Hearer } from './hearers.js';
import { HearingRepository } from './hearing.repository.js';
import { holdApart } from './hold.js';
import { takeOverFault } from './reroute.js';
import { hearsOnlyTheEnd, screened } from './screen.js';
import type { Standing } from './standing.js';

export interface Dispatch extends ActionContext, Pick<DeliveryContext, 'enqueue'> {
  actions: ReadonlyMap<string, ActionDefinition>;
  teams: ReadonlyMap<string, unknown>;
  addressPolicy: AddressPolicy;
  /** A task's causes, with only the values that the config of this moment allows. */
  allowedCauses(causes: Cause[], task: string): Cause[];
  mayNameTo(action: ActionDefinition): MayName;
}

/** Makes one attempt at a delivery that has been leased, and records what has become of it. */
@Injectable()
export class Sender {
  readonly leases: Leases<Delivery>;

  constructor(
    private readonly store: Store,
    private readonly deliveries: DeliveryRepository,
    private readonly hearings: HearingRepository,
    private readonly incidents: IncidentRepository,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.leases = new Leases(store, 'deliveries');
  }

  async attempt(delivery: Delivery, dispatch: Dispatch, signal: AbortSignal): Promise<void> {
    const action = dispatch.actions.get(delivery.action) ?? (await this.passOn(delivery, dispatch));
    if (action) await this.followAction(delivery, action);
    const current = recipientsOf(action);
    // Before the standings, so that a failure which arrives in between is found in one of them.
    const underway = current ? await this.deliveries.underwayBefore(delivery) : [];
    const hearers = hearersOf(delivery, dispatch.actions, underway);
    if (current && !hearers.length) return this.leaveOut(delivery, 'The action no longer has this recipient.');
    await this.hearings.record(delivery.notice, namesOf(hearers), false);
    // Rows for the record are written whatever has happened since.
    const standings =
      action && !action.type.output
        ? await this.deliveries.standings(delivery, this.clock.now())
        : new Map<number, Standing>();
    if (!(await this.narrow(delivery, standings, hearers))) return;
    const behind = current && !delivery.recipient ? await this.deliveries.recipientsBehind(delivery.action) : [];
    const uninformed = namesOf(hearers.filter((one) => hearsOnlyTheEnd(delivery.notice, standings, one)));
    const needsOwnCopy = (one: string): boolean => behind.includes(one) || uninformed.includes(one);
    const { now: recipients, apart } = audienceOf(delivery, current, needsOwnCopy);
    const sent = await attempt(() => deliver(delivery, action, { ...dispatch, signal, recipients }));
    if (!sent.ok) return this.store.transaction((db) => this.recordFailure(db, delivery, sent.error, signal.aborted));
    const receipt = sent.value;
    const reached = (recipients ?? namesOf(hearers)).filter(
      (one) => !receipt.refused?.some(({ recipient }) => recipient === one),
    );
    await this.store.transaction(async (db) => {
      await new HearingRepository(db).record(delivery.notice, reached, true);
      await this.recordSuccess(db, { ...delivery, addressed: current ?? null }, receipt, apart);
    });
  }

  /** Gives what was meant for an owner's former address to its new one. */
  private async passOn(delivery: Delivery, { actions, teams }: Dispatch): Promise<ActionDefinition | undefined> {
    const standings = await this.deliveries.standings(delivery, this.clock.now());
    const heir = heirOf(delivery, [...actions.values()], [...standings.values()]);
    if (!heir) return undefined;
    // Owners may have shared the address.
    const otherTeams = [...teams.keys()].filter((team) => !heir.owners?.includes(team));
    if (delivery.notice.events.some(({ owner }) => otherTeams.includes(String(owner)))) return undefined;
    await this.deliveries.renameAction(delivery.action, heir.name, otherTeams);
    // Also where they have closed, so that the heir is not taken for one who wants recoveries alone.
    await this.incidents.renameAction(delivery.action, heir.name, { withClosed: true, otherTeams });
    delivery.action = heir.name;
    return heir;
  }

  /** Leaves in the delivery only what should go out now. Returns false if nothing should. */
  private async narrow(delivery: Delivery, standings: Map<number, Standing>, hearers: Hearer[]): Promise<boolean> {
    const { due, held, follows } = screened(delivery, standings, hearers.length === 1 ? hearers[0] : undefined);
    const rest = delivery.notice.summary ? delivery.notice : withEvents(delivery.notice, due);
    // A job that starts now must not start a second time for the same run.
    const later = rest && !hearers.length ? undefined : withEvents(delivery.notice, held, false);
    if (rest && later) await this.store.transaction((db) => holdApart(db, delivery, { notice: later, follows }, rest));
    if (rest) delivery.notice = rest;
    else if (later)
      await this.finishAs(delivery, 'held', {
        notice: later,
        follows,
        isLate: true,
        attempts: 0,
        failingSince: null,
        error: null,
      });
    else await this.leaveOut(delivery, 'What it says is no longer true, or follows a message that never arrived.');
    return !!rest;
  }

  private leaveOut(delivery: Delivery, error: string): Promise<void> {
    return this.finishAs(delivery, 'dismissed', { finishedAt: this.clock.now(), error: `Left out. ${error}` });
  }

  private finishAs(delivery: Delivery, state: Delivery['state'], values: Partial<Delivery>): Promise<void> {
    return this.store.transaction(async (db) => {
      await this.leases.release(db, delivery, state);
      await new DeliveryRepository(db).updateEach([{ ...values, id: delivery.id }]);
    });
  }

  /** Whether an attempt may be repeated is up to the action that makes it, which may have changed since the posting. */
  private async followAction(delivery: Delivery, { type, options }: ActionDefinition): Promise<void> {
    const atMostOnce = type.atMostOnce?.(options) ?? false;
    if (atMostOnce === delivery.atMostOnce) return;
    await this.deliveries.update({ id: delivery.id, lease: delivery.lease as string }, { atMostOnce });
    delivery.atMostOnce = atMostOnce;
  }

  /** Passes to a renamed action what its former name is still owed, and what it was told of open incidents. */
  async adoptFormerName({ name, was }: ActionDefinition): Promise<void> {
    if (!was) return;
    await this.deliveries.renameAction(was, name);
    await this.incidents.renameAction(was, name);
  }

  private async recordSuccess(
    db: Db,
    delivery: Delivery,
    { output, refused = [] }: Receipt,
    apart: string[],
  ): Promise<void> {
    const now = this.clock.now();
    await this.leases.release(db, delivery, 'sent');
    await new DeliveryRepository(db).update(delivery.id, { finishedAt: now, error: null, output: output ?? null });
    const { messageId, action, notice, atMostOnce, createdAt, addressed, isLate, taskIds, checkIds } = delivery;
    const copy = { messageId, action, notice, atMostOnce, createdAt, addressed, isLate, taskIds, checkIds };
    const copies = [
      ...refused.map(({ recipient, error }) => ({
        recipient,
        attempts: 1,
        ...afterFailure({ ...delivery, attempts: 1, failingSince: null }, error, now),
      })),
      ...apart.map((recipient) => ({ recipient, attempts: 0, state: 'queued' as const, dueAt: now })),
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

async function deliver(
  { action: name, notice, messageId: id }: Delivery,
  action: ActionDefinition | undefined,
  context: Dispatch & Pick<DeliveryContext, 'signal' | 'recipients'>,
): Promise<Receipt> {
  if (!action)
    throw new NotStarted(
      `The action "${name}" is no longer in the config. If it was renamed, give it "was: ${name}". Or send this through another action.`,
    );
  const { type, options, baseDir } = action;
  const fault = takeOverFault(action, notice);
  if (fault) throw new NotStarted(fault);
  if (context.recipients?.length === 0) return {};
  const events = notice.events.map((event) => ({
    ...event,
    causes: event.causes && context.allowedCauses(event.causes, event.task),
  }));
  const allowed = discreet({ ...notice, events }, context.mayNameTo(action));
  const told = type.isMessage ? withoutAddresses(allowed, context.addressPolicy) : allowed;
  return (await type.deliver(told, options, { ...context, baseDir, id })) ?? {};
}
