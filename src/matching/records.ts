import { repeat, type Steps } from '../support/steps.js';
import { Echoes } from './echoes.js';
import { areInitials } from './initials.js';
import { Level, Likeness, SHORTEST_CLOSE } from './likeness.js';
import { NONE, type Vocabulary } from './vocabulary.js';

/** A field with no more values than this only sorts the records, and tells none from the rest. */
const FEW_VALUES = 5;
/** How many records show what a field holds. */
const GLANCE = 1000;

/** The different rows of a table, each with a value's id for each field. */
export class Records {
  readonly size: number;
  /** For each field, how many records have each value. */
  readonly counts: Int32Array[];
  /** Of each word, in bits. */
  private readonly rarity: Float32Array;
  private readonly likeness: Likeness;
  private readonly echoes: Echoes;

  private constructor(
    readonly vocabulary: Vocabulary,
    readonly width: number,
    private readonly cells: Int32Array,
  ) {
    this.size = cells.length / width;
    this.counts = Array.from({ length: width }, () => new Int32Array(vocabulary.size));
    this.rarity = new Float32Array(vocabulary.size);
    this.likeness = new Likeness(vocabulary, this.rarity);
    this.echoes = new Echoes(vocabulary, (record, field) => this.valueOf(record, field), this);
  }

  static *of(vocabulary: Vocabulary, width: number, cells: Int32Array): Steps<Records> {
    const records = new Records(vocabulary, width, cells);
    const uses = new Int32Array(vocabulary.size);
    yield* repeat(cells.length, (at) => {
      const value = cells[at] as number;
      ((records.counts[at % width] as Int32Array)[value] as number)++;
      for (const word of vocabulary.words[value] ?? [value]) (uses[word] as number)++;
    });
    // As if the table had a hundred rows more, since the few of a small one say little about what is common.
    yield* repeat(
      uses.length,
      (word) => (records.rarity[word] = Math.log2(1 + (records.size + 100) / (uses[word] || 1))),
    );
    return records;
  }

  valueOf(record: number, field: number): number {
    return this.cells[record * this.width + field] as number;
  }

  /** How many records have this one's value in the field. */
  countOf(record: number, field: number): number {
    return this.counts[field]?.[this.valueOf(record, field)] as number;
  }

  /** How many records have any. */
  filledIn(field: number): number {
    return this.size - (this.counts[field]?.[NONE] as number);
  }

  /** For each field, whether its values are mostly digits. */
  numericFields(): boolean[] {
    const stride = Math.ceil(this.size / GLANCE);
    return this.counts.map((_, field) => {
      let lead = 0;
      for (let record = 0; record < this.size; record += stride) {
        const text = this.vocabulary.texts[this.valueOf(record, field)] as string;
        lead += Math.sign(text.length - 2 * text.replace(/\d/g, '').length);
      }
      return lead > 0;
    });
  }

  /** Whether the field only repeats others, and so is no further one. */
  isCopy(field: number): boolean {
    return this.echoes.copies.has(field);
  }

  /** The only field that tells records apart, if its values are long enough for two slips to leave them `close`. */
  loneField(): number | undefined {
    const sizes = this.counts.map((counts) => counts.reduce((size, count) => size + Math.sign(count), 0));
    const [field, other] = sizes.flatMap((size, place) => (size > FEW_VALUES && !this.isCopy(place) ? place : []));
    if (field === undefined || other !== undefined) return undefined;
    let long = 0;
    for (let record = 0; record < this.size; record++)
      if ((this.vocabulary.texts[this.valueOf(record, field)] as string).length >= SHORTEST_CLOSE) long++;
    return 2 * long > this.filledIn(field) ? field : undefined;
  }

  /** As a surname or a town is, and a code is not. */
  isOneWord(record: number, field: number): boolean {
    const value = this.valueOf(record, field);
    return !this.vocabulary.words[value] && !/\d/.test(this.vocabulary.texts[value] as string);
  }

  /** The fields of which this one is usually a part. */
  wholesOf(field: number): number[] {
    return this.echoes.repeatsOf(field);
  }

  /** The evidence of each field. One that only repeats others has none. */
  compare(a: number, b: number): Level[] {
    const levels = this.levelsOf(a, b);
    this.echoes.discount(a, b, levels);
    return levels;
  }

  /** Whether both fill these fields, with the same values. */
  areEqual(a: number, b: number, fields: number[]): boolean {
    return fields.every((field) => this.likeness.of(this.valueOf(a, field), this.valueOf(b, field)) === Level.same);
  }

  /** A swap is one slip, so only the first of its fields has the level `moved`. The second is added to `swapped`. */
  private levelsOf(a: number, b: number, swapped?: number[]): Level[] {
    const levels: Level[] = [];
    const open: number[] = [];
    for (let field = 0; field < this.width; field++) {
      const level = this.likeness.of(this.valueOf(a, field), this.valueOf(b, field));
      levels.push(level);
      if (level === Level.missing || level >= Level.faint) open.push(field);
    }
    // Looking for misspelled values in every other field is too slow for all pairs.
    const isPromising = 2 * open.length <= Math.max(this.width, 4);
    const across = (own: number, other: number): Level => {
      const [one, mate] = [this.valueOf(a, own), this.valueOf(b, other)];
      return isPromising || one === mate ? this.likeness.of(one, mate) : Level.other;
    };
    const isAlike = (level: Level): boolean => level === Level.same || level === Level.typo;
    for (const [place, first] of open.entries())
      for (let next = place + 1; next < open.length; next++) {
        const second = open[next] as number;
        const isForward = isAlike(across(first, second));
        if (!isForward && !isAlike(across(second, first))) continue;
        const [own, other] = isForward ? [second, first] : [first, second];
        levels[first] = Level.moved;
        levels[second] = this.likeness.of(this.valueOf(a, own), this.valueOf(b, other));
        swapped?.push(second);
        open.splice(next, 1);
        break;
      }
    for (let field = 0; field < this.width; field++)
      if (levels[field] === Level.typo && this.followsFromOther(a, b, field, levels)) levels[field] = Level.number;
    return levels;
  }

  /** Whether what looks like a slip only echoes a plain difference in another field. */
  private followsFromOther(a: number, b: number, field: number, levels: Level[]): boolean {
    const valuesIn = (place: number): [number, number] => [this.valueOf(a, place), this.valueOf(b, place)];
    return levels.some(
      (level, source) => level >= Level.number && areInitials(this.vocabulary, valuesIn(field), valuesIn(source)),
    );
  }

  /** For people to read: both fields of a swap have moved. */
  explain(a: number, b: number): Level[] {
    const swapped: number[] = [];
    return this.levelsOf(a, b, swapped).map((level, field) =>
      swapped.includes(field) && level <= Level.part ? Level.moved : level,
    );
  }
}
