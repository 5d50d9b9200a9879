import { logFisher } from '../../../metrics/statistics.js';
import { groupBy, sum } from '../../../support/collections.js';
import { maskOf, type Sample } from './sample.js';

type Tally = [failed: number, passed: number];

/** The failing or the passing rows of one cluster, and how many of them lie in a segment. */
interface Cluster {
  size: number;
  inside: number;
}

/** Holds a part of some rows of a sample against the rest of them. */
export class Contrast {
  readonly all: number[];
  /** How many of the result's rows a failing row stands for, and a passing one. */
  private readonly weights: Tally;
  private readonly failures = new WeakMap<number[], number>();
  private readonly clustered = new WeakMap<number[], [number[][], number[][]]>();

  constructor(private readonly sample: Sample) {
    this.all = [...sample.fails.keys()];
    const [failing, passing] = this.tally(this.all);
    this.weights = [sample.failed / failing, (sample.checked - sample.failed) / passing];
  }

  weightOf(row: number): number {
    return this.weights[this.sample.fails[row] ? 0 : 1];
  }

  /** Of the result's own rows: those in the part, and the others. */
  estimate(part: number[], whole: number[]): [Tally, Tally] {
    const scaled = ([failed, passed]: Tally): Tally => [failed * this.weights[0], passed * this.weights[1]];
    const [inside, outside] = this.split(part, whole);
    return [scaled(inside), scaled(outside)];
  }

  /** The logarithm of the chance that so many of the failures fall into the part. */
  logChance(part: number[], whole: number[]): number {
    const { clusters } = this.sample;
    if (!clusters) return logFisher(...this.split(part, whole));
    const [failing, passing] = this.clustersIn(part, whole, clusters);
    const likeness = likenessIn(passing);
    const [failedIn, failedOut] = effective(failing, likeness);
    // Passing rows may be one piece of evidence each, or come in clusters too. The less striking view counts.
    const views = [effective(passing, 0), effective(passing, likeness)];
    return Math.max(...views.map(([passedIn, passedOut]) => logFisher([failedIn, passedIn], [failedOut, passedOut])));
  }

  /** The failing clusters of the whole, and the passing ones. */
  private clustersIn(part: number[], whole: number[], clusters: string[]): [Cluster[], Cluster[]] {
    const { fails } = this.sample;
    const sideOf = (side: boolean): number[][] => [
      ...groupBy(
        whole.filter((row) => fails[row] === side),
        (row) => clusters[row],
      ).values(),
    ];
    const sides = this.clustered.get(whole) ?? [sideOf(true), sideOf(false)];
    this.clustered.set(whole, sides);
    const isInside = maskOf(part, fails.length);
    const counted = (rows: number[]): Cluster => ({
      size: rows.length,
      inside: rows.reduce((count, row) => count + Number(isInside[row]), 0),
    });
    return [sides[0].map(counted), sides[1].map(counted)];
  }

  private split(part: number[], whole: number[]): [Tally, Tally] {
    const [inside, all] = [this.tally(part), this.tally(whole)];
    return [inside, [all[0] - inside[0], all[1] - inside[1]]];
  }

  private tally(rows: number[]): Tally {
    const failed = this.failures.get(rows) ?? rows.filter((row) => this.sample.fails[row]).length;
    this.failures.set(rows, failed);
    return [failed, rows.length - failed];
  }
}

/**
 * The intraclass correlation, plus its standard error: 1 if a segment holds whole clusters, as a country does its
 * customers, and near 0 if it cuts across them, as a channel does. It is 1 where there is nothing to tell by.
 */
function likenessIn(all: Cluster[]): number {
  const clusters = all.filter(({ size }) => size > 1);
  const rows = sum(clusters.map(({ size }) => size));
  const share = sum(clusters.map(({ inside }) => inside)) / rows;
  const together = sum(clusters.map(({ size, inside }) => (inside * (inside - 1)) / (size - 1))) / rows;
  const correlation = (together - share ** 2) / (share * (1 - share));
  return Number.isFinite(correlation)
    ? Math.min(1, Math.max(0, correlation) + 1 / Math.sqrt(rows - clusters.length))
    : 1;
}

/** How many independent rows the clusters are worth inside a segment and outside it, by Kish's design effect. */
function effective(clusters: Cluster[], likeness: number): [inside: number, outside: number] {
  let [within, without] = [0, 0];
  for (const { size, inside } of clusters) {
    const effect = 1 + (size - 1) * likeness;
    within += inside / effect;
    without += (size - inside) / effect;
  }
  return [Math.round(within), Math.round(without)];
}
