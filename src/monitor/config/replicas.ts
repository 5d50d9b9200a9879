import { createHash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Config, Task } from '../../definitions/config.js';
import { specOf } from '../../definitions/measure.js';
import { type RegisteredTask, checkIdsOf } from '../../definitions/registered-task.js';
import { SettingRepository } from '../../store/setting.repository.js';
import { type Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { distinct } from '../../support/collections.js';
import { SECOND } from '../../support/time.js';
import { DaemonConfig } from './daemon-config.js';
import type { Held } from './register.js';

/** What one process runs. */
interface Holding extends Omit<Held, 'scheduledIds'> {
  host: string;
  isCommand: boolean;
  /** A hash of each task's definition, by its name. */
  tasks: Record<string, string>;
}

export interface Difference {
  host: string;
  tasks: string[];
}

const RENEW_EVERY = 15 * SECOND;

/** The processes on one server store tell each other what they run, so that none retires the work of another. */
@Injectable()
export class Replicas implements OnModuleDestroy {
  /** The live daemons whose tasks are not this one's. */
  differences: Difference[] = [];
  private readonly key = `replica ${randomUUID()}`;
  private own: Holding['tasks'] = {};
  private renewal?: NodeJS.Timeout;
  private holding?: Holding;

  constructor(
    private readonly store: Store,
    private readonly entries: SettingRepository,
    private readonly settings: DaemonConfig,
  ) {}

  async heldByOthers(db: Db): Promise<Held> {
    const others = await this.others(db);
    const daemons = others.filter(({ isCommand }) => !isCommand);
    return {
      taskIds: others.flatMap(({ taskIds }) => taskIds),
      checkIds: others.flatMap(({ checkIds }) => checkIds),
      sources: others.flatMap(({ sources }) => sources),
      scheduledIds: this.settings.isCommand ? daemons.flatMap(({ taskIds }) => taskIds) : [],
    };
  }

  /** Called in the transaction that registered the tasks. */
  async hold(db: Db, { sources }: Config, registered: RegisteredTask[]): Promise<void> {
    if (this.store.embedded) return;
    this.own = Object.fromEntries(registered.map(({ task }) => [task.name, hashOf(task)]));
    this.holding = {
      host: hostname(),
      isCommand: this.settings.isCommand,
      tasks: this.own,
      taskIds: registered.map(({ id }) => id),
      checkIds: registered.flatMap(checkIdsOf),
      sources: [...sources.keys()],
    };
    await this.renew(db);
    await this.compare(db);
    // A renewal that fails is made up for by the next.
    this.renewal ??= setInterval(() => void this.renew(this.store.db).catch(() => undefined), RENEW_EVERY).unref();
  }

  /** Forgets the processes that have gone. Returns whether any had another config, whose traces are then to be cleared. */
  async reap(): Promise<boolean> {
    if (this.store.embedded) return false;
    const gone = await this.entries.dropExpiredReplicas<Holding>(this.key);
    await this.compare(this.store.db);
    return gone.some(({ tasks }) => differingTasks(this.own, tasks).length);
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.renewal);
    if (!this.holding) return;
    // If the store is away, the holding runs out by itself.
    await this.entries.expireReplica(this.key).catch(() => undefined);
  }

  private renew(db: Db): Promise<void> {
    return new SettingRepository(db).renewReplica(this.key, this.holding as Holding);
  }

  private async compare(db: Db): Promise<void> {
    this.differences = (await this.others(db))
      .filter(({ isCommand }) => !isCommand)
      .map(({ host, tasks }) => ({ host, tasks: differingTasks(this.own, tasks) }))
      .filter(({ tasks }) => tasks.length);
  }

  private async others(db: Db): Promise<Holding[]> {
    return this.store.embedded ? [] : new SettingRepository(db).liveReplicas(this.key);
  }
}

function hashOf(task: Task): string {
  const { source, table, schedule } = task.options;
  const parts = [source, table, schedule, task.timezone, task.checks.map((check) => [check.name, specOf(check, task)])];
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64').slice(0, 12);
}

const differingTasks = (own: Holding['tasks'], other: Holding['tasks']): string[] =>
  distinct([...Object.keys(own), ...Object.keys(other)])
    .filter((name) => own[name] !== other[name])
    .sort();
