import { DAY } from '../../support/time.js';
import { median, quantile } from '../statistics.js';
import { stepsOf, type Point, type Rhythm } from './series.js';

/** `offset` is what the rhythm adds, once the phase has had a value. An idle phase has mostly had zeros of late. */
type Forecast = { level: number; offset?: number; isIdle: boolean };
export type Replayed = Forecast & { point: Point; y: number; error: number };
type Model = { past: Replayed[]; predict(clock: number): Forecast; firstNoise: number };
type Phase = { offset?: number; isIdle?: boolean; ys: number[]; run: number[] };

/**
 * Exponential smoothing of a level, a trend and an offset for each phase. Each point is forecast from those before it,
 * so the errors are real ones. Zeros teach it nothing: a feed that has stopped is no new level.
 */
export function replay(points: Point[], ys: number[], rhythm: Rhythm, smoothing: number): Model {
  const first = ys.slice(0, Math.max(14, rhythm.cycle)).filter(Boolean);
  const firstNoise = quantile(stepsOf(first).map(Math.abs), 0.4) || 0;
  const phases = Array.from({ length: rhythm.cycle }, (): Phase => ({ ys: [], run: [] }));
  const phaseAt = (clock: number): Phase => phases.at(rhythm.phaseOf(clock)) as Phase;
  let [level, trend, noise, last, run] = [median(first) || 0, 0, firstNoise, 0, [] as number[]];

  function predict(clock: number): Forecast {
    const { offset, isIdle = false } = phaseAt(clock);
    return { level: level + (trend * (clock - last)) / rhythm.step, offset, isIdle };
  }

  function learn(clock: number, error: number, phase: Phase, forecast: number, offset: number): void {
    // No point pulls harder than twice the usual error, and one that is three times as far as that is an outlier.
    const limit = Math.max(0.015, 2 * noise);
    const [pull, isOutlier] = [Math.max(-limit, Math.min(limit, error)), Math.abs(error) > 3 * limit];
    const extended = (run: number[]): number[] => (isOutlier ? [...run.filter((one) => one * error > 0), error] : []);
    [run, phase.run] = [extended(run), extended(phase.run)];
    [level, noise, last] = [forecast + smoothing * pull, noise + (Math.abs(pull) - noise) / 20, clock];
    // Of a phase's first two points, the one far from the level was the fault.
    const turns = phase.ys.length === 2 && Math.abs(offset + error) < Math.abs(offset) / 2 ? 1 : 3;
    // Outliers that last are a new level, or a new rhythm if they keep to one phase.
    if (run.length >= Math.max(5, Math.min(24, DAY / rhythm.step) - 2)) [level, run] = [forecast + median(run), []];
    else if (rhythm.cycle > 1 && phase.run.length >= turns) [phase.offset, phase.run] = [offset + error, []];
    if (isOutlier) return;
    phase.offset = offset + Math.max(0.15, 0.7 / phase.ys.length) * pull;
    trend += 0.005 * pull;
  }

  const past = points.map((point, index) => {
    const [y = 0, { level, offset, isIdle }, phase] = [ys[index], predict(point.clock), phaseAt(point.clock)];
    phase.ys.push(y);
    if (!y || isIdle) phase.isIdle = median(phase.ys.slice(-5).map(Math.abs)) === 0;
    if (y && offset !== undefined) learn(point.clock, y - level - offset, phase, level, offset);
    else if (y) phase.offset = y - level;
    return { point, y, level, offset, isIdle, error: isIdle ? y : y - level - (offset ?? y - level) };
  });
  return { past, predict, firstNoise };
}
