import { repeat, type Steps } from '../support/steps.js';
import type { Records } from './records.js';
import { searchKeys } from './search-keys.js';

/** How many entries of the index may be read, for each record and at the least. The commonest keys are left out to fit. */
const READS = { each: 250, least: 5_000_000 };
/** How many neighbours a record gets. A small table can afford more. */
const NEIGHBOURS = { fewest: 6, most: 40, inAll: 100_000 };
const BUCKETS_EACH = 16;
const NOBODY = -1;

/** For each key, the records that have it. Keys that share a bucket only add a few strangers to look at. */
class Index {
  private readonly mask: number;
  /** Where each bucket's records end in `entries`, and so where the next one's start. */
  private readonly ends: Int32Array;
  private entries = new Int32Array();

  constructor(private readonly records: Records) {
    this.mask = 2 ** Math.ceil(Math.log2(Math.max(2 ** 12, BUCKETS_EACH * records.size))) - 1;
    this.ends = new Int32Array(this.mask + 1);
  }

  *fill(): Steps<void> {
    const { ends, mask, records } = this;
    const eachKey = (use: (bucket: number, record: number) => void): Steps<void> =>
      repeat(records.size, (record) => {
        for (const keys of searchKeys(records, record)) for (const key of keys) use(key & mask, record);
      });
    yield* eachKey((bucket) => (ends[bucket] as number)++);
    const largest = largestAffordable(ends, Math.max(READS.least, READS.each * records.size));
    const isKept = new Uint8Array(ends.length);
    let total = 0;
    yield* repeat(ends.length, (bucket) => {
      const size = ends[bucket] as number;
      ends[bucket] = total;
      if (size > 1 && size <= largest) [isKept[bucket], total] = [1, total + size];
    });
    this.entries = new Int32Array(total);
    yield* eachKey((bucket, record) => isKept[bucket] && (this.entries[(ends[bucket] as number)++] = record));
  }

  /** Adds to the votes of those that share these keys, and lists them in `met`. A field has one vote, however many keys it has. */
  vote(keys: number[], votes: Float32Array, met: number[]): void {
    const { ends, entries, mask, records } = this;
    const startOf = (key: number): number => (key & mask ? (ends[(key & mask) - 1] as number) : 0);
    const found = keys.filter((key) => (ends[key & mask] as number) > startOf(key));
    for (const key of found) {
      const [start, end] = [startOf(key), ends[key & mask] as number];
      const vote = Math.log2(2 + records.size / (end - start)) / found.length;
      for (let at = start; at < end; at++) {
        const other = entries[at] as number;
        if (votes[other] === 0) met.push(other);
        (votes[other] as number) += vote;
      }
    }
  }
}

/** Each record of a bucket reads all of it. */
function largestAffordable(sizes: Int32Array, budget: number): number {
  const buckets = new Float64Array(Math.ceil(Math.sqrt(budget)));
  for (const size of sizes) if (size < buckets.length) (buckets[size] as number)++;
  let spent = 0;
  const over = buckets.findIndex((count, size) => size > 1 && (spent += count * size * size) > budget);
  return over < 0 ? buckets.length : over - 1;
}

/** The blocking: for each record, the few that share the most rare keys with it. Only those are compared with it. */
export class Neighbours {
  private readonly lists: Int32Array;
  readonly each: number;

  private constructor(size: number) {
    this.each = Math.max(NEIGHBOURS.fewest, Math.min(NEIGHBOURS.most, Math.floor(NEIGHBOURS.inAll / size)));
    this.lists = new Int32Array(size * this.each).fill(NOBODY);
  }

  static *among(records: Records): Steps<Neighbours> {
    const [neighbours, index] = [new Neighbours(records.size), new Index(records)];
    yield* index.fill();
    const votes = new Float32Array(records.size);
    yield* repeat(records.size, (record) => {
      const met: number[] = [];
      for (const keys of searchKeys(records, record)) index.vote(keys, votes, met);
      neighbours.keepBest(record, met, votes);
    });
    return neighbours;
  }

  of(record: number): Int32Array {
    return this.lists.subarray(record * this.each, (record + 1) * this.each);
  }

  arePaired(a: number, b: number): boolean {
    return this.of(a).includes(b) || this.of(b).includes(a);
  }

  /** Over all records, this gives each pair once. */
  matesOf(record: number): Int32Array {
    return this.of(record).filter((other) => other !== NOBODY && (other > record || !this.of(other).includes(record)));
  }

  /** Also clears the votes. */
  private keepBest(record: number, met: number[], votes: Float32Array): void {
    const best = this.of(record);
    const votesAt = (place: number): number => (best[place] === NOBODY ? 0 : (votes[best[place] as number] as number));
    let least = 0;
    for (const other of met) {
      const own = votes[other] as number;
      if (own <= least || other === record) continue;
      let place = this.each - 1;
      for (; place > 0 && votesAt(place - 1) < own; place--) best[place] = best[place - 1] as number;
      best[place] = other;
      least = votesAt(this.each - 1);
    }
    for (const other of met) votes[other] = 0;
  }
}
