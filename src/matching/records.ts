import { repeat, type Steps } from '../support/steps.js';
import { Level, Likeness } from './likeness.js';
import { NONE, type Vocabulary } from './vocabulary.js';

/** The different rows of a table, each with a value's id for each field. */
export class Records {
  readonly size: number;
  /** For each field, how many records have each value. */
  readonly counts: Int32Array[];
  /** Of each word, in bits. */
  private readonly rarity: Float32Array;
  private readonly likeness: Likeness;

  private constructor(
    readonly vocabulary: Vocabulary,
    readonly width: number,
    private readonly cells: Int32Array,
  ) {
    this.size = cells.length / width;
    this.counts = Array.from({ length: width }, () => new Int32Array(vocabulary.size));
    this.rarity = new Float32Array(vocabulary.size);
    this.likeness = new Likeness(vocabulary, this.rarity);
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
    yield* repeat(uses.length, (word) => (records.rarity[word] = Math.log2(1 + (records.size + 100) / (uses[word] || 1))));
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

  compare(a: number, b: number): Level[] {
    const levels: Level[] = [];
    for (let field = 0; field < this.width; field++)
      levels.push(this.likeness.of(this.valueOf(a, field), this.valueOf(b, field)));
    const isOpen = (field: number): boolean => levels[field] === Level.missing || (levels[field] as Level) >= Level.faint;
    for (let field = 1; field < this.width; field++)
      for (let other = 0; other < field && isOpen(field); other++)
        if (isOpen(other)) this.crosswise(a, b, field, other, levels);
    return levels;
  }

  /** Where a value of one record stands in another field of the other, the two fields are compared as if swapped. */
  private crosswise(a: number, b: number, field: number, other: number, levels: Level[]): void {
    const [own, mate] = [this.valueOf(a, field), this.valueOf(b, other)];
    const [rest, restMate] = [this.valueOf(a, other), this.valueOf(b, field)];
    const isMoved = own !== NONE && own === mate;
    if (!isMoved && (rest === NONE || rest !== restMate)) return;
    const second = isMoved ? this.likeness.of(rest, restMate) : this.likeness.of(own, mate);
    levels[other] = Level.moved;
    levels[field] = second === Level.missing || second >= Level.number ? second : Level.moved;
  }
}
