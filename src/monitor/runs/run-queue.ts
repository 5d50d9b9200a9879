import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { windowsIn } from '../../definitions/windows.js';
import { namesOf } from '../../fields/columns.js';
import { Leases } from '../../store/leases.js';
import { Store } from '../../store/store.js';
import { codeOf, messageOf } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { statusOf } from '../../support/status.js';
import { Clock } from '../../support/time.js';
import { tidyBaselines } from '../baselines/tidy.js';
import { ConfigService } from '../config/config.service.js';
import { addedTo, declarationsOf } from '../config/scrub/declarations.js';
import { scrubDerived } from '../config/scrub/scrub.js';
import { requireTask, type ConfigSnapshot } from '../config/snapshot.js';
import { LedgerChanges } from '../violations/ledger-changes.js';
import type { Run, Trigger } from './entities.js';
import { Executor, type IsOutdated } from './executor.js';
import { fillBefore } from './first-fill.js';
import { type AskedFor } from './lookback.js';
import { record } from './record.js';
import { RunRepository, NEXT_RUN } from './run.repository.js';

const RUNS_AT_ONCE = 8;
// So that a slow source cannot take every place.
const RUNS_PER_SOURCE = 2;
const UNIQUE_VIOLATION = '23505';

interface QueuedRun {
  id: string;
  task: string;
}

/** The queue of runs: whatever wants a task run adds a row, and any replica may take it. */
@Injectable()
export class RunQueue {
  readonly leases: Leases<Run>;
  /** Runs that are only being recorded. While there is room to spare, they leave their place at the source to the next. */
  private readonly pastSource = new WeakSet<Run>();

  constructor(
    private readonly store: Store,
    private readonly configs: ConfigService,
    private readonly executor: Executor,
    private readonly ledgers: LedgerChanges,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.leases = new Leases(store, 'runs');
  }

  async enqueue(task: string, trigger: Trigger, asked: AskedFor = {}): Promise<string> {
    const [{ id }] = (await this.enqueueTogether([task], trigger, asked)) as [QueuedRun];
    return id;
  }

  /** In one step, so that those upstream go first and their alerts can wait for the rest. */
  async enqueueTogether(
    tasks: string[],
    trigger: Trigger,
    { cause, range, askedWindow }: AskedFor & { cause?: string } = {},
  ): Promise<QueuedRun[]> {
    const now = this.clock.now();
    const runs = tasks.map((task) => {
      const registered = requireTask(this.configs.current, task);
      // A range that cannot be run is refused here, where someone is listening.
      if (range) windowsIn(registered.task, range);
      const id = randomUUID();
      const asked = {
        trigger: range ? 'backfill' : trigger,
        range,
        askedWindow,
        cause: cause ? `${cause} ${task}` : id,
      };
      return { task, id, taskId: registered.id, ...asked, state: 'queued' as const, slot: now, dueAt: now };
    });
    await this.store.transaction((db) => new RunRepository(db).queue(runs.map(({ task, ...run }) => run)));
    return runs;
  }

  /** Queues every task that an entry under `tasks` has given. */
  async enqueueAll(definition: string, cause: string): Promise<void> {
    const names = namesOf(
      [...this.configs.current.config.tasks.values()].filter((task) => task.definition === definition),
    );
    await this.enqueueTogether(names.length ? names : [definition], 'task', { cause });
  }

  /** Starts as many due runs as there is room for, and returns how many. `only` limits it to those runs, and any that actions have queued. */
  async startDue(onRoom: () => void, only?: string[]): Promise<number> {
    let started = 0;
    for (let run; this.leases.rows.length < RUNS_AT_ONCE && (run = await this.claim(only)); started++) {
      const claimed = run;
      void this.leases
        .hold(claimed, (signal) =>
          this.execute(claimed, signal, onRoom).catch((error: unknown) => this.giveBack(claimed, error)),
        )
        .then(onRoom);
    }
    return started;
  }

  private async claim(only?: string[]): Promise<Run | undefined> {
    const { tasksById, config } = this.configs.current;
    const { rows } = this.leases;
    // Behind a slow store, one source's runs would otherwise come to take every place.
    const counted = rows.length < RUNS_AT_ONCE / 2 ? rows.filter((run) => !this.pastSource.has(run)) : rows;
    const inUse = counted.flatMap(({ taskId }) => tasksById.get(taskId)?.task.options.source ?? []);
    const busy = inUse.filter((source) => inUse.filter((other) => other === source).length >= RUNS_PER_SOURCE);
    // To find that nothing may start, the store would read the whole queue.
    if (busy.length && [...config.sources.keys()].every((source) => busy.includes(source))) return undefined;
    try {
      return (await this.leases.claim(NEXT_RUN, [this.clock.now(), busy, only ?? null, [...tasksById.keys()]]))[0];
    } catch (error) {
      // Another replica has just started a run of the same task.
      if (codeOf(error) === UNIQUE_VIOLATION) return undefined;
      throw error;
    }
  }

  private async execute(run: Run, signal: AbortSignal, onRoom: () => void): Promise<void> {
    await this.configs.catchUpOnEdits();
    const snapshot = this.configs.current;
    const registered = snapshot.tasksById.get(run.taskId);
    if (!registered) return this.finishAs(run, 'skipped', { note: 'The task is no longer in the config' });
    const fill = await fillBefore(this.store.db, run, registered);
    if (fill) {
      await new RunRepository(this.store.db).queue([fill]);
      return this.finishAs(run, 'queued', { note: 'Filling in its history first', attempts: run.retries });
    }
    const { config, baseUrl } = snapshot;
    const { task } = registered;
    const startedAt = this.clock.now();
    let mustRestart = false;
    const isOutdated: IsOutdated = async (masked) =>
      (mustRestart ||= await this.hasMoreToMask(snapshot, registered, masked));
    const execution = await this.executor.execute(run, registered, snapshot, startedAt, signal, isOutdated);
    this.pastSource.add(run);
    onRoom();
    if ('delay' in execution) {
      const retries = run.retries + 1;
      return this.finishAs(run, 'queued', {
        note: execution.note,
        retries,
        attempts: retries,
        dueAt: new Date(this.clock.now().getTime() + execution.delay),
      });
    }
    if (await isOutdated(execution.evaluations.findLast((one) => one.sensitiveColumns)?.sensitiveColumns))
      return this.finishAs(run, 'queued', { note: 'A field has become sensitive', attempts: run.retries });
    await this.store.transaction(async (db) => {
      await this.leases.release(db, run, 'done');
      await record(db, { run, registered, config, baseUrl, startedAt, ...execution, now: this.clock.now() });
      await execution.publishLedger(db);
    });
    this.configs.noteRun(task, !!execution.evaluations.at(-1)?.columns);
    const results = execution.evaluations.flatMap((evaluation) => evaluation.results);
    const error = results.find(({ status }) => status === 'error')?.message;
    this.log[error ? 'warn' : 'info']('Ran', {
      task: task.name,
      status: statusOf(results),
      run: run.id,
      error,
    });
    const ledgers = execution.evaluations.flatMap(({ violations = [] }) => violations);
    if (ledgers.some(({ written, fixed }) => written.length + fixed.length)) await this.ledgers.catchUp(run.taskId);
    if (task.checks.some(({ kind }) => kind.keepsRows)) await tidyBaselines(this.store, { taskId: run.taskId });
  }

  /** Whether the run or the history that it went by holds values in clear that have since become sensitive. */
  private async hasMoreToMask(
    snapshot: ConfigSnapshot,
    registered: RegisteredTask,
    masked?: string[],
  ): Promise<boolean> {
    await this.configs.catchUpOnEdits();
    const [before, now] = [snapshot.config, this.configs.current.config];
    if (before !== now && addedTo(declarationsOf(before), declarationsOf(now)).length) return true;
    return !!masked && scrubDerived(this.store, snapshot, registered, masked);
  }

  private finishAs(run: Run, state: Run['state'], values: Partial<Run>): Promise<void> {
    return this.store.transaction(async (db) => {
      await this.leases.release(db, run, state);
      await new RunRepository(db).update(run.id, values);
    });
  }

  /** A run that could not be recorded goes back in the queue, at once if it can and otherwise when its lease ends. */
  private async giveBack(run: Run, error: unknown): Promise<void> {
    this.log.error('A run was not recorded, and will be tried again', { run: run.id, error: messageOf(error) });
    const dueAt = new Date(this.clock.now().getTime() + Math.min(run.attempts - run.retries - 1, 60) * 1000);
    await this.finishAs(run, 'queued', { note: `Interrupted: ${messageOf(error)}`, dueAt }).catch(() => undefined);
  }
}
