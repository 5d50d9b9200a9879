import { DateTime } from 'luxon';
import { type Check, type Task } from '../definitions/config.js';
import { hasNoWindows, type DueWindow, type Window } from '../definitions/windows.js';
import { namesOf } from '../fields/columns.js';
import { judgedByNames } from '../fields/lost-header.js';
import { DataChanged, NoAnswer, NotArrived } from '../sources/faults.js';
import { distinct, inTurn } from '../support/collections.js';
import { attempt, unwrap, type Attempt } from '../support/errors.js';
import type { Mask } from '../support/mask.js';
import { BUILT_IN_CHECKS, HAS_ROWS, isFault, statusOf, WELL_FORMED } from '../support/status.js';
import type { Evidence } from './evidence/evidence.js';
import { gatherEvidence } from './evidence/gather-evidence.js';
import { HistoryCache, type CheckHistory } from './history.js';
import { judgeAbsent, regularGroups } from './judge/absent-groups.js';
import {
  BUILT_INS,
  builtInResults,
  errorResult,
  identityOf,
  NO_NEW_ROWS,
  withUnchecked,
  type Identity,
} from './judge/built-in.js';
import { CellReader } from './judge/cells.js';
import { heldAgainst } from './judge/earlier.js';
import { judgeCheck, withoutNewRows } from './judge/judge-check.js';
import { measureTask, type MeasuredCheck, type MeasuredTask } from './measure/measure-task.js';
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
  rowSink?: RowSink;
  /** For a sink that names what it writes by date. */
  oneWindowAtATime?: boolean;
  onProgress?(step: string): void;
}

export interface PassOptions extends EvaluateOptions, PrepareOptions {
  /** Whether the run has another pass to come, for a later window. */
  isEarlier?: boolean;
  /** The keys of earlier runs that still fail, for the checks that have looked. */
  stillFailing?: Map<Check, Set<string>>;
  /** Why the rows to check could not be found. */
  fault?: Error;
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
  private readonly windows: (DueWindow | undefined)[];
  private readonly judged: JudgedCheck[];
  private readonly wholeRules: Set<string>;

  constructor(
    private readonly task: Task,
    private readonly options: PassOptions,
    private readonly historyCache: HistoryCache,
  ) {
    this.windows = options.windows ?? [undefined];
    this.judged = task.checks.map((check) => ({ check, results: [] }));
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
    const results = await inTurn(this.windows, (_, position) => this.judgeWindow(findings, position));
    if (!(await this.isRepeat(findings, results.flat())))
      results.at(-1)?.push(...(await this.writeRows(findings, results.flat())));
    return results.map((ofWindow, position) =>
      this.evaluation(this.windows[position], ofWindow, this.factsOf(findings, ofWindow, position)),
    );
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

  private async judgeWindow(findings: Findings, position: number): Promise<Result[]> {
    const results: Result[] = [];
    const window = this.windows[position];
    if (window) this.historyCache.turnTo(window);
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
    return [...results, ...(await this.withEarlier(this.builtIns(findings, position), window))];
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
    // A rule that compares the table with its last run must see that run, even if it had the same window.
    const isOfNow =
      !!check.kind.remembers && (check.kind.ignoresWindow ?? check.kind.ignoresRows) && this.wholeRules.has(check.name);
    const at = this.timeOf(isOfNow ? undefined : windows[position]);
    const historyOf = await historyCache.of(check, at.toJSDate());
    const { mask } = this.options;
    const judging = { at, partition, historyOf, evidence, reader, mask, isLast: this.isLast(position) };

    if (this.hasNoNewRows(findings) && !this.wholeRules.has(check.name)) return [withoutNewRows(check, judging)];
    const present = judgeCheck(measured, found, judging);
    const past = groups.length ? await historyCache.attendance(check, at.toJSDate()) : [];
    // A table or window with no rows at all is one finding, and not one for each group.
    const hasRows = !sizes.ok || sizes.value[position] || found.length;
    const regular = hasRows ? regularGroups(past, at.toJSDate(), task) : [];
    const absent = await judgeAbsent(measured, regular, present, judging);
    const judged = absent.length && !found.length ? absent : [...present, ...absent];
    const results = isOfNow
      ? judged.map((result) => ({ ...result, at: at.toJSDate() }))
      : await this.withEarlier(judged, windows[position]);
    historyCache.add(check, at.toJSDate(), results);
    return results;
  }

  private async withEarlier(results: Result[], window?: Window): Promise<Result[]> {
    if (!window || !results.some(({ status }) => isFault(status))) return results;
    const faultOf = await this.historyCache.faultsAt(window.start.toJSDate());
    return results.map((result) => heldAgainst(result, faultOf(result)));
  }

  /** Whether this is an earlier window that is just as it was, and whose data rows have been written already. */
  private async isRepeat({ sizes }: Findings, results: Result[]): Promise<boolean> {
    const [window] = this.windows;
    if (!this.options.isEarlier || !window?.last || !sizes.ok || sizes.value[0] !== window.last.rows) return false;
    const faultOf = await this.historyCache.faultsAt(window.start.toJSDate());
    const own = results.filter(({ rule, status }) => !this.wholeRules.has(rule) && status !== 'error');
    return (
      (window.last.status === 'error') === results.some(({ status }) => status === 'error') &&
      own.every((one) => Number(one.failed) === Number(faultOf(one)?.failed ?? 0) && !one.violations?.new)
    );
  }

  private builtIns(findings: Findings, position: number): Result[] {
    const { rows, sizes, unplaced } = findings;
    const { table } = rows.table;
    const results: Result[] = [];
    // Rows that could not be read belong to no window, so they are reported once.
    const isLast = this.isLast(position) && this.reportsLines;
    const account = isLast ? withUnchecked(table, unplaced.ok ? unplaced.value : undefined) : {};
    if (this.hasNoNewRows(findings))
      results.push(NO_NEW_ROWS, ...builtInResults(this.task, account, 0).filter(({ rule }) => rule !== HAS_ROWS));
    else if (sizes.ok)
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
    const looked = !sizes.ok
      ? []
      : BUILT_IN_CHECKS.filter((name) => name === HAS_ROWS || (isLast && (name !== WELL_FORMED || this.reportsLines)));
    return {
      rows: sizes.ok ? sizes.value[position] : undefined,
      files: table.files,
      columns: namesOf(judgedByNames(table, task.naming.expected ?? []).filter((one) => !one.isNamedByCell)),
      cleared: looked.filter((name) => !results.some(({ rule }) => rule === name)),
      violations: isLast ? valuesAmong(evidence.values()).flatMap(({ changes }) => changes ?? []) : [],
      sensitiveColumns: sensitiveColumnsOf(rows),
      reached: distinct([task.options.source, ...reached]),
    };
  }

  private hasNoNewRows({ sizes }: Findings): boolean {
    const { increment } = this.options;
    return !!increment && sizes.ok && !sizes.value[0] && (!increment.isTableEmpty || this.task.options.allowEmpty);
  }

  private get reportsLines(): boolean {
    return !this.options.isEarlier || !this.wholeRules.has(WELL_FORMED);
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
      increment: this.options.increment,
      results: results.map((result) => (this.wholeRules.has(result.rule) ? { ...result, isWhole: true } : result)),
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
