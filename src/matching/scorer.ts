import { Level } from './likeness.js';
import { chancesOf, weightOf, type Model } from './model.js';
import type { Records } from './records.js';

/** About how many other spellings a value might be mistaken for. */
const MISSPELLINGS = 5;
/** In bits, and below every threshold. */
const UNPROVEN = -5;

const isAlike = (level: Level): boolean => level !== Level.missing && level < Level.number;

/** Weighs pairs of records. Agreeing on a rare value counts for more than agreeing on a common one. */
export class Scorer {
  /** The fields that any record fills. */
  private readonly used: number[];

  constructor(
    private readonly records: Records,
    private readonly model: Model,
  ) {
    this.used = records.counts.flatMap((_, field) => (records.filledIn(field) ? field : []));
  }

  /** The odds that they are duplicates, in bits. */
  weigh(a: number, b: number): number {
    const { records, model, used } = this;
    const levels = records.compare(a, b);
    // Equal in every field, they are duplicates however common their values are.
    if (used.length && used.every((field) => levels[field] === Level.same)) return Infinity;
    if (this.restsOnTooLittle(levels)) return UNPROVEN;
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

  private restsOnTooLittle(levels: Level[]): boolean {
    const { records, model, used } = this;
    const field = levels.findIndex(isAlike);
    if (field < 0) return true;
    if (levels.findLastIndex(isAlike) !== field) return false;
    // One field of many proves nothing, though in a small table any value looks rare.
    if (used.length > 2 && levels.filter((level) => level !== Level.missing).length < 2) return true;
    // Nor does one that strangers share as a rule, such as a maker, where another is plainly different.
    const sharers = (model.u[field]?.[Level.same] as number) * records.filledIn(field);
    return sharers > 1 && levels.some((level) => level >= Level.faint);
  }
}
