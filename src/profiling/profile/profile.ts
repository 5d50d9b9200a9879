import type { FieldType } from '../../sql/column.js';

export interface Counted {
  value: string;
  count: number;
}

export interface ColumnProfile {
  name: string;
  nativeType: string;
  /** What most of its values convert to. */
  type: FieldType;
  meaning?: string;
  /** For a field that is a part of another: the columns that it is taken from. */
  partOf?: string[];
  /** Declared sensitive, or looking personal. Its values are masked either way. */
  isPersonal: boolean;
  count: number;
  /** NULL or blank. */
  missing: number;
  /** Values that stand for "none", such as N/A. They are not counted in `missing`. */
  disguised: Counted[];
  /** Values that do not convert to `type`. */
  invalid: number;
  distinct: number;
  min?: string | null;
  max?: string | null;
  mean?: number;
  deviation?: number;
  percentiles?: Record<string, number>;
  /** Numbers more than three interquartile ranges outside the middle half. */
  outliers?: number;
  /** Counts in bins of equal width, from the 1st to the 99th percentile. */
  histogram?: number[];
  commonest: Counted[];
  patterns: { byCharacter: Counted[]; byWord: Counted[] };
  /** Whether percentiles, histogram and patterns are scaled up from a sample. */
  isEstimated: boolean;
}

export interface Dependency {
  from: string;
  to: string;
  /** The share of rows that have the commonest value for their `from`. */
  holds: number;
}

export interface Overlap {
  column: string;
  task: string;
  key: string;
  /** The share of the column's different values that are keys there. */
  share: number;
}

export interface Profile {
  task: string;
  at: string;
  rows: number;
  /** Whether only the table's first rows were read. */
  isSample: boolean;
  columns: ColumnProfile[];
  keys: string[][];
  dependencies: Dependency[];
  overlaps: Overlap[];
}

/** How often each value occurs. These hold users' data, and are neither stored nor shown. */
export type Frequencies = Map<string, number>;

export function tallied(values: Iterable<readonly [string | null, number]>): Frequencies {
  const counts: Frequencies = new Map();
  for (const [value, count] of values) if (value !== null) counts.set(value, (counts.get(value) ?? 0) + count);
  return counts;
}

export function commonest(frequencies: Frequencies, most = Infinity): Counted[] {
  return [...frequencies]
    .sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1))
    .slice(0, most)
    .map(([value, count]) => ({ value, count: Math.round(count) }));
}

export function totalOf(frequencies: Frequencies, counts: (value: string) => boolean = () => true): number {
  let total = 0;
  for (const [value, count] of frequencies) if (counts(value)) total += count;
  return total;
}

/** A date or time as milliseconds on a clock that never changes, whatever zone follows it. */
export const onClock = (text: string): number => Date.parse(`${text.slice(0, 10)}T${text.slice(11, 19) || '00:00'}Z`);
