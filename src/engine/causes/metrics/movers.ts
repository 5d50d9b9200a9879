import { logNormalTails, median, variance } from '../../../metrics/statistics.js';
import type { Row } from '../../../sources/source.js';
import { cached, distinct, sum } from '../../../support/collections.js';
import { plainnessOf, UNNAMED, type SegmentColumn } from '../columns.js';
import { FALSE_ALARM, LARGEST_SHARE, NEEDLESS_COLUMN } from '../search.js';
import { chanceVariance, figureOf, minus, NOTHING, plus, type Moments } from './moments.js';

/** A metric by window and by the values of some columns. */
export interface Breakdown {
  /** Window 0 is the one that is judged, and the earlier ones count up from 1. */
  cells: { window: number; values: Row; moments: Moments }[];
  earlier: number;
  isMean: boolean;
  columns: SegmentColumn[];
}

/** A segment that accounts for a move. */
export interface Mover {
  parts: { column: SegmentColumn; value: string | null }[];
  value: number;
  expected: number;
  /** The whole's move from its earlier windows. */
  move: number;
  /** The share of that move which is its own. */
  ofMove: number;
  /** The higher, the more closely it fits the rows that have moved. */
  score: number;
}

/** By window. */
type Series = [Moments, ...Moments[]];

export const FEWEST_WINDOWS = 3;
/** How far a segment must be from where the rest would have taken it: as a share, and in its own usual deviations. */
const APART = { share: 0.2, deviations: 4 };
/** A segment that is the lesser part of a move must be further apart, and what it has done beyond the rest must matter. */
const LESSER = { apart: 1 / 3, ofMove: 0.03 };

export const isLesser = ({ ofMove }: Pick<Mover, 'ofMove'>): boolean => ofMove <= 0.5;

const rest = (whole: Series, part: Series): Series =>
  whole.map((all, window) => minus(all, part[window] as Moments)) as Series;
const usual = ([, ...earlier]: Series, of: (moments: Moments) => number): number =>
  median(earlier.map(of).filter(Number.isFinite));
const usualCount = (series: Series): number => usual(series, ({ count }) => count);

/** The segments of one or two columns that have moved with the whole, and far more than the rest. `tried` is how many columns are tried in all. */
export function moversIn(measured: Breakdown, tried: number): Mover[] {
  const breakdown = measured.columns.reduce((joined, _, position) => withSuccessor(joined, position), measured);
  const { isMean } = breakdown;
  const whole = seriesBy(breakdown, [])[0]?.series;
  if (!whole) return [];
  const lasting = breakdown.columns
    .map((column, position) => ({ column, position, segments: seriesBy(breakdown, [position]) }))
    .filter(({ segments }) => isLasting(segments, whole));
  const sets = lasting.flatMap((one, index) => [[one], ...lasting.slice(index + 1).map((other) => [one, other])]);

  return sets.flatMap((set) => {
    const segments = seriesBy(
      breakdown,
      set.map(({ position }) => position),
    );
    const tries = segments.length * (set.length === 1 ? tried : (tried * (tried - 1)) / 2);
    return segments.flatMap(({ values, series }): Mover[] => {
      const account = !values.includes(UNNAMED) && accountOf(series, whole, isMean);
      if (!account || !standsOut(series, rest(whole, series), isMean, FALSE_ALARM / tries)) return [];
      const needsBoth = set.every((one, index) => {
        const [other, half] = [set[1 - index], one.segments.find((single) => single.values[0] === values[index])];
        return (
          !other ||
          (half && standsOut(series, rest(half.series, series), isMean, NEEDLESS_COLUMN / other.segments.length))
        );
      });
      const parts = set.map(({ column }, index) => ({ column, value: values[index] ?? null }));
      // Plainness only settles ties.
      const bonus = sum(parts.map(({ column, value }) => plainnessOf(column, [value]))) / parts.length / 100;
      return needsBoth ? [{ parts, ...account, score: account.score * (1 + bonus) }] : [];
    });
  });
}

function seriesBy({ cells, earlier }: Breakdown, columns: number[]): { values: Row; series: Series }[] {
  const found = new Map<string, { values: Row; series: Series }>();
  for (const cell of cells) {
    const values = columns.map((column) => cell.values[column] ?? null);
    const { series } = cached(found, JSON.stringify(values), () => ({
      values,
      series: Array(earlier + 1).fill(NOTHING) as Series,
    }));
    series[cell.window] = plus(series[cell.window] as Moments, cell.moments);
  }
  return [...found.values()];
}

/** A value that has gone while one of a like size has come, as with a new release, is one segment under its new name. */
function withSuccessor(breakdown: Breakdown, position: number): Breakdown {
  const segments = seriesBy(breakdown, [position]).map(({ values: [value = null], series }) => ({
    value,
    now: series[0].count,
    before: usualCount(series),
  }));
  const [gone] = segments.filter(({ now, before }) => 10 * now < before).sort((a, b) => b.before - a.before);
  const [come] = segments.filter(({ now, before }) => 10 * before < now).sort((a, b) => b.now - a.now);
  if (!gone || !come || 4 * Math.min(gone.before, come.now) < Math.max(gone.before, come.now)) return breakdown;
  const cells = breakdown.cells.map((cell) =>
    (cell.values[position] ?? null) === gone.value ? { ...cell, values: cell.values.with(position, come.value) } : cell,
  );
  return { ...breakdown, cells };
}

/** Whether a column keeps its values from window to window. The number of a batch is always new, and explains nothing. */
function isLasting(segments: { series: Series }[], [, ...whole]: Series): boolean {
  const regular = segments
    .map(({ series: [, ...earlier] }) => earlier)
    .filter((earlier) => 2 * earlier.filter(({ count }) => count).length > earlier.length);
  const rowsIn = (all: Moments[]): number => sum(all.map(({ count }) => count));
  return segments.length > 1 && 2 * rowsIn(regular.flat()) > rowsIn(whole);
}

/** Undefined unless the segment makes most of the move, or has gone much further than a window that is odd throughout. */
function accountOf(segment: Series, whole: Series, isMean: boolean): Omit<Mover, 'parts'> | undefined {
  const figure = (moments: Moments): number => figureOf(moments, isMean);
  const others = rest(whole, segment);
  const [value, expected] = [figure(segment[0]), usual(segment, figure)];
  const move = figure(whole[0]) - usual(whole, figure);
  const weight = isMean ? segment[0].count / whole[0].count : 1;
  const ofMove = ((value - expected) * weight) / move;
  const share = usualCount(segment) / usualCount(whole);
  if (!(move && ofMove > 0 && share <= LARGEST_SHARE && others[0].count)) return undefined;
  // What the rest has done, the segment would have done anyway.
  const { by } = departureOf(segment, others, isMean);
  const isGross = Math.abs(by) >= LESSER.apart * Math.abs(value - by) && (by * weight) / move >= LESSER.ofMove;
  if (isLesser({ ofMove }) && !isGross) return undefined;
  const excess = by * (isMean ? segment[0].count : 1);
  // A new segment may be an old one's rows under another name, and must not look the tighter fit.
  const size = share ? (segment[0].count + usualCount(segment)) / 2 : segment[0].count;
  return excess * move > 0 ? { value, expected, move, ofMove, score: excess ** 2 / (size * (1 - share)) } : undefined;
}

/** How far a segment is from where it would be had it moved as the others have: by the same factor, or by the same amount a row. */
function departureOf(
  [now, ...earlier]: Series,
  [others, ...othersEarlier]: Series,
  isMean: boolean,
): { by: number; from: number[] } {
  const figure = (moments: Moments): number => figureOf(moments, isMean);
  const ways: ((own: Moments, theirs: Moments) => number)[] = [
    (own, theirs) => (figure(own) * figure(others)) / figure(theirs),
    (own, theirs) => figure(own) + (figure(others) - figure(theirs)) * (isMean ? 1 : own.count / theirs.count),
  ];
  const departures = ways
    .map((way) => earlier.map((own, window) => way(own, othersEarlier[window] as Moments)).filter(Number.isFinite))
    .filter(({ length }) => length >= FEWEST_WINDOWS)
    .map((from) => ({ by: figure(now) - median(from), from }))
    .sort((a, b) => Math.abs(a.by) - Math.abs(b.by));
  const [nearest] = departures;
  return nearest && distinct(departures.map(({ by }) => Math.sign(by))).length === 1 ? nearest : { by: 0, from: [] };
}

/** A z-test against the chance of which rows came, and a look at how much the segment varies between windows anyway. */
function standsOut(segment: Series, others: Series, isMean: boolean, level: number): boolean {
  const { by, from } = departureOf(segment, others, isMean);
  const predicted = figureOf(segment[0], isMean) - by;
  if (!by || Math.abs(by) < APART.share * Math.abs(predicted) || by ** 2 < APART.deviations ** 2 * variance(from))
    return false;

  const noise = (moments: Moments): number => chanceVariance(moments, isMean);
  // A segment that has gone shows no noise, so it is also given what it used to have, grown as that of the others.
  const growth = usual(others, noise) ? noise(others[0]) / usual(others, noise) : 1;
  const weight = isMean ? 1 : usualCount(segment) / usualCount(others);
  const asPredicted = usual(segment, noise) * growth;
  const ofOthers = noise(others[0]) * weight ** 2;
  // The median of the earlier windows has noise of its own.
  const ofEarlier = ((asPredicted + ofOthers) * Math.PI) / 2 / from.length;
  return (
    logNormalTails(by / Math.sqrt(Math.max(noise(segment[0]), asPredicted) + ofOthers + ofEarlier)) < Math.log(level)
  );
}
