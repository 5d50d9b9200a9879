import { logFisher } from '../../../metrics/statistics.js';
import { cached, groupBy, sum } from '../../../support/collections.js';
import type { Feature, Sample } from './sample.js';

type Tally = [failed: number, passed: number];

// Below this, rows of one cluster agree in a column hardly more than any two rows do.
const TIED = 0.2;
const FEWEST_PAIRS = 30;

/** Holds some rows of a sample against others. */
export class Contrast {
  readonly all: number[];
  /** How many of the result's rows each row stands for. */
  readonly weights: number[];
  private readonly asRows: number[];
  /** With each failing cluster as one row, and then with each passing one too. Either may be the fairer. */
  private readonly asClusters: number[][] = [];
  private readonly passingClusters: number[][] = [];
  private readonly ties = new Map<Feature, boolean>();
  private readonly tallies = new Map<number[], WeakMap<number[], Tally>>();

  constructor(private readonly sample: Sample) {
    const { fails, clusters, checked, failed } = sample;
    const failing = fails.filter(Boolean).length;
    this.all = [...fails.keys()];
    this.weights = fails.map((isBad) => (isBad ? failed / failing : (checked - failed) / (fails.length - failing)));
    this.asRows = fails.map(() => 1);
    if (!clusters) return;
    const members = [...groupBy(this.all, (row) => `${fails[row]} ${clusters[row]}`).values()];
    const shares = [...this.asRows];
    for (const rows of members) for (const row of rows) shares[row] = 1 / rows.length;
    this.asClusters = [shares.map((share, row) => (fails[row] ? share : 1)), shares];
    this.passingClusters = members.filter((rows) => rows.length > 1 && !fails[rows[0]]);
  }

  /** An estimate of the result's own rows, in a part and in the rest of a whole. */
  estimate(part: number[], whole: number[]): [Tally, Tally] {
    return this.split(part, whole, this.weights);
  }

  /** The logarithm of the chance that so many of the whole's failures fall into a part, which these features mark. */
  logChance(part: number[], whole: number[], features: Feature[]): number {
    const isClustered = this.asClusters.length && features.some((feature) => this.isTied(feature));
    const chances = (isClustered ? this.asClusters : [this.asRows]).map((weights) => {
      const [[a, b], [c, d]] = this.split(part, whole, weights);
      return logFisher([Math.round(a), Math.round(b)], [Math.round(c), Math.round(d)]);
    });
    return Math.max(...chances);
  }

  private split(part: number[], whole: number[], weights: number[]): [Tally, Tally] {
    const [inside, all] = [this.tally(part, weights), this.tally(whole, weights)];
    return [inside, [Math.max(0, all[0] - inside[0]), Math.max(0, all[1] - inside[1])]];
  }

  private tally(rows: number[], weights: number[]): Tally {
    const known = cached(this.tallies, weights, () => new WeakMap<number[], Tally>());
    const tally = known.get(rows) ?? [0, 0];
    if (!known.has(rows)) for (const row of rows) tally[this.sample.fails[row] ? 0 : 1] += weights[row] as number;
    known.set(rows, tally);
    return tally;
  }

  /**
   * Whether a column goes with the cluster, as a country does with a customer. One that does not, such as the channel
   * of an order, is new evidence in each row. This is Cohen's kappa, over pairs of passing rows.
   */
  private isTied(feature: Feature): boolean {
    return cached(this.ties, feature, () => {
      const { values } = feature;
      const agreements = this.passingClusters.flatMap((rows) =>
        rows.slice(1).map((row, index) => Number(values[row] === values[rows[index] as number])),
      );
      if (feature.times || agreements.length < FEWEST_PAIRS) return true;
      const rows = this.passingClusters.flat();
      const byChance = sum(
        [...groupBy(rows, (row) => values[row]).values()].map(({ length }) => (length / rows.length) ** 2),
      );
      return sum(agreements) / agreements.length - byChance >= TIED * (1 - byChance) - Number.EPSILON;
    });
  }
}
