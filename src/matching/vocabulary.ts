/** The id of a missing value. */
export const NONE = 0;

const MOST_WORDS = 40;
/** From so many digits on, a number is a phone number or a date, in which separators do not matter. */
const LONG_NUMBER = /^(?:\D*\d){7}/;

/** The longest stand for a long text, wherever they are in it. */
const tellingAmong = (words: string[]): string[] =>
  words.length > MOST_WORDS
    ? words
        .sort()
        .sort((a, b) => b.length - a.length)
        .slice(0, MOST_WORDS)
    : words;

/** Numbers each different value and word, so that records are lists of integers. Spaces make no difference. */
export class Vocabulary {
  readonly texts = [''];
  /** Only for values of several words. */
  readonly words: (number[] | undefined)[] = [undefined];
  /** The values that are in a currency, each with the id that it would have without. */
  readonly amounts = new Map<number, { currency: string; bare: number }>();
  private readonly ids = new Map([['', NONE]]);

  get size(): number {
    return this.texts.length;
  }

  add(words: string[], currency?: string): number {
    const bare = this.idOfWords(words);
    if (!currency || bare === NONE) return bare;
    const text = this.texts[bare] as string;
    const id = this.idOf(text, `${currency} ${text}`);
    this.words[id] = this.words[bare] ?? [bare];
    this.amounts.set(id, { currency, bare });
    return id;
  }

  private idOfWords(words: string[]): number {
    if (words.length < 2) return this.idOf(words[0] ?? '');
    const spaced = words.join(' ');
    const id = this.idOf(LONG_NUMBER.test(spaced) ? words.join('') : spaced.replace(/(?<!\d) | (?!\d)/g, ''));
    // A stray space must not decide how a common value is split.
    if (words.length < (this.words[id]?.length ?? Infinity))
      this.words[id] = tellingAmong([...new Set(words)]).map((word) => this.idOf(word));
    return id;
  }

  private idOf(text: string, key = text): number {
    const known = this.ids.get(key);
    if (known !== undefined) return known;
    this.ids.set(key, this.size);
    this.words.push(undefined);
    return this.texts.push(text) - 1;
  }
}
