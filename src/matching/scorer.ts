import { Level } from './likeness.js';
import { chancesOf, weightOf, type Model } from './model.js';
import type { Records } from './records.js';
import { NONE } from './vocabulary.js';

/** About how many other spellings a value might be mistaken for. */
const MISSPELLINGS = 5;
/** In bits, and below every threshold. */
const UNPROVEN = -5;
/** At most this share of strangers agree in a field that tells things apart. It takes some hundred rows to show. */
const IDENTIFYING = 2e-5;

const isAlike = (level: Level): boolean => level !== Level.missing && level < Level.number;

/** How often a value that one record has would turn up again by chance, after Good and Turing. At most once. */
function recurrenceIn(counts: Int32Array): number {
  let [once, twice] = [0, 0];
  for (const count of counts.subarray(NONE + 1))
    if (count === 1) once++;
    else if (count === 2) twice++;
  return Math.min(1, (2 * (twice + 1)) / once);
}

/** Weighs pairs of records. Agreeing on a rare value counts for more than agreeing on a common one. */
export class Scorer {
  /** The fields that any record fills. */
  private readonly used: number[];
  /** How many of those do not just repeat others. */
  private readonly breadth: number;
  private readonly recurrences: number[];

  constructor(
    private readonly records: Records,
    private readonly model: Model,
  ) {
    this.used = records.counts.flatMap((_, field) => (records.filledIn(field) ? field : []));
    this.breadth = this.used.filter((field) => !records.isCopy(field)).length;
    this.recurrences = records.counts.map(recurrenceIn);
  }

  /** The odds that they are duplicates, in bits. */
  weigh(a: number, b: number): number {
    const { records, model, used } = this;
    const levels = records.compare(a, b);
    // Equal in every field, they are duplicates however common their values are.
    if (used.length && levels.every((level) => level <= Level.same) && records.areEqual(a, b, used)) return Infinity;
    if (this.restsOnTooLittle(a, levels)) return UNPROVEN;
    const u = chancesOf(model.u, levels).map((usual, field) => {
      const level = levels[field] as Level;
      if (level === Level.missing || level > Level.part) return usual;
      const filled = records.filledIn(field);
      const counts = [records.countOf(a, field), records.countOf(b, field)];
      if (level === Level.same)
        return (
          Math.max(0, Math.max(...counts) - 2) / filled + Math.min(usual, (this.recurrences[field] as number) / filled)
        );
      // A spelling that other records have too is less likely to be a slip.
      const others = Math.min(...counts) - 1;
      return Math.min(1, usual + (MISSPELLINGS * others) / filled);
    });
    return weightOf(model, levels, u);
  }

  /** Some strangers are a little alike in every field. So the table must have room for a duplicate with no field the same. */
  private isOnlyVaguelyAlike(levels: Level[]): boolean {
    if (levels.includes(Level.same) || !levels.some((level) => level >= Level.number)) return false;
    const { duplicates, m } = this.model;
    const unequal = (field: number): number => (levels[field] ? 1 - (m[field]?.[Level.same] as number) : 1);
    return this.used.reduce((pairs, field) => pairs * unequal(field), duplicates) < 1;
  }

  private restsOnTooLittle(record: number, levels: Level[]): boolean {
    const { records, model, breadth } = this;
    const field = levels.findIndex(isAlike);
    if (field < 0 || this.isOnlyVaguelyAlike(levels)) return true;
    if (levels.findLastIndex(isAlike) !== field) return false;
    // One field of many proves nothing, though in a small table any value looks rare.
    if (breadth > 2 && levels.filter((level) => level !== Level.missing).length < 2) return true;
    const agreement = model.u[field]?.[Level.same] as number;
    // Nor does a part of a field that differs, such as the town of an address, unless it is a code or a full name.
    const identifies = agreement < IDENTIFYING && !records.isOneWord(record, field);
    if (!identifies && records.wholesOf(field).some((whole) => (levels[whole] as Level) >= Level.number)) return true;
    // Nor does one that strangers share as a rule, such as a maker, where another is plainly different.
    const sharers = agreement * records.filledIn(field);
    return sharers > 1 && levels.some((level) => level >= Level.faint);
  }
}
