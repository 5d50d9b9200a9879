import { cached, groupBy, sum } from '../../support/collections.js';
import { median } from '../statistics.js';
import type { Rhythm } from './calendar.js';

/** A past point, on the scale in which the model works. */
export interface Sample {
  clock: number;
  y: number;
  isAnomaly: boolean;
}

const TURNS_KEPT = 8;
const LEVEL_POINTS = 7;
const TREND_POINTS = 28;
/** This many anomalies in a row, all on one side, are a new level. */
const LASTING = 5;
const LASTING_TURNS = 3;

interface Model {
  /** What an ordinary point at that time would be. */
  predict(clock: number): number;
}

/** A level and a trend, plus an offset for each phase of the rhythm. All are medians, and anomalies are left out. */
export function fit(all: Sample[], rhythm: Rhythm): Model {
  const { phaseOf, cycle } = rhythm;
  const phases = new Set(all.map(({ clock }) => phaseOf(clock))).size;
  const recent = all.slice(-Math.max(2 * TREND_POINTS, TURNS_KEPT * Math.max(cycle, phases)));
  const offsets = cycle > 1 ? offsetsOf(recent, rhythm, phases) : new Map<number, number>();
  const levelled = recent.map((sample) => ({ ...sample, y: sample.y - (offsets.get(phaseOf(sample.clock)) ?? 0) }));

  const usable = sinceLastShift(levelled, Math.max(LASTING, Math.min(cycle, 24) - 2));
  const slope = slopeOf(usable.slice(-TREND_POINTS));
  const latest = usable.slice(-LEVEL_POINTS);
  const carried = persistenceOf(usable);
  return {
    predict(clock) {
      const projected = latest.map((sample) => sample.y + slope * (clock - sample.clock));
      const level = median(projected);
      return level + carried * ((projected.at(-1) ?? level) - level) + (offsets.get(phaseOf(clock)) ?? 0);
    },
  };
}

/** How much of a point's departure from the level has carried over to the next point: the share that would have predicted best. */
function persistenceOf(samples: Sample[]): number {
  const steps = samples.slice(LEVEL_POINTS).map(({ y }, index) => {
    const before = samples.slice(index, index + LEVEL_POINTS).map((sample) => sample.y);
    const level = median(before);
    return { last: (before.at(-1) ?? level) - level, next: y - level };
  });
  const errorWith = (share: number): number => sum(steps.map(({ last, next }) => Math.abs(next - share * last)));
  return [0, 0.25, 0.5, 0.75].reduce((best, share) => (errorWith(share) < errorWith(best) ? share : best));
}

function offsetsOf(samples: Sample[], { phaseOf, cycle }: Rhythm, phases: number): Map<number, number> {
  // Against the turn around it, a point shows its phase and not the level of its time.
  const turn = Math.min(samples.length, Math.max(phases, cycle));
  const levels = new Map<number, number>();
  const relative = samples.map((sample, index) => {
    const wanted = turn > 24 ? Math.round((index - turn / 2) / 12) * 12 : index - (turn >> 1);
    const start = Math.max(0, Math.min(samples.length - turn, wanted));
    const level = cached(levels, start, () => median(samples.slice(start, start + turn).map(({ y }) => y)));
    return { ...sample, y: sample.y - level };
  });
  return new Map(
    [...groupBy(relative, ({ clock }) => phaseOf(clock))].map(([phase, own]) => {
      const ordinary = own.filter(({ isAnomaly }) => !isAnomaly);
      // A phase that is odd turn after turn has changed for good.
      const settledAt = own.findLastIndex(
        (_, index) =>
          own.slice(index, index + LASTING_TURNS).filter(({ isAnomaly }) => isAnomaly).length === LASTING_TURNS,
      );
      const used = settledAt >= 0 ? own.slice(settledAt) : ordinary.length ? ordinary : own;
      return [phase, median(used.map(({ y }) => y))];
    }),
  );
}

/** The ordinary points, or, after a lasting shift, the points from its start on. */
function sinceLastShift(samples: Sample[], lasting: number): Sample[] {
  let usable: Sample[] = [];
  let run: Sample[] = [];
  for (const sample of samples) {
    const level = usable.at(-1)?.y ?? -Infinity;
    const isSameSide = !run[0] || run[0].y > level === sample.y > level;
    run = !sample.isAnomaly ? [] : isSameSide ? [...run, sample] : [sample];
    if (!sample.isAnomaly) usable.push(sample);
    else if (run.length >= lasting) [usable, run] = [run, []];
  }
  return usable.length ? usable : samples;
}

/** The median slope between points that lie well apart, if nearly all such pairs agree on its sign. */
function slopeOf(samples: Sample[]): number {
  const apart = samples.length >> 1;
  const slopes = samples.slice(apart).map((later, index) => {
    const { y, clock } = samples[index] as Sample;
    return (later.y - y) / (later.clock - clock || Infinity);
  });
  const rising = slopes.filter((slope) => slope > 0).length / slopes.length;
  const falling = slopes.filter((slope) => slope < 0).length / slopes.length;
  return slopes.length >= 5 && Math.max(rising, falling) >= 0.9 ? median(slopes) : 0;
}
