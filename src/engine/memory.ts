import type { Check } from '../definitions/config.js';
import type { Past } from '../rules/kind.js';
import type { Result } from './result.js';

/** What one task remembers between runs: in memory for `check`, in the store for the daemon. */
export interface Memory {
  /** The last results before a moment, oldest first, by group. The last good one is always among them. */
  history(check: Check, before: Date): Promise<Map<string | null, Past[]>>;
}

export const NO_MEMORY: Memory = { history: async () => new Map() };

/** A result that laid a first baseline counts as good: there was nothing to hold it against. */
export function isGood({ status, state }: Pick<Result, 'status' | 'state'>): boolean {
  return status === 'pass' || (status === 'skip' && state !== undefined && state !== null);
}
