import type { Level } from './likeness.js';
import { chanceAmong, type Kin } from './model.js';

/** Fewer pairs than this move no leaning. */
const NEGLIGIBLE = 1e-3;

/** Counts the pairs that are put down to one kin, and so learns its size and its leanings. */
export class KinTally {
  private pairs = 0;
  private readonly fields: { sharing: number; filled: number }[];

  constructor(readonly kin: Kin) {
    this.fields = kin.leanings.map(() => ({ sharing: 0, filled: 1 }));
  }

  /** `m` and `u` hold the chance of each field's level in duplicates and in strangers. */
  add(levels: Level[], pairs: number, m: number[], u: number[]): void {
    this.pairs += pairs;
    if (pairs < NEGLIGIBLE) return;
    this.fields.forEach((tally, field) => {
      const [leaning, level, shared] = [this.kin.leanings[field], levels[field], m[field] as number];
      if (!leaning || !level) return;
      tally.filled += pairs;
      tally.sharing += (pairs * leaning * shared) / chanceAmong(this.kin, field, level, shared, u[field] as number);
    });
  }

  refined(): Kin {
    return { ...this.kin, pairs: this.pairs, leanings: this.fields.map(({ sharing, filled }) => sharing / filled) };
  }
}
