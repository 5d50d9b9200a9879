import { DateTime } from 'luxon';
import { type Check, type Task } from '../definitions/config.js';
import { hasNoWindows, type Window } from '../definitions/windows.js';
import { namesOf } from '../fields/columns.js';
import { judgedByNames } from '../fields/lost-header.js';
import { DataChanged, NoAnswer, NotArrived } from '../sources/faults.js';
import { distinct, inTurn } from '../support/collections.js';
import { attempt, unwrap, type Attempt } from '../support/errors.js';
import type { Mask } from '../support/mask.js';
import { BUILT_IN_CHECKS, HAS_ROWS, statusOf, WELL_FORMED } from '../support/status.js';
import type { Evidence } from './evidence/evidence.js';
import { gatherEvidence } from './evidence/gather-evidence.js';
import { HistoryCache, type CheckHistory } from './history.js';
import { judgeAbsent, regularGroups } from './judge/absent-groups.js';
import { BUILT_INS, builtInResults, errorResult, identityOf, withUnchecked, type Identity } from './judge/built-in.js';
import { CellReader } from './judge/cells.js';
import { judgeCheck } from './judge/judge-check.js';
import { measureTask, type MeasuredCheck, type MeasuredTask } from './measure/measure-task.js';
import { planTask, type PlannedTask } from './plan/plan-task.js';
import { prepareTask, type PrepareOptions } from './prepare/prepare-task.js';
import type { Evaluation, Result } from './result.js';
import type { JudgedCheck, RowSink } from './row-sink.js';

export interface EvaluateOptions extends Omit<PrepareOptions, 'isDated'> {
  history: CheckHistory;
  mask: Mask;
  /** Whether to read failing rows, for samples and the ledger. */
  samples?: boolean;
  rowSink?: RowSink;
  /** For a sink that names what it writes by date. */
  oneWindowAtATime?: boolean;
  onProgress?(step: string): void;
}

const valuesAmong = <T>(outcomes: Iterable<Attempt<T>>): T[] =>
  [...outcomes].flatMap((one) => (one.ok ? [one.value] : []));

/** What there is to judge by. */
interface Findings extends MeasuredTask {
  reader: CellReader;
  evidence: Map<Check, Attempt<Evidence>>;
}

/** One pass over the data, for one window or several. */
export class Pass {
  private readonly errors: unknown[] = [];
  private readonly windows: (Window | undefined)[];
  private readonly judged: JudgedCheck[];

  constructor(
    private readonly task: Task,
    private readonly options: EvaluateOptions & PrepareOptions,
    private readonly historyCache: HistoryCache,
  ) {
    this.windows = options.windows ?? [undefined];
    this.judged = task.checks.map((check) => ({ check, results: [] }));
  }

  async run(): Promise<Evaluation[]> {
    const { task, options } = this;
    options.onProgress?.('reading');
    const prepared = await attempt(async () => {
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
    const results = await inTurn(this.windows, (_, position) => this.judgeWindow(findings, position));
    results.at(-1)?.push(...(await this.writeRows(findings, results.flat())));
    return results.map((ofWindow, position) =>
      this.evaluation(this.windows[position], ofWindow, this.factsOf(findings, ofWindow, position)),
    );
  }

  private async withEvidence(measured: MeasuredTask): Promise<Findings> {
    const { samples, history, mask } = this.options;
    const { source, table } = measured.rows;
    const reader = new CellReader(source.settings.timezone, mask);
    const listed = valuesAmong(measured.checks.values()).filter(
      ({ check }) => samples || history.hasExceptions?.(check),
    );
    const evidence = await gatherEvidence(listed, {
      diffOf: (check, failing) => this.historyCache.diffOf(check, failing, this.task.options.ledgerLimit),
      reader,
      hasUnreadRows: !!table.table.malformed?.count,
    });
    return { ...measured, reader, evidence };
  }

  private async judgeWindow(findings: Findings, position: number): Promise<Result[]> {
    const results: Result[] = [];
    for (const judged of this.judged) {
      try {
        const measured = unwrap(findings.checks.get(judged.check) as Attempt<MeasuredCheck>);
        const own = await this.resultsOf(measured, findings, position);
        for (const list of [results, judged.results]) list.push(...own);
        judged.failing = measured.plan.failing;
      } catch (error) {
        results.push(this.failed(identityOf(judged.check), error));
      }
    }
    return [...results, ...this.builtIns(findings, position)];
  }

  private async resultsOf(measured: MeasuredCheck, findings: Findings, position: number): Promise<Result[]> {
    const { task, historyCache, windows } = this;
    const { check, groups, partitions } = measured;
    // Counted from the end, since a rule on the whole table runs with the last window alone.
    const own = partitions.at(position - windows.length);
    if (!own) return [];
    const { partition, found } = own;
    const { reader, sizes } = findings;
    const gathered = findings.evidence.get(check);
    const evidence = gathered && unwrap(gathered);
    const at = this.timeOf(windows[position]);
    const historyOf = await historyCache.of(check, at.toJSDate());
    const { mask } = this.options;
    const judging = { at, partition, historyOf, evidence, reader, mask, isLast: this.isLast(position) };

    const present = judgeCheck(measured, found, judging);
    const past = groups.length ? await historyCache.attendance(check, at.toJSDate()) : [];
    // A table or window with no rows at all is one finding, and not one for each group.
    const hasRows = !sizes.ok || sizes.value[position] || found.length;
    const regular = hasRows ? regularGroups(past, at.toJSDate(), task) : [];
    const absent = await judgeAbsent(measured, regular, present, judging);
    const results = absent.length && !found.length ? absent : [...present, ...absent];
    historyCache.add(check, at.toJSDate(), results);
    return results;
  }

  private builtIns({ rows, sizes, unplaced }: Findings, position: number): Result[] {
    const { table } = rows.table;
    const results: Result[] = [];
    // Rows that could not be read belong to no window, so they are reported once.
    const isLast = this.isLast(position);
    const account = isLast ? withUnchecked(table, unplaced.ok ? unplaced.value : undefined) : {};
    if (sizes.ok)
      results.push(...builtInResults(this.task, account, sizes.value[position] as number, this.windows[position]));
    else if (!this.errors.length) results.push(this.failed(BUILT_INS[HAS_ROWS], sizes.error));
    if (isLast && !unplaced.ok && !results.some(({ rule }) => rule === WELL_FORMED))
      results.push(this.failed(BUILT_INS[WELL_FORMED], unplaced.error));
    return results;
  }

  private async writeRows({ task, rows, reader }: Findings, results: Result[]): Promise<Result[]> {
    const { judged: checks, retryReason } = this;
    return this.options.rowSink?.({ task, rows, checks, results, reader, retryReason }) ?? [];
  }

  /** What an evaluation says beside its results. */
  private factsOf(findings: Findings, results: Result[], position: number): Partial<Evaluation> {
    const { task, rows, sizes, evidence, reached } = findings;
    const { table } = rows.table;
    const isLast = this.isLast(position);
    const looked = !sizes.ok ? [] : isLast ? BUILT_IN_CHECKS : [HAS_ROWS];
    return {
      files: table.files,
      columns: namesOf(judgedByNames(table, task.naming.expected ?? []).filter((one) => !one.isNamedByCell)),
      cleared: looked.filter((name) => !results.some(({ rule }) => rule === name)),
      violations: isLast ? valuesAmong(evidence.values()).flatMap(({ changes }) => changes ?? []) : [],
      sensitiveColumns: namesOf(table.columns).filter((name) =>
        rows.table.isSensitive(name, rows.table.naming.provenColumns),
      ),
      reached: distinct([task.options.source, ...reached]),
    };
  }

  private isLast(position: number): boolean {
    return position === this.windows.length - 1;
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
      at: this.timeOf(window).toJSDate(),
      results,
      cleared: [],
      reached: reached.filter((source) => !results.some(({ unreachable }) => unreachable === source)),
      retryReason: this.retryReason,
      ...rest,
    };
  }

  private timeOf(window?: Window): DateTime {
    return window?.start ?? DateTime.fromJSDate(this.options.now, { zone: this.task.timezone });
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
