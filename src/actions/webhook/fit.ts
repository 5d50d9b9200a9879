import type { Summary } from '../notice.js';

/** The body with the most of `total` items that fits. If none does, the one with no items. */
export function largestFitting(
  total: number,
  bodyWith: (count: number) => object,
  fits: (json: string) => boolean,
): string {
  const json = (count: number): string => JSON.stringify(bodyWith(count));
  const whole = json(total);
  if (fits(whole)) return whole;
  let [low, high] = [0, total - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(json(middle))) low = middle;
    else high = middle - 1;
  }
  return json(low);
}

export function withFirstItems(summary: Summary, count: number): Summary {
  const { items, more } = summary;
  return { ...summary, items: items.slice(0, count), more: more + items.length - count };
}
