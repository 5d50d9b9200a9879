import type { Check } from '../definitions/config.js';
import type { Partition } from '../definitions/partition.js';
import type { Window } from '../definitions/windows.js';
import type { FailingRows, Past } from '../rules/kind.js';
import type { Cause } from '../support/cause.js';
import { cached, groupBy } from '../support/collections.js';
import { keyShapeOf, ViolationDiff, type Entry } from './evidence/violation-diff.js';
import type { Attendance } from './judge/absent-groups.js';
import type { EarlierFault } from './judge/earlier.js';
import type { DistinctionStore } from './prepare/distinctions.js';
import type { Watermark } from './prepare/increment.js';
import type { Result } from './result.js';

export type PastByGroup = Map<string | null, Past[]>;

export const byGroup = (pasts: (Past & { label: string })[]): PastByGroup =>
  groupBy(pasts, ({ label }) => label || null);

/** What one group of a check last came to. */
export interface LastVerdict extends Pick<Result, 'status' | 'checked' | 'failed' | 'value' | 'bounds'> {
  label: string;
  causes: Cause[] | null;
}

/** What one task remembers between runs. */
export interface CheckHistory extends DistinctionStore {
  /** The last results before a moment and all from then `until` another, oldest first. The last good one is among them. */
  results(check: Check, before: Date, until: Date): Promise<PastByGroup>;
  /** What was wrong with the windows that start in this span, both ends included, when they were last judged. */
  faults?(from: Date, to: Date): Promise<EarlierFault[]>;
  /** From the last run that judged this part of the table. Without it, every fault is new. */
  lastVerdicts?(check: Check, partition: Partition): Promise<LastVerdict[]>;
  /** The groups of the recent runs before a moment, oldest first. */
  attendance?(check: Check, before: Date): Promise<Attendance[]>;
  /** Whether some of the rule's failing rows are accepted, so that it cannot be judged without reading them. */
  hasExceptions?(check: Check): boolean;
  /**
   * The rule's open violations, and any that were fixed in a partition from the day `since` on. Null if they are stored
   * under another `keyShape`, and so mean nothing now.
   */
  violations?(check: Check, keyShape: string, since?: Date): Promise<Map<string, Entry> | null>;
  /** How far the last run has got, for a window of the size run. */
  watermark?(): Promise<Watermark | undefined>;
}

export const NO_HISTORY: CheckHistory = { results: async () => new Map() };

/** A result that laid a first baseline counts as good: there was nothing to hold it against. */
export function isGood({ status, state }: Pick<Result, 'status' | 'state'>): boolean {
  return status === 'pass' || (status === 'skip' && state !== undefined && state !== null);
}

/** An absence that passes, or leaves nothing to judge, ends the wait for its group. */
const isAwaited = ({ isAbsent, status }: Result): boolean => !isAbsent || (status !== 'skip' && status !== 'pass');

/** A rule's history within one run: what is stored, and then the run's own earlier windows. */
export class HistoryCache {
  private readonly histories = new Map<Check, PastByGroup>();
  private readonly attendances = new Map<Check, Attendance[]>();
  private readonly diffs = new Map<Check, ViolationDiff[]>();

  private judgedUntil?: number;
  private faults?: Map<string, EarlierFault>;

  /** `span` has the first and the last moment that the run judges. */
  constructor(
    private readonly history: CheckHistory,
    private readonly span: [Date, Date],
  ) {}

  /** Returns a way to get one group's past as it stood at `at`. */
  async of(check: Check, at: Date): Promise<(group: string | null) => Past[]> {
    const { remembers, looksBack } = check.kind;
    if (!remembers) return () => [];
    const before = new Date(at.getTime() - (looksBack?.(check.options) ?? 0));
    // Between the windows of one run there may be some that it leaves as they are.
    const own = this.histories.get(check) ?? (await this.history.results(check, before, this.span[1]));
    this.histories.set(check, own);
    return (group) => {
      const earlier = (own.get(group) ?? []).filter((past) => past.at < before);
      const lastGood = earlier.findLastIndex(({ good }) => good);
      return earlier.filter((_, index) => index >= earlier.length - remembers || index === lastGood);
    };
  }

  /** Returns a way to get what was wrong with a result's window before. */
  async faultsAt(at: Date): Promise<(result: Result) => EarlierFault | undefined> {
    const keyOf = (time: Date, rule: string, label: string): string => JSON.stringify([+time, rule, label]);
    const stored = this.faults ? [] : ((await this.history.faults?.(...this.span)) ?? []);
    const faults = (this.faults ??= new Map(stored.map((one) => [keyOf(one.at, one.rule, one.label), one])));
    return ({ rule, group, at: own = at }) => faults.get(keyOf(own, rule, group ?? ''));
  }

  async attendance(check: Check, at: Date): Promise<Attendance[]> {
    const known = this.attendances.get(check) ?? [...((await this.history.attendance?.(check, at)) ?? [])];
    this.attendances.set(check, known);
    return known;
  }

  /** The windows that a run passes over may have had other groups than those that it checks. */
  turnTo({ start, end }: Window): void {
    if (this.judgedUntil !== +start) this.attendances.clear();
    this.judgedUntil = +end;
  }

  /** Undefined where no violations are kept. Windows that are evaluated in turn each start where the last one ended. */
  async diffOf(
    check: Check,
    failing: FailingRows,
    limit: number,
    isOfWindow: boolean,
  ): Promise<ViolationDiff | undefined> {
    const diffs = cached(this.diffs, check, () => []);
    const earlier = diffs.findLast(({ isClosed }) => isClosed)?.remaining();
    const entries =
      earlier ?? (await this.history.violations?.(check, keyShapeOf(failing), isOfWindow ? this.span[0] : undefined));
    if (entries === undefined) return undefined;
    diffs.push(new ViolationDiff(entries, limit));
    return diffs.at(-1);
  }

  add(check: Check, at: Date, results: Result[]): void {
    if (results.some(({ group }) => group !== null))
      this.attendances.get(check)?.push({ at, groups: results.filter(isAwaited).flatMap(({ group }) => group ?? []) });
    const history = this.histories.get(check);
    if (!history) return;
    for (const { group, status, value, state } of results.filter(({ isAbsent }) => !isAbsent)) {
      const pasts = cached(history, group, () => []);
      const place = pasts.findLastIndex((past) => past.at < at) + 1;
      const isRerun = pasts[place]?.at.getTime() === at.getTime();
      pasts.splice(place, Number(isRerun), { at, value, state, good: isGood({ status, state }) });
    }
  }
}
