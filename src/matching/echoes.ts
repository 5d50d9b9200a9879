import { distinct, sum } from '../support/collections.js';
import { Level } from './likeness.js';
import { NONE, type Vocabulary } from './vocabulary.js';

/** A shorter word turns up in other texts by chance. */
const SHORTEST = 3;
/** How many records show which fields repeat others, and the share of them that must. */
const [GLANCE, USUAL] = [1000, 0.4];
/** Any two texts of one language have words in common. A repeat has so many times more letters than that. */
const OVER_CHANCE = 2;

type ValueOf = (record: number, field: number) => number;

/**
 * Some fields repeat the words of others, as a full name does a surname, or an email address a name. What they
 * repeat is no second piece of evidence, for a match or against it.
 */
export class Echoes {
  /** For each field that repeats others, those others. */
  private readonly sources = new Map<number, number[]>();
  /** Those that usually say nothing more, as a slug does beside a title. */
  readonly copies = new Set<number>();
  /** Those that mostly say something of their own, as an address does beside its town. */
  private readonly telling = new Set<number>();

  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly valueOf: ValueOf,
    { size, width }: { size: number; width: number },
  ) {
    const stride = Math.ceil(size / GLANCE);
    const seen = Array.from({ length: Math.ceil(size / stride) || 0 }, (_, index) => index * stride);
    const fields = Array.from({ length: width }, (_, field) => field);
    for (const field of fields) {
      const sources = fields.filter((source) => source !== field && this.isUsual(seen, field, source));
      if (!sources.length) continue;
      this.sources.set(field, sources);
      const filled = seen.filter((record) => valueOf(record, field) !== NONE);
      const rests = filled.map((record) => this.restOf(record, field, sources));
      if (2 * rests.filter(Boolean).length < filled.length) this.copies.add(field);
      const lengthOf = (texts: string[]): number => sum(texts.map(({ length }) => length));
      if (2 * lengthOf(distinct(rests)) > lengthOf(filled.map((record) => this.textOf(record, field))))
        this.telling.add(field);
    }
  }

  /** Changes the levels of the fields that only repeat what others say of the pair. */
  discount(a: number, b: number, levels: Level[]): void {
    for (const [field, sources] of this.sources) {
      const level = levels[field] as Level;
      if (level === Level.missing) continue;
      const [one, other] = [this.restOf(a, field, sources), this.restOf(b, field, sources)];
      if (!one && !other) levels[field] = Level.missing;
      else if (level !== Level.same && (one === other || level <= Level.part)) {
        const echoed = sources.filter((source) => this.isEchoed(a, b, field, source)).map((source) => levels[source]);
        // A slip that is written twice takes nothing from what else such a field shows.
        if (!echoed.length || (this.telling.has(field) && echoed.every((one) => one === Level.typo))) continue;
        // Another word or number that is written twice is meant so, however alike the rest makes them look.
        if (one === other && !echoed.includes(Level.number)) levels[field] = Level.missing;
        else if (level <= Level.part) levels[field] = Level.number;
      }
    }
  }

  /** The fields that repeat this one. */
  repeatsOf(source: number): number[] {
    return [...this.sources].flatMap(([field, sources]) => (sources.includes(source) ? field : []));
  }

  /** Whether the field often has words of its own record's source, and not just as many of another record's. */
  private isUsual(seen: number[], field: number, source: number): boolean {
    const filled = seen.filter(
      (record) => this.valueOf(record, field) !== NONE && this.valueOf(record, source) !== NONE,
    );
    const repeats = (record: number, place: number): boolean => {
      const [text, part] = [this.textOf(record, field), this.textOf(record, source)];
      if (text.length <= part.length && (text !== part || field < source)) return false;
      const foundOf = (one: number): number =>
        sum(
          this.wordsOf(one, source).map((word) => (word.length >= SHORTEST && text.includes(word) ? word.length : 0)),
        );
      // Far off, since neighbours in a sorted table are alike.
      const stranger = filled[(place + (filled.length >> 1)) % filled.length] as number;
      return foundOf(record) > (this.textOf(stranger, source) === part ? 0 : OVER_CHANCE * foundOf(stranger));
    };
    return filled.filter(repeats).length > USUAL * filled.length;
  }

  /** Whether the source has a word of its own in each record, and the field follows it. */
  private isEchoed(a: number, b: number, field: number, source: number): boolean {
    const repeated = (own: number, other: number): string[] =>
      this.wordsOf(own, source).filter(
        (word) =>
          word.length >= SHORTEST &&
          this.textOf(own, field).includes(word) &&
          !this.wordsOf(other, source).includes(word),
      );
    return repeated(a, b).length > 0 && repeated(b, a).length > 0;
  }

  /** What a value says beyond its sources. */
  private restOf(record: number, field: number, sources: number[]): string {
    const words = sources.flatMap((source) => this.wordsOf(record, source)).sort((a, b) => b.length - a.length);
    return words.reduce((text, word) => text.replace(word, ''), this.textOf(record, field)).trim();
  }

  private textOf(record: number, field: number): string {
    return this.vocabulary.texts[this.valueOf(record, field)] as string;
  }

  private wordsOf(record: number, field: number): string[] {
    const { texts, words } = this.vocabulary;
    const value = this.valueOf(record, field);
    return (words[value] ?? [value]).map((word) => texts[word] as string);
  }
}
