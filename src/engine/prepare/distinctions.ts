import type { Check } from '../../definitions/config.js';
import type { PrepareContext } from '../../rules/kind.js';
import { groupBy } from '../../support/collections.js';
import type { Mask } from '../../support/mask.js';
import { keyShapeOf } from '../evidence/violation-diff.js';
import { CellReader } from '../judge/cells.js';

/** A row's part in a verdict that some rows are not the same. Rows on different sides of one never share a cluster. */
export interface Distinction {
  key: string;
  verdict: number;
  side: number;
}

export interface DistinctionStore {
  /** The rows that stewards have told apart. None if the ledger knows rows by another `keyShape`. */
  distinctions?(check: Check, keyShape: string): Promise<Distinction[]>;
}

/** Rows are known by their key as the ledger has it, which may be masked. */
export function distinctionsOf(
  check: Check,
  { history, mask }: { history?: DistinctionStore; mask?: Mask },
  timezone: string,
): PrepareContext['distinctions'] {
  return async (key) => {
    const found = (mask && (await history?.distinctions?.(check, keyShapeOf({ rows: { key } })))) ?? [];
    if (!mask || !found.length) return undefined;
    const reader = new CellReader(timezone, mask);
    const byKey = groupBy(found, (one): string | null => one.key);
    return (cells) => {
      const own = byKey.get(reader.key(key, cells));
      return own && new Map(own.map(({ verdict, side }) => [verdict, side]));
    };
  };
}
