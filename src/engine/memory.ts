import type { Check } from '../definitions/config.js';
import type { FailingRows, Past } from '../rules/kind.js';
import type { Tracker } from './ledger.js';
import type { Result } from './result.js';

export type History = Map<string | null, Past[]>;

/** What one task remembers between runs: nothing for `check`, and the store for the daemon. */
export interface Memory {
  /** The last results before a moment, oldest first, by group. The last good one is always among them. */
  history(check: Check, before: Date): Promise<History>;
  /** Opens the rule's ledger for this run. */
  ledger?(check: Check, failing: FailingRows): Promise<Tracker>;
}

export const NO_MEMORY: Memory = { history: async () => new Map() };

/** A result that laid a first baseline counts as good: there was nothing to hold it against. */
export function isGood({ status, state }: Pick<Result, 'status' | 'state'>): boolean {
  return status === 'pass' || (status === 'skip' && state !== undefined && state !== null);
}

/** A rule's history within one run: what the memory has, and then the run's own earlier windows. */
export class Recollection {
  private readonly histories = new Map<Check, History>();

  constructor(private readonly memory: Memory) {}

  /** Returns a way to get one group's past as it stood at `at`. */
  async of(check: Check, at: Date): Promise<(group: string | null) => Past[]> {
    const { remembers, looksBack } = check.kind;
    if (!remembers) return () => [];
    const before = new Date(at.getTime() - (looksBack?.(check.options) ?? 0));
    const own = this.histories.get(check) ?? new Map<string | null, Past[]>();
    // Looking back from a later window may reach stored results that the first window could not see.
    const stored =
      !this.histories.has(check) || before < at ? await this.memory.history(check, before) : new Map<null, Past[]>();
    for (const [group, pasts] of stored) {
      const known = own.get(group) ?? [];
      own.set(
        group,
        [...pasts.filter((past) => !known.some((other) => +other.at === +past.at)), ...known].sort(
          (a, b) => +a.at - +b.at,
        ),
      );
    }
    this.histories.set(check, own);
    return (group) => {
      const earlier = (own.get(group) ?? []).filter((past) => past.at < before);
      const lastGood = earlier.findLastIndex(({ good }) => good);
      return earlier.filter((_, index) => index >= earlier.length - remembers || index === lastGood);
    };
  }

  add(check: Check, at: Date, results: Result[]): void {
    const history = this.histories.get(check);
    for (const result of history ? results : []) {
      const pasts = history?.get(result.group) ?? [];
      history?.set(result.group, pasts);
      pasts.push({ at, value: result.value, state: result.state, good: isGood(result) });
    }
  }
}
