import { baselineOf, TUNING, type Band } from './band.js';
import { rhythmOf, usable, type Point, type Slide } from './series.js';
import { slideOf } from './slide.js';
import { baseOf, gainsOf, isStalled, totalBand } from './total.js';

export const WIDTHS = { low: 1.5, medium: 1, high: 0.65 };

/** A total that grows has a `base`: the earlier value from which its gain is counted. */
export type Judgement = Band & { isOutside: boolean; hasStalled: boolean; base?: number; slide?: Slide };

/** Holds a point against what earlier points lead one to expect. Undefined while there are too few. */
export function judge(all: Point[], now: Point, width: number, tuning = TUNING): Judgement | undefined {
  const rhythm = rhythmOf(all.map(({ clock }) => clock));
  if (all.length < 10 || all.every(({ clock }) => now.clock - clock <= rhythm.warmUp)) return undefined;
  const gains = gainsOf(all, rhythm);
  const base = gains && baseOf(all, now, rhythm, all.length - 1);
  const isWhole = [...all, now].every(({ value }) => Number.isInteger(value));
  const settings = { ...tuning, rhythm, width, isWhole, isGain: !!base };
  const { bandAt, levels, deviation } = baselineOf(gains && base ? gains : usable(all, rhythm), settings);
  const band = base ? totalBand(all, base, now, rhythm, bandAt) : bandAt(now);
  const accepted = all.findLast(({ isVouchedFor, slide }) => isVouchedFor && slide)?.clock ?? -Infinity;
  const unaccepted = levels.filter(({ clock }) => clock > accepted);
  const slide = slideOf(unaccepted, deviation, width, all.at(-1)?.slide);
  const isWithin = now.value >= band.min && now.value <= band.max;
  const hasStalled = isWithin && !!base && isStalled(all, now);
  return { ...band, isOutside: !isWithin || hasStalled, hasStalled, base: base?.value, slide };
}
