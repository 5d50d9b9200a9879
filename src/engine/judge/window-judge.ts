import { DateTime } from 'luxon';
import { type Check, type Task } from '../../definitions/config.js';
import { type DueWindow, type Window } from '../../definitions/windows.js';
import { cached } from '../../support/collections.js';
import { unwrap, type Attempt } from '../../support/errors.js';
import type { Mask } from '../../support/mask.js';
import { BUILT_IN_CHECKS, HAS_ROWS, isFault, WELL_FORMED } from '../../support/status.js';
import type { Evidence } from '../evidence/evidence.js';
import { HistoryCache } from '../history.js';
import { type MeasuredCheck, type MeasuredTask } from '../measure/measure-task.js';
import { wholeRulesOf } from '../plan/whole-rules.js';
import { asMissingName } from '../prepare/missing-names.js';
import { type PrepareOptions } from '../prepare/prepare-task.js';
import type { Result } from '../result.js';
import { type JudgedCheck } from '../row-sink.js';
import { judgeAbsent, regularGroups } from './absent-groups.js';
import { BUILT_INS, builtInResults, identityOf, NO_NEW_ROWS, withUnchecked, type Identity } from './built-in.js';
import { CellReader } from './cells.js';
import { heldAgainst } from './earlier.js';
import { judgeCheck, withoutNewRows } from './judge-check.js';

/** What there is to judge by. */
export interface Findings extends MeasuredTask {
  reader: CellReader;
  evidence: Map<Check, Attempt<Evidence>>;
}

/** Gives each check its results, window by window. */
export class WindowJudge {
  /** With the results of all windows so far. */
  readonly checks: JudgedCheck[];
  private readonly task: Task;
  private readonly windows: (DueWindow | undefined)[];
  private readonly wholeRules: Set<string>;
  private readonly faults = new Map<unknown, Promise<unknown>>();
  private hasFailed = false;

  constructor(
    private readonly findings: Findings,
    private readonly options: PrepareOptions & { mask: Mask; isEarlier?: boolean },
    private readonly historyCache: HistoryCache,
    private readonly failed: (identity: Identity, error: unknown) => Result,
  ) {
    this.task = findings.task;
    this.windows = options.windows ?? [undefined];
    this.checks = this.task.checks.map((check) => ({ check, results: [] }));
    this.wholeRules = wholeRulesOf(this.task, options.isDated);
  }

  /** The built-in checks that have looked at a window, whether or not they found anything. */
  builtInsOf(position: number): string[] {
    if (!this.findings.sizes.ok) return [];
    return this.isLast(position)
      ? BUILT_IN_CHECKS.filter((name) => name !== WELL_FORMED || this.reportsLines)
      : [HAS_ROWS];
  }

  async window(position: number): Promise<Result[]> {
    const results: Result[] = [];
    const window = this.windows[position];
    if (window) this.historyCache.turnTo(window);
    for (const judged of this.checks) {
      try {
        const measured = unwrap(this.findings.checks.get(judged.check) as Attempt<MeasuredCheck>);
        const own = await this.resultsOf(measured, position);
        for (const list of [results, judged.results]) list.push(...own);
        judged.failing = measured.plan.failing;
      } catch (error) {
        this.hasFailed = true;
        const { check } = judged;
        const fault = cached(this.faults, error, () =>
          asMissingName(error, check, this.findings.rows.table, this.task.options.where),
        );
        results.push(this.failed(identityOf(check), await fault));
      }
    }
    return [...results, ...(await this.withEarlier(this.builtIns(position), window))];
  }

  private async resultsOf(measured: MeasuredCheck, position: number): Promise<Result[]> {
    const { task, historyCache, windows } = this;
    const { check, groups, partitions } = measured;
    // Counted from the end, since a rule on the whole table runs with the last window alone.
    const own = partitions.at(position - windows.length);
    if (!own) return [];
    const { partition, found } = own;
    const { reader, sizes } = this.findings;
    const gathered = this.findings.evidence.get(check);
    const evidence = gathered && unwrap(gathered);
    // A rule that compares the table with its last run must see that run, even if it had the same window.
    const { remembers, keepsRows, ignoresWindow, ignoresRows } = check.kind;
    const isOfNow = (remembers ?? keepsRows) && (ignoresWindow ?? ignoresRows) && this.wholeRules.has(check.name);
    const at = (!isOfNow && windows[position]?.start) || DateTime.fromJSDate(this.options.now, { zone: task.timezone });
    const historyOf = await historyCache.of(check, at.toJSDate());
    const { mask } = this.options;
    const judging = { at, partition, historyOf, evidence, reader, mask, isLast: this.isLast(position) };

    if (this.hasNoNewRows && !this.wholeRules.has(check.name)) return [withoutNewRows(check, judging)];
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
  async isRepeat(results: Result[]): Promise<boolean> {
    const { sizes } = this.findings;
    const [window] = this.windows;
    if (!this.options.isEarlier || !window?.last || !sizes.ok || sizes.value[0] !== window.last.rows) return false;
    const faultOf = await this.historyCache.faultsAt(window.start.toJSDate());
    const own = results.filter(({ rule, status }) => !this.wholeRules.has(rule) && status !== 'error');
    return (
      (window.last.status === 'error') === results.some(({ status }) => status === 'error') &&
      own.every((one) => Number(one.failed) === Number(faultOf(one)?.failed ?? 0) && !one.violations?.new)
    );
  }

  private builtIns(position: number): Result[] {
    const { rows, sizes, unplaced } = this.findings;
    const { table } = rows.table;
    const results: Result[] = [];
    // Rows that could not be read belong to no window, so they are reported once.
    const isLast = this.isLast(position) && this.reportsLines;
    const account = isLast ? withUnchecked(table, unplaced.ok ? unplaced.value : undefined) : {};
    if (this.hasNoNewRows)
      results.push(NO_NEW_ROWS, ...builtInResults(this.task, account, 0).filter(({ rule }) => rule !== HAS_ROWS));
    else if (sizes.ok)
      results.push(...builtInResults(this.task, account, sizes.value[position] as number, this.windows[position]));
    else if (!this.hasFailed) results.push(this.failed(BUILT_INS[HAS_ROWS], sizes.error));
    if (isLast && !unplaced.ok && !results.some(({ rule }) => rule === WELL_FORMED))
      results.push(this.failed(BUILT_INS[WELL_FORMED], unplaced.error));
    return results;
  }

  private get hasNoNewRows(): boolean {
    const { sizes } = this.findings;
    const { increment } = this.options;
    return !!increment && sizes.ok && !sizes.value[0] && (!increment.isTableEmpty || this.task.options.allowEmpty);
  }

  private get reportsLines(): boolean {
    return !this.options.isEarlier || !this.wholeRules.has(WELL_FORMED);
  }

  private isLast(position: number): boolean {
    return position === this.windows.length - 1;
  }
}
