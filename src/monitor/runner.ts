import { randomBytes, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { evaluate } from '../engine/evaluate.js';
import { retryDelay } from '../engine/patience.js';
import { withSources } from '../sources/open-sources.js';
import { Leases } from '../store/leases.js';
import { insertAll } from '../store/sql.js';
import { Store } from '../store/store.js';
import { groupBy } from '../support/collections.js';
import { codeOf, messageOf, UserError } from '../support/errors.js';
import { Log } from '../support/log.js';
import { maskWith, type Mask } from '../support/mask.js';
import { Clock } from '../support/time.js';
import { Run, type Trigger } from './entities.js';
import { LiveConfig } from './live-config.js';
import { record } from './record.js';
import type { RegisteredTask } from './register.js';
import { StoredMemory } from './stored-memory.js';

const RUNS_AT_ONCE = 8;
// So that a slow source cannot take every place.
const RUNS_PER_SOURCE = 2;
const UNIQUE_VIOLATION = '23505';

const NEXT_RUN = `join tasks t on t.id = q.task_id
  where q.state = 'queued' and q.due_at <= $2 and t.source <> all($3) and ($4::uuid[] is null or q.id = any($4) or q.trigger = 'task')
    and not exists (select from runs other where other.task_id = q.task_id and other.state = 'running')
  order by q.seq limit 1`;

/** The queue of runs: whatever wants a task run adds a row, and any replica may take it. */
@Injectable()
export class Runner {
  readonly leases: Leases<Run>;
  /** What each run in this process is doing. */
  readonly progress = new Map<string, string>();
  private maskReady?: Promise<Mask>;

  constructor(
    private readonly store: Store,
    private readonly live: LiveConfig,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.leases = new Leases(store, 'runs');
  }

  async enqueue(task: string, trigger: Trigger, cause?: string): Promise<string> {
    const taskId = this.live.tasks.get(task)?.id;
    if (!taskId) throw new UserError(`There is no enabled task "${task}".`);
    const [id, now] = [randomUUID(), this.clock.now()];
    const run = { id, taskId, trigger, cause: cause ?? id, state: 'queued', slot: now, dueAt: now };
    await insertAll(this.store.db, 'runs', [run], 'on conflict (cause) do nothing');
    return id;
  }

  /** Starts as many due runs as there is room for, and returns how many. `only` limits it to those runs, and any that actions have queued. */
  async startDue(onDone: () => void, only?: string[]): Promise<number> {
    await this.leases.reap();
    let started = 0;
    for (let run; this.leases.rows.length < RUNS_AT_ONCE && (run = await this.claim(only)); started++) {
      const claimed = run;
      void this.leases
        .hold(claimed, (signal) =>
          this.execute(claimed, signal).catch((error: unknown) => this.giveBack(claimed, error)),
        )
        .then(onDone);
    }
    return started;
  }

  /** The key is kept in the store, so that a value has the same mask in every run. */
  mask(): Promise<Mask> {
    this.maskReady ??= this.store
      .setting('maskKey', randomBytes(32).toString('hex'))
      .then((key) => maskWith(Buffer.from(key, 'hex')));
    return this.maskReady.catch((error: unknown) => {
      this.maskReady = undefined;
      throw error;
    });
  }

  private async claim(only?: string[]): Promise<Run | undefined> {
    const bySource = groupBy(this.leases.rows, ({ taskId }) => this.live.byId(taskId)?.task.options.source ?? '');
    const busy = [...bySource].filter(([, runs]) => runs.length >= RUNS_PER_SOURCE).map(([source]) => source);
    try {
      return (await this.leases.claim(NEXT_RUN, [this.clock.now(), busy, only ?? null]))[0];
    } catch (error) {
      // Another replica has just started a run of the same task.
      if (codeOf(error) === UNIQUE_VIOLATION) return undefined;
      throw error;
    }
  }

  private async execute(run: Run, signal: AbortSignal): Promise<void> {
    const registered = this.live.byId(run.taskId);
    if (!registered) return this.finishAs(run, 'skipped', { note: 'The task is no longer in the config' });
    const { config, baseUrl } = this.live;
    const { task } = registered;
    const startedAt = this.clock.now();
    const evaluation = await this.evaluate(run, registered, startedAt, signal).finally(() =>
      this.progress.delete(run.id),
    );

    const isPatient = run.trigger !== 'manual' || evaluation.setback === 'file';
    const delay = isPatient
      ? retryDelay(evaluation, task.options, run.retries, this.clock.now().getTime() - run.slot.getTime())
      : undefined;
    if (delay !== undefined) {
      const note = evaluation.setback === 'file' ? 'Waiting for the file' : 'Trying the connection again';
      return this.finishAs(run, 'queued', {
        note,
        retries: run.retries + 1,
        attempts: run.retries + 1,
        dueAt: new Date(this.clock.now().getTime() + delay),
      });
    }
    await this.store.transaction(async (db) => {
      await this.leases.release(db, run, 'done');
      await record(db, {
        run,
        registered,
        config,
        baseUrl,
        startedAt,
        evaluations: [evaluation],
        now: this.clock.now(),
      });
    });
    const error = evaluation.results.find(({ status }) => status === 'error')?.message;
    this.log[error ? 'warn' : 'info']('Ran', { task: task.name, status: evaluation.status, run: run.id, error });
  }

  private async evaluate(
    run: Run,
    registered: RegisteredTask,
    now: Date,
    signal: AbortSignal,
  ): ReturnType<typeof evaluate> {
    const { task } = registered;
    const setting = {
      now,
      slot: run.slot,
      mask: await this.mask(),
      memory: new StoredMemory(this.store, registered),
      samples: true,
      onProgress: (step: string) => void this.progress.set(run.id, step),
    };
    return withSources(this.live.config.sources, { signal, timeout: task.options.timeout }, (sources) =>
      evaluate(task, { ...setting, sources }),
    );
  }

  private finishAs(run: Run, state: Run['state'], values: Partial<Run>): Promise<void> {
    return this.store.transaction(async (db) => {
      await this.leases.release(db, run, state);
      await db.update(Run, run.id, values);
    });
  }

  /** A run that could not be recorded goes back in the queue, at once if it can and otherwise when its lease ends. */
  private async giveBack(run: Run, error: unknown): Promise<void> {
    this.log.error('A run was not recorded, and will be tried again', { run: run.id, error: messageOf(error) });
    const dueAt = new Date(this.clock.now().getTime() + Math.min(run.attempts - run.retries - 1, 60) * 1000);
    await this.finishAs(run, 'queued', { note: `Interrupted: ${messageOf(error)}`, dueAt }).catch(() => undefined);
  }
}
