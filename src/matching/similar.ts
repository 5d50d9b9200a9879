import { sum } from '../support/collections.js';
import { repeat, type Steps } from '../support/steps.js';
import { Clusters, type Sides } from './clusters.js';
import { learn } from './learn.js';
import type { Level } from './likeness.js';
import type { Sensitivity } from './match-code.js';
import type { Model } from './model.js';
import { Neighbours } from './neighbours.js';
import { patternsOf } from './patterns.js';
import type { Rows } from './rows.js';
import { Scorer } from './scorer.js';

/** The least odds, in bits, at which two records are linked. */
const THRESHOLDS: Record<Sensitivity, number> = { low: 5, medium: 0, high: -4 };
/** How many records speak for a cluster that another would join. */
const DELEGATES = 4;
/** No single pair decides more than this about two clusters. */
const LOUDEST = 12;

export interface Match {
  row: number;
  /** The first row of its cluster. */
  cluster: number;
  /** How it compares with the row that it is most like. */
  levels: Level[];
}

interface Link {
  a: number;
  b: number;
  weight: number;
}

/** Finds the rows that describe the same thing as another. */
export function* matchRows(
  rows: Rows,
  sensitivity: Sensitivity,
  verdicts: ReadonlyMap<number, Sides> = new Map(),
): Steps<{ matches: Iterable<Match>; model: Model }> {
  const { records, recordOf } = yield* rows.collapsed((row) => [...(verdicts.get(row) ?? [])].sort().join());
  const copies = new Int32Array(records.size);
  for (const record of recordOf) (copies[record] as number)++;
  const copied: number[] = [];
  copies.forEach((count, record) => count > 1 && copied.push(record));

  const neighbours = yield* Neighbours.among(records);
  const shape = { numeric: records.numericFields(), loneField: records.loneField() };
  const model = yield* learn(yield* patternsOf(records, neighbours, copied), shape);
  const [scorer, threshold] = [new Scorer(records, model), THRESHOLDS[sensitivity]];
  const links: Link[] = [];
  yield* repeat(records.size, (a) => {
    for (const b of [...neighbours.matesOf(a), ...((copies[a] as number) > 1 ? [a] : [])]) {
      const weight = scorer.weigh(a, b);
      if (weight > threshold) links.push({ a, b, weight });
    }
  });

  const clusters = new Clusters([...verdicts].map(([row, sides]) => [recordOf[row] as number, sides]));
  const closest = yield* joinStrongestFirst(links, clusters, (a, b) => scorer.weigh(a, b) - threshold);
  function* matches(): Generator<Match> {
    const firstRows = new Map<number, number>();
    for (const [row, record] of recordOf.entries()) {
      const [mate, root] = [closest.get(record), clusters.rootOf(record)];
      if (mate === undefined) continue;
      if (!firstRows.has(root)) firstRows.set(root, row);
      yield { row, cluster: firstRows.get(root) as number, levels: records.explain(record, mate) };
    }
  }
  return { matches: matches(), model };
}

/**
 * One link is not enough to join two clusters: their records must be alike on the whole, or a chain would merge strangers.
 * Returns, for each record that has joined, the one that it was most like.
 */
function* joinStrongestFirst(
  links: Link[],
  clusters: Clusters,
  margin: (a: number, b: number) => number,
): Steps<Map<number, number>> {
  const closest = new Map<number, number>();
  const delegatesOf = (record: number): number[] => {
    const members = clusters.membersWith(record);
    return members.filter((_, index) => index % Math.ceil(members.length / DELEGATES) === 0);
  };
  function mayJoin(a: number, b: number): boolean {
    if (clusters.rootOf(a) === clusters.rootOf(b)) return true;
    const others = delegatesOf(b);
    const margins = delegatesOf(a).flatMap((one) => others.map((other) => margin(one, other)));
    return sum(margins.map((bits) => Math.max(-LOUDEST, Math.min(LOUDEST, bits)))) > 0;
  }
  links.sort((one, other) => other.weight - one.weight || 0);
  yield* repeat(links.length, (index) => {
    const { a, b } = links[index] as Link;
    if (!mayJoin(a, b) || !clusters.join(a, b)) return;
    if (!closest.has(a)) closest.set(a, b);
    if (!closest.has(b)) closest.set(b, a);
  });
  return closest;
}
