import type { Fingerprint } from '../../monitor/violations/violation.repository.js';
import { sum } from '../../support/collections.js';

/** Stands for the rows of a list, so that "all that match" can be held to those that the person saw. */
export function seenOf(parts: Fingerprint[]): string {
  const lastId = Math.max(0, ...parts.map((part) => part.lastId));
  return [lastId, sum(parts.map(({ count }) => count)), sum(parts.map(({ idSum }) => idSum))].join('-');
}

/** Rows with a higher id have come since. */
export const lastIdOf = (seen: string): number => Number(/^\d{1,15}/.exec(seen)?.[0] ?? 0);
