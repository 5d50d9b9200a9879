import { highestPassing } from '../../support/collections.js';
import type { Summary } from '../notice.js';

/** The body with the most of `total` items that fits. If none does, the one with no items. */
export function largestFitting(
  total: number,
  bodyWith: (count: number) => object,
  fits: (json: string) => boolean,
): string {
  const json = (count: number): string => JSON.stringify(bodyWith(count));
  const whole = json(total);
  return fits(whole) ? whole : json(highestPassing(total - 1, (count) => fits(json(count))));
}

export function withFirstItems(summary: Summary, count: number): Summary {
  const { items, more } = summary;
  return { ...summary, items: items.slice(0, count), more: more + items.length - count };
}
