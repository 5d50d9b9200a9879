/** All that is known of a metric in some rows. Those of disjoint rows add up. */
export interface Moments {
  /** How many values there are. */
  count: number;
  total: number;
  /** The sum of their squares, which tells how much the total varies by chance. */
  squares: number;
}

export const NOTHING: Moments = { count: 0, total: 0, squares: 0 };

export const plus = (a: Moments, b: Moments, sign = 1): Moments => ({
  count: a.count + sign * b.count,
  total: a.total + sign * b.total,
  squares: Math.max(0, a.squares + sign * b.squares),
});

export const minus = (a: Moments, b: Moments): Moments => plus(a, b, -1);

/** NaN for the mean of nothing. */
export const figureOf = ({ count, total }: Moments, isMean: boolean): number => (isMean ? total / count : total);

/** How much the figure varies by chance, if rows come independently. */
export const chanceVariance = ({ count, total, squares }: Moments, isMean: boolean): number =>
  isMean ? Math.max(0, squares / count - (total / count) ** 2) / count : squares;
