import { DAY, HOUR, MINUTE } from '../../support/time.js';
import { median, quantile } from '../statistics.js';

export interface Point {
  /** The local time, counted as if it were UTC. */
  clock: number;
  value: number;
  holiday?: string;
  /** It fell outside its band, and nobody has said that it was expected. */
  isAnomaly?: boolean;
  /** It failed, but a steward has said that it was expected. */
  isVouchedFor?: boolean;
  slide?: Slide;
}

export const dayOf = (clock: number): number => Math.floor(clock / DAY);
export const stepsOf = (all: number[], by = 1): number[] =>
  all.slice(by).map((one, index) => one - (all[index] ?? one));

export interface Rhythm {
  /** The usual time between two points, and the share of it by which one may be early or late. */
  step: number;
  leeway: number;
  /** How many phases make one turn. */
  cycle: number;
  phaseOf(clock: number): number;
  /** How much history it takes before the rhythm can be told from a fault. */
  warmUp: number;
}

export function rhythmOf(clocks: number[]): Rhythm {
  const all = stepsOf(clocks.slice(-30));
  // Reruns say nothing of the schedule.
  const gaps = all.filter((gap) => gap >= Math.min(HOUR, quantile(all, 0.75) / 2));
  const step = median(gaps);
  const pace = { step, leeway: Math.min(0.25, 0.05 + 4 * median(gaps.map((gap) => Math.abs(gap / step - 1)))) };
  if (step > 4 * DAY || step < 5 * MINUTE) return { ...pace, cycle: 1, phaseOf: () => 0, warmUp: 0 };
  if (step > 18 * HOUR) return { ...pace, cycle: 7, phaseOf: (clock) => dayOf(clock) % 7, warmUp: 13 * DAY };
  // Frequent points reach back only a few days, which is enough for the day's rhythm but not the week's.
  const cycle = step < 30 * MINUTE ? 24 : 168;
  return { ...pace, cycle, phaseOf: (clock) => Math.round(clock / HOUR) % cycle, warmUp: cycle * HOUR };
}

/** Of a run and its reruns the last counts. An outage must not become the new normal, nor its end an anomaly. */
export function usable(all: Point[], { step }: Rhythm): Point[] {
  const points: Point[] = [];
  for (const point of all.toReversed())
    if (point.isVouchedFor || (points.at(-1)?.clock ?? Infinity) - point.clock > step / 4) points.push(point);
  const isDead = (index: number): boolean => points[index]?.value === 0 && !!points[index].isAnomaly;
  const startsOutage = (index: number): boolean => isDead(index) && isDead(index + 1) && isDead(index + 2);
  return points.filter((_, index) => !isDead(index) || ![index - 2, index - 1, index].some(startsOutage)).reverse();
}

export type Slide = { from: number; to: number; since: number };
