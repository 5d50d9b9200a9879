import { sum } from '../../support/collections.js';
import type { Band } from './band.js';
import { usable, type Point, type Rhythm } from './series.js';

/** The last point that lies a step back or more, so that a rerun is judged as the run before it was. */
export function baseOf(all: Point[], { clock }: Point, { step, leeway }: Rhythm, index: number): Point | undefined {
  while (clock - (all[index]?.clock ?? -Infinity) < (1 - leeway) * step) index--;
  return all[index];
}

/** What each point gained in a step, if the series is a total: one that often rises, and hardly ever falls. */
export function gainsOf(all: Point[], rhythm: Rhythm): Point[] | undefined {
  const rates = all.map((point, index) => {
    const { clock, value, holiday, isAnomaly, isVouchedFor } = point;
    const base = baseOf(all, point, rhythm, index) ?? point;
    return {
      clock,
      value: ((value - base.value) * rhythm.step) / (clock - base.clock),
      holiday,
      isAnomaly,
      isVouchedFor,
    };
  });
  const gains = usable(
    rates.filter(({ value }) => !Number.isNaN(value)),
    rhythm,
  );
  return isTotal(
    gains.map(({ value }) => value),
    rhythm,
  )
    ? gains
    : undefined;
}

const FEWEST_RISES = 6;
/** As with hourly runs on a nightly load. */
const MOST_STEPS_A_RISE = 32;

/** It goes by the time up to the last move, or a total would stop being one by standing still. */
function isTotal(gains: number[], { cycle }: Rhythm): boolean {
  const moved = gains.slice(0, gains.findLastIndex(Boolean) + 1);
  return [Math.max(56, cycle), FEWEST_RISES * MOST_STEPS_A_RISE].some((length) => {
    const recent = moved.slice(-length);
    const [rises, falls] = [recent.filter((gain) => gain > 0), recent.filter((gain) => gain < 0)];
    const areFallsMinor =
      rises.length >= 9 * falls.length || (rises.length >= 4 * falls.length && sum(rises) >= -9 * sum(falls));
    return rises.length >= Math.max(FEWEST_RISES, recent.length / MOST_STEPS_A_RISE) && areFallsMinor;
  });
}

/** Whether it has failed by standing still, and has not moved since. Runs between its loads would otherwise pass. */
export function isStalled(all: Point[], now: Point): boolean {
  const still = all.slice(all.findLastIndex(({ value }) => value !== now.value) + 2);
  return !!still.findLast(({ isAnomaly, isVouchedFor }) => isAnomaly || isVouchedFor)?.isAnomaly;
}

/** Turns the band of one step's gain into that of the total. */
export function totalBand(
  all: Point[],
  base: Point,
  now: Point,
  { step, leeway }: Rhythm,
  gainAt: (at: Point) => Band,
): Band {
  function from({ clock, value }: Point): Band {
    // Rows may come in one load or all day long, so part of a step may bring nothing, or as much as a whole one.
    const steps = (now.clock - clock) / step;
    const [fewest, most] = [Math.min(steps, Math.floor(steps + leeway)), Math.max(steps, Math.ceil(steps - leeway))];
    const at = (time: number): Band => gainAt({ ...now, clock: time, value: now.value - value });
    const own = at(now.clock);
    const crossed = Array.from(
      { length: most > 1 + leeway ? Math.min(most, 24) : 0 },
      (_, n) => clock + (n + 1) * step,
    );
    const ends = [own, ...crossed.map(at)].flatMap(({ min, max }) => [min * fewest, min * most, max * most]);
    return {
      ...own,
      expected: value + steps * own.expected,
      min: value + Math.min(...ends),
      max: value + Math.max(...ends),
    };
  }
  // What a fault held back may still come, and what it added may be taken out again.
  const earlier = all.slice(0, all.indexOf(base) + 1);
  const sound = earlier.findLastIndex(({ isAnomaly, value }, index) => !isAnomaly && value !== all[index - 1]?.value);
  if (!earlier.slice(sound + 1).some(({ isAnomaly }) => isAnomaly)) return from(base);
  const [band, mended] = [from(base), from(all[sound] ?? base)];
  const wasExcess = base.value > Math.max(mended.min, earlier.at(-2)?.value ?? Infinity);
  // Rows that were lost are missed for as long as it takes any other move to become a new level.
  const level = all[sound]?.value ?? -Infinity;
  const isMissed = base.value < level - 0.02 * Math.abs(level) && earlier.length - sound <= 5;
  return { ...band, min: isMissed ? level : wasExcess ? mended.min : band.min, max: Math.max(band.max, mended.max) };
}
