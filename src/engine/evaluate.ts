import { DateTime } from 'luxon';
import { usesWindow, type Task } from '../definitions/config.js';
import { dueWindows, hasNoWindows, type Window } from '../definitions/windows.js';
import { judgedByNames } from '../fields/lost-header.js';
import { DataChanged, NoAnswer, NotArrived } from '../sources/faults.js';
import { distinct } from '../support/collections.js';
import { attempt } from '../support/errors.js';
import type { Mask } from '../support/mask.js';
import { BUILT_IN_CHECKS, HAS_ROWS, statusOf, WELL_FORMED } from '../support/status.js';
import type { Evidence } from './evidence/evidence.js';
import { gatherEvidence, type Gathering } from './evidence/gather-evidence.js';
import { HistoryCache, type CheckHistory } from './history.js';
import { judgeAbsent, regularGroups } from './judge/absent-groups.js';
import { BUILT_INS, builtInResults, errorResult, identityOf, withUnchecked, type Identity } from './judge/built-in.js';
import { CellReader } from './judge/cells.js';
import { judgeCheck, type Judging } from './judge/judge-check.js';
import { measureChecks, type MeasuredCheck } from './measure/measure-checks.js';
import { planTask, runDateOf, type PlannedTask, type PlanOptions } from './plan/plan-task.js';
import { isDated } from './prepare/open-table.js';
import { rowsInNoWindow } from './prepare/within-windows.js';
import type { Evaluation, Result } from './result.js';
import type { JudgedCheck, RowSink } from './row-sink.js';

export interface EvaluateOptions extends PlanOptions {
  history: CheckHistory;
  mask: Mask;
  /** Whether to read failing rows, for samples and the ledger. */
  samples?: boolean;
  rowSink?: RowSink;
  /** For a sink that names what it writes by date. */
  oneWindowAtATime?: boolean;
  onProgress?(step: string): void;
}

/**
 * Runs one task: bind, plan, measure, judge. It gives one evaluation for each window. Every fault becomes a result; it
 * throws only when it is aborted.
 */
export async function evaluate(task: Task, options: EvaluateOptions): Promise<Evaluation[]> {
  const { windows = dueWindows(task, options.slot ?? options.now) } = options;
  const historyCache = new HistoryCache(options.history);
  const dated = await isDated(task, options.sources, runDateOf(task, { ...options, windows }));
  const passOver = (part: Task, some?: Window[]): Promise<Evaluation[]> =>
    new Pass(part, { ...options, windows: some }, historyCache, dated).run();
  const isShared =
    !options.oneWindowAtATime &&
    !dated &&
    !task.checks.some((check) => check.kind.oneWindowAtATime && usesWindow(check));
  if (!windows || isShared) return passOver(task, windows);

  const evaluations: Evaluation[] = [];
  // A rule on the whole table would find the same each time, so it runs with the last window alone.
  const windowed = dated ? task : { ...task, checks: task.checks.filter(usesWindow) };
  for (const window of windows) {
    evaluations.push(...(await passOver(window === windows.at(-1) ? task : windowed, [window])));
    if (windows.length > 1 && dated) await options.sources.close();
  }
  return evaluations;
}

/** One pass over the data, for one window or several. */
class Pass {
  private readonly errors: unknown[] = [];
  private readonly windows: (Window | undefined)[];

  constructor(
    private readonly task: Task,
    private readonly options: EvaluateOptions,
    private readonly historyCache: HistoryCache,
    private readonly isDated: boolean,
  ) {
    this.windows = options.windows ?? [undefined];
  }

  async run(): Promise<Evaluation[]> {
    const { task, options: setting } = this;
    setting.onProgress?.('reading');
    const planned = await attempt(async () => {
      if (setting.windows && !task.options.window && !this.isDated) throw hasNoWindows(task);
      return planTask(task, setting);
    });
    const evaluations = planned.ok ? await this.judge(planned.value) : [this.unopened(planned.error)];
    setting.sources.throwIfAborted();
    return evaluations;
  }

  private unopened(error: Error): Evaluation {
    const { checks, options } = this.task;
    const results = (checks.length ? checks.map(identityOf) : [BUILT_INS[HAS_ROWS]]).map((identity) =>
      this.failed(identity, error),
    );
    return this.evaluation(this.windows.at(-1), results, { reached: [options.source] });
  }

  private async judge(planned: PlannedTask): Promise<Evaluation[]> {
    const { task, options: setting, windows } = this;
    const { rows: scope } = planned;
    const { table } = scope.table;
    setting.onProgress?.('measuring');
    const { sizes, checks } = await measureChecks(planned, windows.length);

    const { window: windowOptions } = task.options;
    const unplaced = await attempt(async () => windowOptions && rowsInNoWindow(planned.whole, windowOptions));
    setting.onProgress?.('judging');
    const reader = new CellReader(scope.source.settings.timezone, setting.mask);
    const dated = this.isDated ? scope.table.date.toISODate() : null;
    const [labels, whole] = [windows.map((window) => window?.label ?? dated ?? ''), windows.map(() => dated ?? '')];
    const scopesOf = ({ planned: { isWindowed } }: MeasuredCheck): string[] => (isWindowed ? labels : whole);
    const measured = checks.filter((check) => 'windows' in check);
    const diffOf: Gathering['diffOf'] = (check, failing) =>
      this.historyCache.diffOf(check, failing, task.options.ledgerLimit);
    const gathering = { diffOf, reader, scopesOf, hasUnreadRows: !!table.malformed?.count };
    const isListed = ({ planned: { check } }: MeasuredCheck): boolean =>
      !!(setting.samples || setting.history.hasExceptions?.(check));
    const evidence = await gatherEvidence(measured.filter(isListed), gathering);

    const judged: JudgedCheck[] = planned.checks.map(({ check }) => ({ check, results: [] }));

    const all: Result[][] = [];
    for (const [position, window] of windows.entries()) {
      const results: Result[] = [];
      for (const [index, one] of judged.entries()) {
        const check = checks[index] as MeasuredCheck | Error;
        try {
          if (!('windows' in check)) throw check;
          const scope = scopesOf(check)[position] ?? '';
          const hasRows = !Array.isArray(sizes) || !!sizes[position] || !!check.windows[position]?.length;
          const own = await this.resultsOf(check, position, evidence.get(check), { reader, scope, hasRows });
          for (const list of [results, one.results]) list.push(...own);
          one.failing = check.plan.failing;
        } catch (error) {
          results.push(this.failed(identityOf(one.check), error));
        }
      }
      // Rows that could not be read belong to no window, so they are reported once.
      const isLast = window === windows.at(-1);
      if (Array.isArray(sizes))
        results.push(
          ...builtInResults(
            task,
            isLast
              ? withUnchecked(table, unplaced.ok ? unplaced.value : undefined)
              : { ...table, malformed: undefined, passedOver: undefined },
            sizes[position] ?? 0,
            window?.label ?? null,
          ),
        );
      else if (!this.errors.length) results.push(this.failed(BUILT_INS[HAS_ROWS], sizes));
      if (isLast && !unplaced.ok && !results.some(({ rule }) => rule === WELL_FORMED))
        results.push(this.failed(BUILT_INS[WELL_FORMED], unplaced.error));
      all.push(results);
    }
    all.at(-1)?.push(
      ...((await setting.rowSink?.({
        task,
        rows: scope,
        checks: judged,
        results: all.flat(),
        reader,
        retryReason: this.retryReason,
      })) ?? []),
    );

    return all.map((results, position) => {
      const looked = !Array.isArray(sizes) ? [] : position === windows.length - 1 ? BUILT_IN_CHECKS : [HAS_ROWS];
      const cleared = looked.filter((name) => !results.some(({ rule }) => rule === name));
      return this.evaluation(windows[position], results, {
        files: table.files,
        columns: judgedByNames(table, task.naming.expected ?? []).flatMap((one) => (one.isNamedByCell ? [] : one.name)),
        cleared,
        violations:
          position < windows.length - 1
            ? []
            : [...evidence.values()].flatMap((one) => ('changes' in one && one.changes) || []),
        sensitiveColumns: table.columns.map(({ name }) => name).filter((name) => scope.table.isSensitive(name)),
        reached: distinct([task.options.source, ...planned.reached]),
      });
    });
  }

  private async resultsOf(
    measured: MeasuredCheck,
    position: number,
    evidence: Evidence | Error | undefined,
    { reader, scope, hasRows }: Pick<Judging, 'reader' | 'scope'> & { hasRows: boolean },
  ): Promise<Result[]> {
    const { check } = measured.planned;
    const groups = measured.windows[position];
    if (!groups) return [];
    if (evidence && !('consumer' in evidence)) throw evidence;
    const at = this.timeOf(this.windows[position]);
    const historyOf = await this.historyCache.of(check, at.toJSDate());
    const isLast = position === this.windows.length - 1;
    const judging = { at, scope, historyOf, evidence, reader, mask: this.options.mask, isLast };
    const present = judgeCheck(measured, groups, judging);
    const past = measured.planned.groups.length ? await this.historyCache.attendance(check, at.toJSDate()) : [];
    // A table or window with no rows at all is one finding, and not one for each group.
    const regular = hasRows ? regularGroups(past, at.toJSDate(), this.task) : [];
    const absent = await judgeAbsent(measured, regular, present, judging);
    const results = absent.length && !groups.length ? absent : [...present, ...absent];
    this.historyCache.add(check, at.toJSDate(), results);
    return results;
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
