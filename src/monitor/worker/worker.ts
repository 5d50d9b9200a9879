import { setTimeout } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Mutex } from 'async-mutex';
import cron, { type ScheduledTask } from 'node-cron';
import type { ActionDefinition } from '../../actions/action.js';
import type { AddressPolicy } from '../../actions/addresses.js';
import { fieldsSaying } from '../../definitions/bind/sensitive.js';
import type { Section } from '../../definitions/options.js';
import { publicCauses } from '../../definitions/segments.js';
import { Outbox } from '../../events/deliveries/outbox.js';
import type { Cause } from '../../support/cause.js';
import { messageOf } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { Clock, SECOND } from '../../support/time.js';
import { mayNameTo } from '../config/access/messages.js';
import { ConfigService } from '../config/config.service.js';
import type { ConfigSnapshot } from '../config/snapshot.js';
import { RunQueue } from '../runs/run-queue.js';
import { Scheduler } from '../runs/scheduler.js';
import { Maintenance } from './maintenance.js';

const DRAIN_LIMIT = 20 * SECOND;
const quiet = (): void => undefined;

/** The daemon's loop. node-cron only wakes it: what is due is read from the store. */
@Injectable()
export class Worker implements OnModuleDestroy {
  /** When the scheduler last did its round. */
  lastTick?: Date;
  /** What stopped its last round, if anything did. */
  fault?: string;
  private alarm?: ScheduledTask;
  private isTicking = false;
  private isWakePending = false;
  private readonly starting = new Mutex();

  constructor(
    private readonly maintenance: Maintenance,
    private readonly configs: ConfigService,
    private readonly scheduler: Scheduler,
    private readonly runQueue: RunQueue,
    private readonly outbox: Outbox,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async start(): Promise<void> {
    // In a zone with clock changes, node-cron would sleep through the repeated hour.
    const options = { timezone: 'UTC', logger: { info: quiet, warn: quiet, error: quiet, debug: quiet } };
    this.alarm = cron.schedule('* * * * * *', () => void this.tick(), options);
    await this.tick();
  }

  /** Starts whatever is due without waiting for the next tick. */
  wake(): void {
    if (!this.alarm || this.isWakePending) return;
    this.isWakePending = true;
    this.startDue({ reaps: false }).catch((error: unknown) =>
      this.log.error('Could not start due work', { error: messageOf(error) }),
    );
  }

  /** Works until nothing is due, without the alarm. With `only`, it leaves the schedule and its runs alone. */
  async settle({ only, signal }: { only?: string[]; signal?: AbortSignal } = {}): Promise<void> {
    if (!only) await this.scheduler.queueDue();
    for (let reaps = true; !signal?.aborted && (await this.startDue({ only, reaps })); reaps = false) await this.idle();
    signal?.throwIfAborted();
  }

  onModuleDestroy(): Promise<void> {
    return this.stop();
  }

  /** Lets work in progress finish, for a while. What is cut off goes back in its queue. */
  async stop(limit = DRAIN_LIMIT): Promise<void> {
    await this.alarm?.destroy();
    this.alarm = undefined;
    await this.starting.waitForUnlock();
    const timer = new AbortController();
    await Promise.race([this.idle(), setTimeout(limit, undefined, timer).catch(quiet)]);
    timer.abort();
    for (const { leases } of [this.runQueue, this.outbox]) leases.abortAll(new Error('Assay was stopped'));
    await Promise.race([this.idle(), setTimeout(3 * SECOND, undefined, { ref: false })]);
  }

  private async idle(): Promise<void> {
    await Promise.all([this.runQueue.leases.settled(), this.outbox.leases.settled(), this.maintenance.settled()]);
  }

  private async tick(): Promise<void> {
    if (this.isTicking) return;
    this.isTicking = true;
    try {
      await this.scheduler.queueDue();
      if (this.alarm) await this.startDue();
      this.lastTick = this.clock.now();
      this.fault = undefined;
      if (this.alarm) this.maintenance.startDue();
    } catch (error) {
      if (this.fault !== messageOf(error))
        this.log.error('The scheduler could not do its round', { error: messageOf(error) });
      this.fault = messageOf(error);
    } finally {
      this.isTicking = false;
    }
  }

  /** A lease takes many ticks to run out, so the rounds between two ticks need not look for one that has. */
  private startDue({ only, reaps = true }: { only?: string[]; reaps?: boolean } = {}): Promise<number> {
    return this.starting.runExclusive(async () => {
      this.isWakePending = false;
      if (reaps) await this.runQueue.leases.reap();
      const wake = (): void => this.wake();
      const enqueue = (task: string, cause: string): Promise<void> => this.runQueue.enqueueAll(task, cause);
      const snapshot = this.configs.current;
      const allowedCauses = (causes: Cause[], task: string): Cause[] =>
        publicCauses(causes, snapshot.config.tasks.get(task));
      const dispatch = {
        ...snapshot.config,
        enqueue,
        allowedCauses,
        mayNameTo: (action: ActionDefinition) => mayNameTo(action, snapshot),
        addressPolicy: addressPolicyOf(snapshot),
      };
      return (await this.runQueue.startDue(wake, only)) + (await this.outbox.startDue(dispatch, wake));
    });
  }
}

function addressPolicyOf({ config, files, mask }: ConfigSnapshot): AddressPolicy {
  return {
    mask,
    harmless: fieldsSaying(false, (files.document.fields ?? {}) as Section),
    groupFieldsOf: (task, rule) => config.tasks.get(task)?.checks.find(({ name }) => name === rule)?.options.groupBy,
  };
}
