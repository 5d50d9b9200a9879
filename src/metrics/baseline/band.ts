import { sum } from '../../support/collections.js';
import { median, quantile } from '../statistics.js';
import { allowancesFor } from './calendar.js';
import { replay, type Replayed } from './forecast.js';
import type { Point, Rhythm } from './series.js';

/** `bench/anomalies.js --search` tries others. */
export const TUNING = { smoothing: 0.25, deviations: 3, tailMargin: 1.4 };

export type Band = { expected: number; min: number; max: number; widenedFor?: string };
type Settings = typeof TUNING & { rhythm: Rhythm; width: number; isWhole: boolean; isGain: boolean };
/** `levels` are the past points with the rhythm taken out. */
type Baseline = { bandAt(now: Point): Band; levels: Point[]; deviation: number };

export function baselineOf(history: Point[], settings: Settings): Baseline {
  const { rhythm, width, isWhole, isGain, smoothing } = settings;
  const size = usualSize(history.slice(-200)) || Number.EPSILON;
  const isSigned = history.filter(({ value }) => value < 0).some(({ isAnomaly }, index) => !isAnomaly || index > 3);
  // Like a logarithm, so that a halving counts the same at any size, but straight near zero and for small counts.
  const knee = Math.max(size / (isGain ? 3 : 50), isWhole ? 10 : 0);
  const scaled = ({ value }: Point): number => (isSigned ? value / size : Math.asinh(value / knee));
  const unscaled = (y: number): number => (isSigned ? y * size : Math.sinh(isGain ? y : Math.max(0, y)) * knee);
  const { past, predict, firstNoise } = replay(history, history.map(scaled), rhythm, smoothing);

  const recent = past.slice(-200);
  const busy = past.filter(({ isIdle, offset }) => !isIdle && offset !== undefined).slice(-90);
  const surprises = recent.filter(({ isIdle, y }) => isIdle && y);
  const lulls = busy.filter(({ y, point }) => !y && !point.isAnomaly);
  // Values come and go, and the rhythm does not tell when, or has not had the chance to.
  const isUntried = busy.length < 5 && median(recent.map(({ y }) => y)) === 0;
  const isRare = isUntried || surprises.length + lulls.length > (busy.length - lulls.length) / 2;
  const { below, above, deviation } = widthsOf(busy, firstNoise, settings);

  function bandAt(now: Point): Band {
    const { level, offset = 0, isIdle } = predict(now.clock);
    const isQuiet = isIdle || isRare;
    const y = isQuiet ? 0 : level + offset;
    // A day sets a precedent only if it came close to the edge of the band.
    const allowed = allowancesFor(past, now, rhythm, y).filter(({ by }) => by < -0.75 * below || by > 0.75 * above);
    const shifts = [0, ...allowed.map(({ by }) => by)];
    let [min, max] = [unscaled(y + Math.min(...shifts) - below), unscaled(y + Math.max(...shifts) + above)];
    if (isQuiet) {
      // Where nothing is expected, the little that does come is the measure. A count may be 1, unless it has long been 0.
      const seen = (isRare ? recent : surprises).flatMap(({ point }) => (point.value ? point : []));
      const one = isWhole && (past.length < 60 || recent.some(({ y }) => y)) ? 1 : 0;
      const usual = usualSize(seen.filter(({ isAnomaly }) => !isAnomaly || seen.length >= 3)) || one;
      max = Math.max(allowed.length ? max : 0, width * 3 * usual, size / 20);
      min = isSigned ? -max : 0;
    }
    if (!now.value && !isSigned && (isRare || !isIdle) && (isRare || min > 0 || !allowed.length)) {
      const mayBeZero =
        isUntried || isZeroLikely(isRare ? recent : busy, isRare || (isWhole && min < 0.5 && unscaled(y) < 8));
      min = mayBeZero ? Math.min(0, min) : Math.max(min, size / 100);
    }
    return { expected: unscaled(y), min, max, widenedFor: allowed[0]?.reason };
  }
  const steady = isSigned || isRare ? [] : past.filter(({ y, isIdle }) => y > 0 && !isIdle);
  const levels = steady.map(({ point, level, error }) => ({ clock: point.clock, value: unscaled(level + error) }));
  return { bandAt, levels, deviation };
}

const usualSize = (points: Point[]): number =>
  quantile(points.map(({ value }) => Math.abs(value)).filter(Boolean), 0.75);

/** How far the band reaches on each side of the forecast, going by its past errors. */
function widthsOf(
  busy: Replayed[],
  firstNoise: number,
  settings: Settings,
): Record<'below' | 'above' | 'deviation', number> {
  const { rhythm, width, isGain, deviations, tailMargin } = settings;
  // A fault that lasts counts once, or it would hide itself.
  const counted = busy.filter(({ y, point }, index) => y && !(point.isAnomaly && busy[index - 1]?.point.isAnomaly));
  const errors = counted.map(({ error }) => error);
  const deviation = 1.48 * Math.max(median(errors.slice(-42).map(Math.abs)) || 0, errors.length < 10 ? firstNoise : 0);
  const tail = (side: number): number =>
    errors.length > 20 ? tailMargin * side * quantile(errors, 0.5 + 0.45 * side) : 0;
  // Frequent points have more chances to stray, and a gain has the noise of two points.
  const caution = (1 + 10 / Math.max(5, errors.length)) * (rhythm.cycle > 7 || isGain ? 1.3 : 1);
  const doErrorsLast = sum(errors.map((error, index) => Math.sign(error * (errors[index - 1] ?? 0)))) > 0;
  const last = busy.at(-1);
  const [below = 0, above = 0] = [-1, 1].map((side) => {
    // A series with a long tail on one side strays little on the other.
    const even = deviations * deviation;
    const usual = caution * Math.max(tail(side), 0.65 * even, Math.min(even, 2 * even - tail(-side)));
    const lead = last?.y ? Math.max(0, side * last.error) : 0;
    // A small move matters less, so it takes far stronger evidence; and a tiny one from the last point never counts.
    const least = Math.max(Math.min(0.25, 10 * deviation), 0.02 + (last?.point.isAnomaly ? 0 : lead));
    return width * Math.max(least, usual + (doErrorsLast ? Math.min(lead, 2 * usual) : 0));
  });
  return { below, above, deviation };
}

/** A zero is fine among small counts or where zeros are common, until there are more in a row than chance explains. */
function isZeroLikely(points: Replayed[], isSmall: boolean): boolean {
  const start = points.findLastIndex(({ y }) => y) + 1;
  const [zeros, run] = [points.slice(0, start).filter(({ y }) => !y).length, points.slice(start)];
  if (run.some(({ point }) => point.isVouchedFor)) return true;
  // A short history may have had fewer zeros than its due.
  const benefit = Math.max(5, 40 - start);
  const share = (zeros + benefit) / (start + benefit);
  return (isSmall || zeros >= Math.max(2, start / 20)) && share ** (run.length + 1) > 1e-5;
}
