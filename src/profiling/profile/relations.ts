import type { Row } from '../../sources/source.js';

/** A column of the sample, with each different value replaced by a number. -1 is a missing value. */
export interface Coded {
  name: string;
  codes: Int32Array;
  values: string[];
}

export function coded(name: string, cells: Row): Coded {
  const numbers = new Map<string, number>();
  const codes = Int32Array.from(cells, (cell) =>
    cell === null ? -1 : (numbers.get(cell) ?? numbers.set(cell, numbers.size).size - 1),
  );
  return { name, codes, values: [...numbers.keys()] };
}

/** How well one column predicts another. */
export interface Agreement {
  from: Coded;
  to: Coded;
  /** Rows that have both values, and share their `from` with another such row. */
  rows: number;
  groups: number;
  /** Those of them without their group's commonest value. */
  dissenting: number;
  /** How many would dissent if all of them were one group. */
  dissentingAnyway: number;
  /** The commonest `to` for each `from`; -1 where there is only one row, or a tie. */
  usual: Int32Array;
  /** How many different pairs there are. */
  pairs: number;
}

export function agreementOf(from: Coded, to: Coded): Agreement {
  const width = to.values.length;
  const sorted = Float64Array.from(from.codes, (code, row) => {
    const value = to.codes[row] ?? -1;
    return code < 0 || value < 0 ? Infinity : code * width + value;
  }).sort();
  const filled = (start: number): Int32Array => new Int32Array(from.values.length).fill(start);
  const [sizes, best, usual] = [filled(0), filled(0), filled(-1)];
  let [pairs, start] = [0, 0];
  sorted.forEach((pair, index) => {
    if (pair === Infinity || sorted[index + 1] === pair) return;
    const [group, value, count] = [Math.floor(pair / width), pair % width, index + 1 - start];
    const most = best[group] ?? 0;
    sizes[group] = (sizes[group] ?? 0) + count;
    if (count >= most) [usual[group], best[group]] = [count > most && count > 1 ? value : -1, count];
    start = index + 1;
    pairs++;
  });

  const overall = new Int32Array(width);
  from.codes.forEach((group, row) => {
    const value = to.codes[row] ?? -1;
    if (value >= 0 && (sizes[group] ?? 0) > 1) overall[value] = (overall[value] ?? 0) + 1;
  });
  const agreement = { from, to, usual, pairs, rows: 0, groups: 0, dissenting: 0 };
  sizes.forEach((size, group) => {
    if (size < 2) return;
    agreement.rows += size;
    agreement.groups++;
    // In a tie the rule fails the whole group.
    agreement.dissenting += usual[group] === -1 ? size : size - (best[group] ?? 0);
  });
  return { ...agreement, dissentingAnyway: agreement.rows - overall.reduce((most, count) => Math.max(most, count), 0) };
}

// Every pair of columns is tried, so wide tables are cut short.
const MOST_COLUMNS = 60;
const FEWEST_CONFIRMING = 20;

/** Every pair in which the first column repeats enough to say something about the second. */
export function agreementsAmong(all: Coded[]): Agreement[] {
  const columns = all.filter(({ values }) => values.length > 1).slice(0, MOST_COLUMNS);
  const repeats = ({ codes, values }: Coded): boolean => values.length <= 0.6 * codes.length;
  return columns
    .filter(repeats)
    .flatMap((from) => columns.filter((to) => to !== from).map((to) => agreementOf(from, to)))
    .filter(({ rows, groups }) => rows - groups >= FEWEST_CONFIRMING);
}

export const dissent = ({ dissenting, rows, groups }: Agreement): number => dissenting / (rows - groups);
