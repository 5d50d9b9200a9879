import { type Check, type Task } from '../definitions/config.js';
import { hasNoWindows, type DueWindow, type Window } from '../definitions/windows.js';
import { hasHiddenName, namesOf } from '../fields/columns.js';
import { judgedByNames } from '../fields/lost-header.js';
import { DataChanged, NoAnswer, NotArrived } from '../sources/faults.js';
import { typeOf } from '../sql/column.js';
import { distinct, inTurn } from '../support/collections.js';
import { attempt, type Attempt } from '../support/errors.js';
import type { Mask } from '../support/mask.js';
import { HAS_ROWS, statusOf } from '../support/status.js';
import type { CauseFinder } from './causes/cause-finder.js';
import { suspectsIn } from './causes/suspects.js';
import { gatherEvidence } from './evidence/gather-evidence.js';
import { HistoryCache, type CheckHistory } from './history.js';
import { BUILT_INS, errorResult, identityOf, type Identity } from './judge/built-in.js';
import { CellReader } from './judge/cells.js';
import { WindowJudge, type Findings } from './judge/window-judge.js';
import type { OnCounted } from './measure/changed-windows.js';
import { measureTask, type MeasuredTask } from './measure/measure-task.js';
import { planTask, type PlannedTask } from './plan/plan-task.js';
import { wholeRulesOf } from './plan/whole-rules.js';
import { prepareTask, type PrepareOptions } from './prepare/prepare-task.js';
import type { Evaluation, Result } from './result.js';
import { sensitiveColumnsOf, type JudgedCheck, type RowSink } from './row-sink.js';

export interface EvaluateOptions extends Omit<PrepareOptions, 'isDated' | 'whole' | 'increment'> {
  history: CheckHistory;
  mask: Mask;
  /** Whether to read failing rows, for samples and the ledger. */
  samples?: boolean;
  /** Whether to look for the causes of faults that are new or worse. */
  causes?: boolean;
  /** Hears why a search was given up. The results go without it. */
  onCauseFault?(error: Error): void;
  rowSink?: RowSink;
  /** For a sink that names what it writes by date. */
  oneWindowAtATime?: boolean;
  onCounted?: OnCounted;
  onProgress?(step: string): void;
}

export interface PassOptions extends EvaluateOptions, Omit<PrepareOptions, 'history' | 'mask'> {
  /** Whether the run has another pass to come, for a later window. */
  isEarlier?: boolean;
  /** The keys of earlier runs that still fail, for the checks that have looked. */
  stillFailing?: Map<Check, Set<string>>;
  /** Why the rows to check could not be found. */
  fault?: Error;
}

const valuesAmong = <T>(outcomes: Iterable<Attempt<T>>): T[] =>
  [...outcomes].flatMap((one) => (one.ok ? [one.value] : []));

/** One pass over the data, for one window or several. */
export class Pass {
  private readonly errors: unknown[] = [];
  private readonly windows: (DueWindow | undefined)[];
  private readonly wholeRules: Set<string>;

  constructor(
    private readonly task: Task,
    private readonly options: PassOptions,
    private readonly historyCache: HistoryCache,
    private readonly causeFinder: CauseFinder,
  ) {
    this.windows = options.windows ?? [undefined];
    this.wholeRules = wholeRulesOf(task, options.isDated);
  }

  async run(): Promise<Evaluation[]> {
    const { task, options } = this;
    options.onProgress?.('reading');
    const prepared = await attempt(async () => {
      if (options.fault) throw options.fault;
      if (options.windows && !task.options.window && !options.isDated) throw hasNoWindows(task);
      return prepareTask(task, options);
    });
    const evaluations = prepared.ok ? await this.carryOut(planTask(prepared.value)) : [this.unopened(prepared.error)];
    options.sources.throwIfAborted();
    return evaluations;
  }

  private unopened(error: Error): Evaluation {
    const { checks, options } = this.task;
    const identities = checks.length ? checks.map(identityOf) : [BUILT_INS[HAS_ROWS]];
    const results = identities.map((identity) => this.failed(identity, error));
    return this.evaluation(this.windows.at(-1), results, { reached: [options.source] });
  }

  private async carryOut(planned: PlannedTask): Promise<Evaluation[]> {
    this.options.onProgress?.('measuring');
    const measured = await measureTask(planned, this.windows.length);
    this.options.onProgress?.('judging');
    const findings = await this.withEvidence(measured);
    const judge = new WindowJudge(findings, this.options, this.historyCache, (identity, error) =>
      this.failed(identity, error),
    );
    const results = await inTurn(this.windows, (_, position) => judge.window(position));
    if (!(await judge.isRepeat(results.flat())))
      results.at(-1)?.push(...(await this.writeRows(findings, judge.checks, results.flat())));
    const evaluations = results.map((ofWindow, position) => {
      const cleared = judge.builtInsOf(position).filter((name) => !ofWindow.some(({ rule }) => rule === name));
      return this.evaluation(this.windows[position], ofWindow, { ...this.factsOf(findings, position), cleared });
    });
    if (this.options.causes && !this.retryReason)
      await this.causeFinder.add(() => suspectsIn(findings, evaluations, this.options));
    return evaluations;
  }

  private async withEvidence(measured: MeasuredTask): Promise<Findings> {
    const { samples, history, mask, stillFailing, windows } = this.options;
    const { source, table } = measured.rows;
    const reader = new CellReader(source.settings.timezone, mask);
    const listed = valuesAmong(measured.checks.values()).filter(
      ({ check }) => samples || history.hasExceptions?.(check),
    );
    const evidence = await gatherEvidence(listed, {
      diffOf: (check, failing) => this.historyCache.diffOf(check, failing, this.task.options.ledgerLimit, !!windows),
      stillFailing,
      reader,
      hasUnreadRows: !!table.table.malformed?.count,
    });
    return { ...measured, reader, evidence };
  }

  private async writeRows(
    { task, rows, reader }: Findings,
    checks: JudgedCheck[],
    results: Result[],
  ): Promise<Result[]> {
    const { retryReason } = this;
    return this.options.rowSink?.({ task, rows, checks, results, reader, retryReason }) ?? [];
  }

  /** What an evaluation says beside its results. */
  private factsOf(findings: Findings, position: number): Partial<Evaluation> {
    const { task, rows, sizes, evidence, reached } = findings;
    const { table } = rows.table;
    const isLast = position === this.windows.length - 1;
    const columns = judgedByNames(table, task.naming.expected ?? []);
    return {
      rows: sizes.ok ? sizes.value[position] : undefined,
      files: table.files,
      columns: namesOf(columns.filter((one) => !one.isNamedByCell)),
      columnTypes: Object.fromEntries(
        columns.filter((one) => !hasHiddenName(one)).map((one) => [one.name, typeOf(one)]),
      ),
      violations: isLast ? valuesAmong(evidence.values()).flatMap(({ changes }) => changes ?? []) : [],
      sensitiveColumns: sensitiveColumnsOf(rows),
      reached: distinct([task.options.source, ...reached]),
    };
  }

  private evaluation(
    window: Window | undefined,
    results: Result[],
    { reached = [], ...rest }: Partial<Evaluation>,
  ): Evaluation {
    return {
      task: this.task.name,
      status: statusOf(results),
      window: window?.label ?? null,
      at: window?.start.toJSDate() ?? this.options.now,
      increment: this.options.increment,
      results: results.map((result) => (this.wholeRules.has(result.rule) ? { ...result, isWhole: true } : result)),
      cleared: [],
      reached: reached.filter((source) => !results.some(({ unreachable }) => unreachable === source)),
      retryReason: this.retryReason,
      ...rest,
    };
  }

  private failed(identity: Identity, error: unknown): Result {
    this.errors.push(error);
    return errorResult(identity, error);
  }

  private get retryReason(): Evaluation['retryReason'] {
    if (this.errors.some((error) => error instanceof DataChanged)) return 'change';
    if (this.errors.some((error) => error instanceof NotArrived)) return 'file';
    return this.errors.some((error) => error instanceof NoAnswer && error.isTransient) ? 'connection' : undefined;
  }
}
