import { cached } from '../support/collections.js';
import { seededRandom } from '../support/random.js';
import { repeat, type Steps } from '../support/steps.js';
import type { Level } from './likeness.js';
import type { Neighbours } from './neighbours.js';
import type { Records } from './records.js';
import { NONE } from './vocabulary.js';

/** One way in which two records compare, field by field. */
export interface Pattern {
  levels: Level[];
  /** An estimate of how many pairs of the whole table compare so. */
  pairs: number;
  /** Of that estimate, as if it were a count of chance events. */
  variance: number;
  /** Those of the pairs in which a record compares so with a third one too. */
  crowded: number;
}

const DRAWS = { ofNeighbours: 200_000, atRandom: 30_000, ofField: 4000 };

/** The records that have a value in the field, in the order of those values, and where each value starts. */
function* byValue(records: Records, field: number): Steps<{ order: Int32Array; starts: Int32Array }> {
  const starts = Int32Array.from(records.counts[field] as Int32Array);
  let total = 0;
  yield* repeat(starts.length, (value) => (starts[value] = total += starts[value] as number));
  const order = new Int32Array(records.size);
  yield* repeat(records.size, (record) => (order[--(starts[records.valueOf(record, field)] as number)] = record));
  return { order, starts };
}

/**
 * Estimates how all pairs of the table compare, from its neighbours and from draws among the rest: at random, and among
 * those that share a field. Each drawn pair stands for as many as its chance of being drawn says, so blocking biases nothing.
 */
export function* patternsOf(records: Records, neighbours: Neighbours, copied: number[]): Steps<Pattern[]> {
  const { size, width } = records;
  const random = seededRandom(1);
  const below = (limit: number): number => Math.floor(random() * limit);
  const patterns = new Map<string, Pattern>();
  function note(a: number, b: number, pairs: number): Pattern {
    const levels = records.compare(a, b);
    const pattern = cached(patterns, String.fromCharCode(...levels), () => ({
      levels,
      pairs: 0,
      variance: 0,
      crowded: 0,
    }));
    pattern.pairs += pairs;
    pattern.variance += pairs * pairs;
    return pattern;
  }

  const share = Math.min(1, DRAWS.ofNeighbours / (size * neighbours.each));
  yield* repeat(size, (a) => {
    if (random() >= share) return;
    const found = Array.from(neighbours.matesOf(a), (b) => note(a, b, 1 / share));
    for (const pattern of found)
      if (found.indexOf(pattern) !== found.lastIndexOf(pattern)) pattern.crowded += 1 / share;
  });
  yield* repeat(copied.length, (at) => note(copied[at] as number, copied[at] as number, 1));

  const [atRandom, ofField] = [Math.min(DRAWS.atRandom, size * size), Math.min(DRAWS.ofField, 4 * size)];
  function noteDrawn(a: number, b: number): void {
    if (a === b || neighbours.arePaired(a, b)) return;
    let expectedDraws = (2 * atRandom) / size / size;
    for (let field = 0; field < width; field++)
      if (records.valueOf(a, field) !== NONE && records.valueOf(a, field) === records.valueOf(b, field))
        expectedDraws += (2 * ofField) / size / records.countOf(a, field);
    note(a, b, 1 / expectedDraws);
  }
  yield* repeat(atRandom, () => noteDrawn(below(size), below(size)));
  for (let field = 0; field < width; field++) {
    const { order, starts } = yield* byValue(records, field);
    yield* repeat(ofField, () => {
      const a = below(size);
      const value = records.valueOf(a, field);
      if (value !== NONE) noteDrawn(a, order[(starts[value] as number) + below(records.countOf(a, field))] as number);
    });
  }
  return [...patterns.values()];
}
