/** Rows of one result, drawn at random among the failing and among the passing. A row is known by its position. */
export interface Sample {
  fails: boolean[];
  /** For a rule whose rows fail together: what each has in common with its fellows. */
  clusters?: string[];
  features: Feature[];
  /** Of all the result's rows. */
  checked: number;
  failed: number;
}

/** One column of a sample. */
export interface Feature {
  /** Null where it is missing, and undefined where it may not name a segment. */
  values: (string | null | undefined)[];
  /** For a column of dates or times: in milliseconds, or NaN. */
  times?: number[];
  /** The zone in which its times are round. */
  zone: string;
  plainness(): number;
}

export type Condition = { feature: Feature } & ({ value: string | null } | { since: number });

export const meets = (condition: Condition, row: number): boolean =>
  'value' in condition
    ? condition.feature.values[row] === condition.value
    : Number(condition.feature.times?.[row]) >= condition.since;

/** 1 for each of these rows, and 0 for the others. */
export function maskOf(rows: number[], length: number): Uint8Array {
  const mask = new Uint8Array(length);
  for (const row of rows) mask[row] = 1;
  return mask;
}

export const FEWEST_FAILURES = 5;
