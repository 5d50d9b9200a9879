import { highestPassing } from '../support/collections.js';
import { slipsBetween } from './likeness.js';
import { haveOtherLabels, marksOf } from './marks.js';
import { wordsOf } from './match-code.js';

/** How many entries on each side of a value are looked at, in each of the orders. */
const REACH = 250;
/** The letters that a value needs for one slip, for two and for three. */
const LENGTHS = [4, 8, 16];

interface Entry {
  text: string;
  plain: string;
}

const plainOf = (text: string): string => wordsOf(text, 'address').join('');
const backwards = (text: string): string => [...text].reverse().join('');
const slipsAllowedIn = (length: number): number => LENGTHS.filter((least) => length >= least).length;

/** Whether the slips leave each word what it was. `North` is not `South`, nor `Rd` `Ln`, though their texts are long. */
function isMisspelling(text: string, entry: string): boolean {
  const isLike = (word: string, meant: string): boolean => {
    const length = Math.max(word.length, meant.length);
    return slipsBetween(word, meant) <= (length === 3 ? 1 : slipsAllowedIn(length));
  };
  const [written, listed] = [wordsOf(text, 'text'), wordsOf(entry, 'text')];
  const [short, listedShort] = [wordsOf(text, 'address'), wordsOf(entry, 'address')];
  if (haveOtherLabels(text, entry)) return false;
  // The slip may be in a space.
  if (written.length !== listed.length) return text.length === entry.length;
  return written.every((word, place) => short[place] === listedShort[place] || isLike(word, listed[place] as string));
}

/** A list of right values, which finds the one that a wrong value was meant to be. */
export class Register {
  /** By their starts and by their ends, since a slip spoils only one of those. */
  private readonly orders: { sortKey: (plain: string) => string; entries: (Entry & { key: string })[] }[];

  constructor(texts: string[]) {
    const entries = texts.map((text) => ({ text, plain: plainOf(text) }));
    this.orders = [String, ...(texts.length > REACH ? [backwards] : [])].map((sortKey) => ({
      sortKey,
      entries: entries
        .map((entry) => ({ ...entry, key: sortKey(entry.plain) }))
        .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)),
    }));
  }

  /** Undefined if none is near, or two are equally so. */
  nearest(text: string): string | undefined {
    const plain = plainOf(text);
    if (!plain) return undefined;
    let fewest = slipsAllowedIn(plain.length);
    const best = new Set<string>();
    for (const { sortKey, entries } of this.orders) {
      const key = sortKey(plain);
      const place = highestPassing(entries.length - 1, (index) => (entries[index]?.key as string) <= key);
      for (const entry of entries.slice(Math.max(0, place - REACH), place + REACH + 1)) {
        if (Math.abs(entry.plain.length - plain.length) > fewest) continue;
        const slips = slipsBetween(plain, entry.plain);
        if (slips > fewest || marksOf(entry.text) !== marksOf(text)) continue;
        if (slips && !isMisspelling(text, entry.text)) continue;
        if (slips < fewest) best.clear();
        fewest = slips;
        best.add(entry.text);
      }
    }
    return best.size === 1 ? [...best][0] : undefined;
  }
}
