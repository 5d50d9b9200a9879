import { groupBy } from '../../support/collections.js';
import { DAY, HOUR } from '../../support/time.js';
import { median, quantile } from '../statistics.js';
import { dayOf, likeDays, rhythmOf } from './calendar.js';
import { fit } from './forecast.js';

export interface Point {
  /** The local time, counted as if it were UTC. */
  clock: number;
  value: number;
  /** What the band's centre was then, if there was one. */
  expected?: number;
  /** It fell outside its band, and nobody has said that it was expected. */
  isAnomaly: boolean;
  /** It fell outside the band of an ordinary day, whether or not there was a reason. */
  isUnusual: boolean;
  /** It fell outside its band, but a steward has said that it was expected. */
  isVouchedFor?: boolean;
  holiday?: string;
}

interface Band {
  expected: number;
  min: number;
  max: number;
  /** The band of an ordinary day. */
  ordinary: [min: number, max: number];
  /** Why the band is wider than usual, if it is. */
  widenedFor?: string;
}

type Observed = Pick<Point, 'clock' | 'value' | 'expected'>;

export const WIDTHS = { low: 1.5, medium: 1, high: 0.65 };

const FEWEST_POINTS = 10;
const ERRORS_KEPT = 120;
const RECENT_ERRORS = 42;
// The band is the wider of these two: so many robust deviations, or a margin beyond the tail of past errors on that side.
const DEVIATIONS = 4;
const TAIL = { share: 0.95, margin: 1.5 };
// A small move matters less, so it takes far stronger evidence; and a tiny one is never an anomaly.
const SMALL = { move: 0.2, deviations: 10 };
const TINY = 0.02;
// A day sets a precedent only if it came at least this close to the edge of the band.
const NOTABLE = 0.75;

/** The band in which the next point is expected, from earlier points alone. Undefined while there are too few. */
export function expectedBand(
  all: Point[],
  clock: number,
  sensitivity: keyof typeof WIDTHS,
  holiday?: string,
): Band | undefined {
  const history = withoutOutages(all);
  const rhythm = rhythmOf(history.map((point) => point.clock));
  if (history.length < FEWEST_POINTS || clock - (history[0]?.clock ?? 0) <= rhythm.warmUp) return undefined;
  const { scaled, unscaled, unit } = scaleOf(history);
  const samples = history.map((point) => ({
    clock: point.clock,
    y: scaled(point.value),
    isAnomaly: point.isUnusual && !point.isVouchedFor,
  }));
  const model = fit(samples, rhythm);
  const centre = model.predict(clock);

  const errorOf = (point: Observed): number =>
    scaled(point.value) - (point.expected === undefined ? model.predict(point.clock) : scaled(point.expected));
  const isKnown = (point: Point, index: number): boolean =>
    point.expected !== undefined || index >= history.length - 4 * FEWEST_POINTS;
  const judged = history.filter(isKnown).slice(-ERRORS_KEPT);
  const errors = judged.filter(({ isUnusual }) => !isUnusual).map(errorOf);
  // Early on, the errors are those of points that the model has already seen, and too small. Then the steps between points tell more.
  const caution = WIDTHS[sensitivity] * (1 + 15 / errors.length);
  const isEarly = judged.filter(({ expected }) => expected !== undefined).length < FEWEST_POINTS;
  const steps = samples.slice(1).map(({ y }, index) => Math.abs(y - (samples[index]?.y ?? y)));
  const usualError = median(judged.slice(-RECENT_ERRORS).map((point) => Math.abs(errorOf(point))));
  const deviation = 1.4826 * Math.max(isEarly ? quantile(steps, 0.4) : 0, usualError);
  const narrowest =
    WIDTHS[sensitivity] * Math.max(TINY * unit, Math.min(SMALL.move * unit, SMALL.deviations * deviation));
  const widthFor = (signed: number[]): number =>
    Math.max(narrowest, caution * Math.max(DEVIATIONS * deviation, TAIL.margin * quantile(signed, TAIL.share)));
  const [below, above] = [widthFor(errors.map((error) => -error)), widthFor(errors)];

  const allowances = allowancesFor(history, clock, rhythm.step, holiday, errorOf).filter(
    ({ shift }) => Math.abs(shift) > NOTABLE * (shift < 0 ? below : above),
  );
  const shifts = [0, ...allowances.map(({ shift }) => shift)];
  return {
    expected: unscaled(centre),
    min: unscaled(centre + Math.min(...shifts) - below),
    max: unscaled(centre + Math.max(...shifts) + above),
    ordinary: [unscaled(centre - below), unscaled(centre + above)],
    widenedFor: allowances[0]?.reason,
  };
}

/** A feed that has stopped must not become the new normal, nor its return an anomaly. */
function withoutOutages(history: Point[]): Point[] {
  const isDead = (index: number): boolean => history[index]?.value === 0 && !!history[index].isAnomaly;
  return history.filter(
    (_, index) => !isDead(index) || ![0, 1, 2].some((back) => [0, 1, 2].every((ahead) => isDead(index - back + ahead))),
  );
}

/** Counts and totals vary in proportion to their size, so they are modelled as logarithms, unless some are negative. */
function scaleOf(history: Point[]): { scaled(value: number): number; unscaled(y: number): number; unit: number } {
  const values = history.map(({ value }) => value);
  const size = quantile(values.map(Math.abs), 0.75);
  if (history.some(({ value, isAnomaly }) => value < 0 && !isAnomaly))
    return { scaled: (value) => value, unscaled: (y) => y, unit: size };
  const padding = Math.max(size / 100, values.every(Number.isInteger) ? 1 : Number.EPSILON);
  return {
    scaled: (value) => Math.log(Math.max(0, value) + padding),
    unscaled: (y) => Math.max(0, Math.exp(y) - padding),
    unit: 1,
  };
}

/** How far off the ordinary this point may be, going by days like it. A load of nothing is never taken as a precedent. */
function allowancesFor(
  history: Point[],
  clock: number,
  step: number,
  holiday: string | undefined,
  errorOf: (point: Observed) => number,
): { reason: string; shift: number }[] {
  const precedents = history.filter(
    ({ expected, value, isAnomaly }) => expected !== undefined && !(isAnomaly && value === 0),
  );
  const atThisHour = precedents.filter(
    (point) => step > 18 * HOUR || Math.abs(((clock - point.clock + DAY / 2) % DAY) - DAY / 2) < HOUR / 2,
  );
  const byDay = groupBy(atThisHour, (point) => dayOf(point.clock));
  const fromCalendar = likeDays(clock).flatMap(({ reason, periods, fewest }) => {
    const known = periods
      .map((days) => days.flatMap((day) => byDay.get(day) ?? []).map(errorOf))
      .filter(({ length }) => length);
    // Once there are three periods to go by, a fault in one of them is no precedent.
    const needed = Math.max(fewest, known.length - 1);
    const reached = (side: number): number =>
      side *
      (known.map((errors) => Math.max(...errors.map((error) => side * error))).sort((a, b) => b - a)[needed - 1] ?? 0);
    return [-1, 1].map((side) => ({ reason, shift: reached(side) }));
  });
  const marked = history.slice(-7).filter(({ isVouchedFor }) => isVouchedFor);
  const reason = 'a point that was marked as expected';
  const fromMarks = marked.map((point) => ({ reason, shift: errorOf({ ...point, expected: undefined }) }));
  if (!holiday) return [...fromMarks, ...fromCalendar];

  // On a holiday that has not been seen yet, anything down to the quietest day of an ordinary week is fine.
  const ordinary = history.slice(-14).filter(({ isAnomaly }) => !isAnomaly);
  const quietest = { clock, value: Math.min(...ordinary.map(({ value }) => value)) };
  const holidays = [...atThisHour.filter((point) => point.holiday), quietest];
  return [...holidays.map((point) => ({ reason: holiday, shift: errorOf(point) })), ...fromMarks, ...fromCalendar];
}
