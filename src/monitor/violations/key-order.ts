import type { Entry, ViolationChanges } from '../../engine/evidence/violation-diff.js';
import type { Distinction } from '../../engine/prepare/distinctions.js';
import { orderIn } from '../../support/order.js';

// A ledger keeps its keys in the order in which it began, so that reordering a task's `key` rewrites nothing.

const partsOf = (shape: string): string[] => (JSON.parse(shape) as unknown[]).map((part) => JSON.stringify(part));

function reordered(key: string, order: number[]): string {
  const parts = JSON.parse(key) as unknown[];
  return JSON.stringify(order.map((place) => parts[place]));
}

/** Whether the two shapes have the same parts, in any order. */
export const isSameKey = (a: string, b: string): boolean => !!orderIn(partsOf(a), partsOf(b));

/** A ledger's entries, under the keys that a run knows them by. */
export function inRunOrder(entries: Map<string, Entry>, stored: string, shape: string): Map<string, Entry> {
  const order = stored !== shape && orderIn(partsOf(stored), partsOf(shape));
  return order ? new Map([...entries].map(([key, entry]) => [reordered(key, order), entry])) : entries;
}

export function distinctionsFor(shape: string, stored: string, distinctions: Distinction[]): Distinction[] {
  const order = orderIn(partsOf(stored), partsOf(shape));
  return order ? distinctions.map((one) => ({ ...one, key: reordered(one.key, order) })) : [];
}

/** A run's changes, under the keys that the ledger knows them by. */
export function inStoredOrder<C extends ViolationChanges>(changes: C, stored = changes.keyShape): C {
  const { keyShape, keyNames, written, fixed, outlived } = changes;
  const order = stored !== keyShape && orderIn(partsOf(keyShape), partsOf(stored));
  if (!order) return changes;
  const moved = <R extends { key: string }>(row: R): R => ({ ...row, key: reordered(row.key, order) });
  return {
    ...changes,
    keyShape: stored,
    keyNames: order.map((place) => keyNames[place]),
    written: written.map(moved),
    fixed: fixed.map((key) => reordered(key, order)),
    outlived: outlived.map(moved),
  };
}
