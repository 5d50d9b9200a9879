import { groupBy, sum } from '../../../support/collections.js';
import { FALSE_ALARM, LARGEST_SHARE, NEEDLESS_COLUMN } from '../search.js';
import { Contrast } from './contrast.js';
import { onsetOf } from './onset.js';
import { FEWEST_FAILURES, maskOf, meets, type Condition, type Feature, type Sample } from './sample.js';

const MOST_CAUSES = 3;
/** What is worth telling: this share of the failures, at this many times the rate and the odds of the other rows. */
const WORTH = { share: 0.15, rate: 2, odds: 4 };

/** One way to cut the rows: by a column's values, or by its times. */
interface Cut {
  feature: Feature;
  /** How many segments it could give. */
  choices: number;
  /** The conditions under which enough of these rows might fail. */
  conditionsIn(rows: number[], failing: number[]): Condition[];
}

interface Segment {
  parts: { cut: Cut; condition: Condition }[];
  rows: number[];
}

/** The segments in which the failures concentrate, the best first. Each is looked for among the rows that the others leave. */
export function concentrationsIn(sample: Sample): Condition[][] {
  const search = new SegmentSearch(sample);
  const found: Condition[][] = [];
  const failing = [...sample.fails.keys()].filter((row) => sample.fails[row]);
  for (let left = [...sample.fails.keys()]; found.length < MOST_CAUSES;) {
    const best = search.bestIn(left);
    if (!best) break;
    const conditions = best.parts.map(({ condition }) => condition);
    const isInside = (row: number): boolean => conditions.every((condition) => meets(condition, row));
    // With most of its failures in an earlier segment, it says that one again.
    if (2 * best.rows.filter((row) => sample.fails[row]).length <= failing.filter(isInside).length) break;
    found.push(conditions);
    left = left.filter((row) => !isInside(row));
  }
  return found;
}

class SegmentSearch {
  private readonly contrast: Contrast;
  private readonly fewest: number;
  private readonly cuts: Cut[];

  constructor(private readonly sample: Sample) {
    this.contrast = new Contrast(sample);
    this.fewest = Math.max(FEWEST_FAILURES, WORTH.share * this.failingIn(this.contrast.all).length);
    this.cuts = [
      ...sample.features.flatMap((feature) => this.byValue(feature)),
      ...sample.features.flatMap((feature) => this.byTime(feature)),
    ];
  }

  bestIn(rows: number[]): Segment | undefined {
    const ranked: { parts: Segment['parts']; score: number }[] = [];
    const consider = (segment: Segment): void => {
      if (!this.isWorthTelling(segment.rows, rows)) return;
      const features = segment.parts.map(({ cut }) => cut.feature);
      const logChance = this.contrast.logChance(segment.rows, rows) + Math.log(this.triesLike(segment));
      const plainness = sum(features.map((feature) => feature.plainness())) / features.length;
      if (logChance < Math.log(FALSE_ALARM)) ranked.push({ parts: segment.parts, score: plainness - logChance });
    };
    for (const single of this.narrowed({ parts: [], rows }, this.cuts)) {
      consider(single);
      const [{ cut, condition }] = single.parts as [Segment['parts'][number]];
      const later = this.cuts.slice(this.cuts.indexOf(cut) + 1).filter(({ feature }) => feature !== cut.feature);
      if ('value' in condition) for (const pair of this.narrowed(single, later)) consider(pair);
    }
    for (const { parts } of ranked.sort((a, b) => b.score - a.score)) {
      const segment = { parts, rows: rows.filter((row) => parts.every(({ condition }) => meets(condition, row))) };
      if (parts.length === 1 || this.needsBoth(segment, rows)) return segment;
    }
    return undefined;
  }

  private *narrowed({ parts, rows }: Segment, cuts: Cut[]): Generator<Segment> {
    const failing = this.failingIn(rows);
    for (const cut of cuts)
      for (const condition of cut.conditionsIn(rows, failing))
        yield { parts: [...parts, { cut, condition }], rows: rows.filter((row) => meets(condition, row)) };
  }

  /** Bonferroni's correction, shared out evenly among columns, so that one with few values needs less proof. */
  private triesLike({ parts }: Segment): number {
    const { length } = this.cuts;
    const choices = parts.reduce((product, { cut }) => product * cut.choices, 1);
    return choices * (parts.length === 1 ? length : (length * (length - 1)) / 2);
  }

  private isWorthTelling(part: number[], whole: number[]): boolean {
    const [[failed, passed], [failedElse, passedElse]] = this.contrast.estimate(part, whole);
    return (
      this.failingIn(part).length >= this.fewest &&
      failed + passed <= LARGEST_SHARE * this.sample.checked &&
      failed * (failedElse + passedElse) >= WORTH.rate * failedElse * (failed + passed) &&
      failed * passedElse >= WORTH.odds * failedElse * passed
    );
  }

  /** Whether a pair stands out from the rest of each of its two halves. */
  private needsBoth({ parts, rows }: Segment, among: number[]): boolean {
    return parts.every(({ cut }, index) => {
      const { condition } = parts[1 - index] as Segment['parts'][number];
      const half = among.filter((row) => meets(condition, row));
      const logChance = this.contrast.logChance(rows, half) + Math.log(cut.choices);
      const [[failed, passed], [failedElse, passedElse]] = this.contrast.estimate(rows, half);
      const isHigher = failed * (failedElse + passedElse) >= WORTH.rate * failedElse * (failed + passed);
      return isHigher && logChance < Math.log(NEEDLESS_COLUMN);
    });
  }

  private byValue(feature: Feature): Cut[] {
    const { all } = this.contrast;
    const sizes = new Map<string | null | undefined, number>();
    for (const value of feature.values) sizes.set(value, (sizes.get(value) ?? 0) + 1);
    sizes.delete(undefined);
    const choices = [...sizes.values()].filter((size) => size >= FEWEST_FAILURES).length;
    if (!choices || [...sizes.values()][0] === all.length) return [];
    let fellows: number | undefined;
    const mayName = (value?: string | null): value is string | null =>
      value === null || (value !== undefined && (fellows ??= this.fellowsIn(feature)) >= 1);
    const conditionsIn: Cut['conditionsIn'] = (_, failing) =>
      [...groupBy(failing, (row) => feature.values[row])].flatMap(([value, { length }]) =>
        length >= this.fewest && mayName(value) ? [{ feature, value }] : [],
      );
    return [{ feature, choices, conditionsIn }];
  }

  /** How many other rows have the same value as a row, on average. A sample tells that, where it cannot tell how many values there are. */
  private fellowsIn({ values }: Feature): number {
    const weights = new Map<string, number>();
    let pairs = 0;
    for (const [row, value] of values.entries()) {
      if (typeof value !== 'string') continue;
      const [own, earlier] = [this.contrast.weightOf(row), weights.get(value) ?? 0];
      pairs += 2 * own * earlier;
      weights.set(value, earlier + own);
    }
    return pairs / sum(weights.values());
  }

  private byTime(feature: Feature): Cut[] {
    const { times, zone } = feature;
    if (!times) return [];
    const moments = times
      .map((time, row) => ({ row, time, fails: !!this.sample.fails[row] }))
      .filter(({ time }) => !Number.isNaN(time))
      .sort((a, b) => a.time - b.time);
    const conditionsIn: Cut['conditionsIn'] = (rows) => {
      const isAmong = maskOf(rows, times.length);
      const since = onsetOf(
        moments.filter(({ row }) => isAmong[row]),
        zone,
      );
      return since === undefined ? [] : [{ feature, since }];
    };
    // The likeliest start is always that of a failing row.
    return [
      { feature, choices: new Set(this.failingIn(this.contrast.all).map((row) => times[row])).size, conditionsIn },
    ];
  }

  private failingIn(rows: number[]): number[] {
    return rows.filter((row) => this.sample.fails[row]);
  }
}
