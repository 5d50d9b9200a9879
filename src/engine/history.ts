import type { Check } from '../definitions/config.js';
import type { FailingRows, Past } from '../rules/kind.js';
import { cached, groupBy } from '../support/collections.js';
import { keyShapeOf, ViolationDiff, type Entry } from './evidence/violation-diff.js';
import type { Attendance } from './judge/absent-groups.js';
import type { Result } from './result.js';

export type PastByGroup = Map<string | null, Past[]>;

export const byGroup = (pasts: (Past & { label: string })[]): PastByGroup =>
  groupBy(pasts, ({ label }) => label || null);

/** What one task remembers between runs. */
export interface CheckHistory {
  /** The last results before a moment, oldest first, by group. The last good one is always among them. */
  results(check: Check, before: Date): Promise<PastByGroup>;
  /** The groups of the recent runs before a moment, oldest first. */
  attendance?(check: Check, before: Date): Promise<Attendance[]>;
  /** Whether some of the rule's failing rows are accepted, so that it cannot be judged without reading them. */
  hasExceptions?(check: Check): boolean;
  /** The rule's open violations. Null if they are stored under another `keyShape`, and so mean nothing now. */
  violations?(check: Check, keyShape: string): Promise<Map<string, Entry> | null>;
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

  constructor(private readonly history: CheckHistory) {}

  /** Returns a way to get one group's past as it stood at `at`. */
  async of(check: Check, at: Date): Promise<(group: string | null) => Past[]> {
    const { remembers, looksBack } = check.kind;
    if (!remembers) return () => [];
    const before = new Date(at.getTime() - (looksBack?.(check.options) ?? 0));
    const own = this.histories.get(check) ?? new Map<string | null, Past[]>();
    // Looking back from a later window may reach stored results that the first window could not see.
    const stored =
      !this.histories.has(check) || before < at ? await this.history.results(check, before) : new Map<null, Past[]>();
    for (const [group, pasts] of stored) {
      const known = own.get(group) ?? [];
      const added = pasts.filter((past) => !known.some((other) => +other.at === +past.at));
      const all = [...added, ...known].sort((a, b) => +a.at - +b.at);
      own.set(group, all);
    }
    this.histories.set(check, own);
    return (group) => {
      const earlier = (own.get(group) ?? []).filter((past) => past.at < before);
      const lastGood = earlier.findLastIndex(({ good }) => good);
      return earlier.filter((_, index) => index >= earlier.length - remembers || index === lastGood);
    };
  }

  async attendance(check: Check, at: Date): Promise<Attendance[]> {
    const known = this.attendances.get(check) ?? [...((await this.history.attendance?.(check, at)) ?? [])];
    this.attendances.set(check, known);
    return known;
  }

  /** Undefined where no violations are kept. Windows that are evaluated in turn each start where the last one ended. */
  async diffOf(check: Check, failing: FailingRows, limit: number): Promise<ViolationDiff | undefined> {
    const diffs = cached(this.diffs, check, () => []);
    const earlier = diffs.findLast(({ isClosed }) => isClosed)?.remaining();
    const entries = earlier ?? (await this.history.violations?.(check, keyShapeOf(failing)));
    if (entries === undefined) return undefined;
    diffs.push(new ViolationDiff(entries, limit));
    return diffs.at(-1);
  }

  add(check: Check, at: Date, results: Result[]): void {
    if (results.some(({ group }) => group !== null))
      this.attendances.get(check)?.push({ at, groups: results.filter(isAwaited).flatMap(({ group }) => group ?? []) });
    const history = this.histories.get(check);
    if (!history) return;
    for (const { group, status, value, state } of results.filter(({ isAbsent }) => !isAbsent))
      cached(history, group, () => []).push({ at, value, state, good: isGood({ status, state }) });
  }
}
