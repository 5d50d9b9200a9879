import { Injectable } from '@nestjs/common';
import { type RegisteredTask, registeredCheck } from '../../definitions/registered-task.js';
import { evaluate } from '../../engine/evaluate.js';
import type { EvaluateOptions } from '../../engine/pass.js';
import type { Evaluation } from '../../engine/result.js';
import { retryDelay, retryReasonOf } from '../../engine/retry-delay.js';
import { sensitiveColumnsOf, type RowSink } from '../../engine/row-sink.js';
import { dataRowSink, mayReadOwnOutput, writesDataRows, type Writing } from '../../outputs/data-rows.js';
import { withSources } from '../../sources/open-sources.js';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { messageOf, UserError } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { Clock } from '../../support/time.js';
import { storedBaselines } from '../baselines/stored-baselines.js';
import type { ConfigSnapshot } from '../config/snapshot.js';
import { LedgerChanges } from '../violations/ledger-changes.js';
import { type Coverage, coverageOf } from './coverage.js';
import type { Run } from './entities.js';
import { RunRepository } from './run.repository.js';
import { StoredHistory } from './stored-history.js';

const MOST_INTERRUPTIONS = 10;

type Execution =
  | { evaluations: Evaluation[]; coverage: Coverage; publishLedger(db: Db): Promise<void> }
  | { delay: number; note: string };

/** Tells, from the table's sensitive columns, whether the run must start again. */
export type IsOutdated = (sensitiveColumns?: string[]) => Promise<boolean>;

/** Evaluates one run with the store as its history. Recording it is the queue's job. */
@Injectable()
export class Executor {
  constructor(
    private readonly store: Store,
    private readonly runs: RunRepository,
    private readonly ledgers: LedgerChanges,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async execute(
    run: Run,
    registered: RegisteredTask,
    { config, mask }: ConfigSnapshot,
    now: Date,
    signal: AbortSignal,
    isOutdated: IsOutdated,
  ): Promise<Execution> {
    // A run that keeps taking the daemon down with it must end as an error, and not be tried for ever.
    const isHopeless = run.attempts - run.retries > MOST_INTERRUPTIONS;
    const fault = new UserError(
      `The run was cut off ${MOST_INTERRUPTIONS} times. See the daemon's log, and whether it has enough memory and disk.`,
    );
    const task = isHopeless ? { ...registered.task, fault } : registered.task;
    await this.ledgers.catchUp(run.taskId);
    const history = new StoredHistory(this.store.db, registered, now);
    const coverage = await coverageOf(this.store.db, run, registered, now);
    const writesRows = !run.range && writesDataRows(task);
    const options: Omit<EvaluateOptions, 'sources'> = {
      now,
      slot: run.slot,
      mask,
      history,
      baselinesOf: storedBaselines(this.store, task, history, mask, run.range ? undefined : run.id),
      windows: coverage.windows,
      onCounted: coverage.onCounted,
      samples: true,
      causes: true,
      onCauseFault: (error) =>
        this.log.warn('Gave up looking for a cause', { task: task.name, error: messageOf(error) }),
      wholeRows: writesRows,
      oneWindowAtATime: writesRows,
      rowSink: writesRows ? this.rowSink(run, registered, now, { ...config, signal }, isOutdated) : undefined,
    };
    const limits = { signal, timeout: task.options.timeout, snapshot: !mayReadOwnOutput(task) };
    const evaluations = await withSources(config.sources, limits, (sources) => evaluate(task, { ...options, sources }));
    const retryReason = retryReasonOf(evaluations);
    const delay = run.range && retryReason !== 'change' ? undefined : this.delayFor(retryReason, run, registered);
    if (delay !== undefined)
      return { delay, note: retryReason === 'connection' ? 'Trying the connection again' : 'Waiting for the file' };
    const changes = evaluations.flatMap(({ violations = [] }) => violations);
    const ledgers = changes.map((one) => ({ ...one, checkId: registeredCheck(registered, one.rule).id }));
    const publishLedger = await this.ledgers.stage(run, ledgers, now);
    return { evaluations, coverage, publishLedger };
  }

  /** Someone who has asked for a run wants to hear of a lost connection at once. */
  private delayFor(retryReason: Evaluation['retryReason'], run: Run, { task }: RegisteredTask): number | undefined {
    if (retryReason === 'connection' && run.trigger === 'manual') return undefined;
    return retryDelay(retryReason, task.options, run.retries, this.clock.now().getTime() - run.slot.getTime());
  }

  private rowSink(
    run: Run,
    registered: RegisteredTask,
    time: Date,
    context: Writing['context'],
    isOutdated: IsOutdated,
  ): RowSink {
    const sink = dataRowSink({
      run: run.id,
      time,
      versionOf: (rule) => registered.checks.get(rule)?.version,
      context,
      steps: {
        has: (step) => run.written.includes(step),
        add: async (step) => {
          await this.runs.update(run.id, { written: [...run.written, step] });
          run.written.push(step);
        },
      },
    });
    return async (judged) => {
      const willWait = this.delayFor(judged.retryReason, run, registered) !== undefined;
      return willWait || (await isOutdated(sensitiveColumnsOf(judged.rows))) ? [] : sink(judged);
    };
  }
}
