import { Level } from './likeness.js';
import { chancesOf, weightOf, type Model } from './model.js';
import type { Records } from './records.js';

/** About how many other spellings a value might be mistaken for. */
const MISSPELLINGS = 5;
/** In bits, and below every threshold. */
const UNPROVEN = -5;

/** Weighs pairs of records. Agreeing on a rare value counts for more than agreeing on a common one. */
export class Scorer {
  constructor(
    private readonly records: Records,
    private readonly model: Model,
  ) {}

  /** The odds that they are duplicates, in bits. */
  weigh(a: number, b: number): number {
    const { records, model } = this;
    const levels = records.compare(a, b);
    // Equal in every field, they are duplicates however common their values are.
    if (levels.every((level) => level === Level.same)) return Infinity;
    // One field of many proves nothing, though in a small table any value looks rare.
    if (levels.length > 2 && levels.filter((level) => level !== Level.missing).length < 2) return UNPROVEN;
    const u = chancesOf(model.u, levels).map((usual, field) => {
      const level = levels[field] as Level;
      if (level === Level.missing || level > Level.part) return usual;
      const filled = records.filledIn(field);
      const counts = [records.countOf(a, field), records.countOf(b, field)];
      if (level === Level.same) return Math.max(0, Math.max(...counts) - 2) / filled + Math.min(usual, 1 / filled);
      // A spelling that other records have too is less likely to be a slip.
      const others = Math.min(...counts) - 1;
      return Math.min(1, usual + (MISSPELLINGS * others) / filled);
    });
    return weightOf(model, levels, u);
  }
}
