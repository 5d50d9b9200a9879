import { distance } from 'fastest-levenshtein';
import { isLabel } from './marks.js';
import { isLegalForm } from './match-code.js';
import { isSameDate } from './notation.js';
import type { Vocabulary } from './vocabulary.js';

/** How two values compare. Up to `typo`, they agree. At `number`, they differ in a number, or in just one word. */
export const Level = {
  missing: 0,
  same: 1,
  typo: 2,
  close: 3,
  part: 4,
  moved: 5,
  number: 6,
  faint: 7,
  other: 8,
} as const;
export type Level = (typeof Level)[keyof typeof Level];
export const LEVEL_COUNT = Level.other + 1;

export const agrees = (level: Level): boolean => level <= Level.typo;

/** Two slips leave values of this length `close`. */
export const SHORTEST_CLOSE = 7;
const LONGEST_COMPARED = 200;
const MOST_WORD_PAIRS = 64;
/** The digits of a local number, at the least, and of a national one whose country has a code of one digit. */
const PHONE = { local: 7, national: 10 };
const DIGIT = /\d/;
const NOT_DIGIT = /[^\d ]/;
const digitsOf = (text: string): string => text.replace(/[^\d.-]/g, '');

/** Long texts are compared from where they part, since many start with the same words. */
function editsBetween(a: string, b: string): number {
  if (a.length <= LONGEST_COMPARED && b.length <= LONGEST_COMPARED) return distance(a, b);
  const shortest = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shortest && a[start] === b[start]) start++;
  while (start + end < shortest && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [one, other] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  const unread = Math.max(0, one.length - LONGEST_COMPARED, other.length - LONGEST_COMPARED);
  return unread + distance(one.slice(0, LONGEST_COMPARED), other.slice(0, LONGEST_COMPARED));
}

/** Two letters that have changed places are one slip. */
export function slipsBetween(a: string, b: string): number {
  const edits = editsBetween(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  let at = 0;
  while (a[at] === b[at]) at++;
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.endsWith(b.slice(at + 2)) ? 1 : 2;
}

/** As `j` is for `john`, and `rd` for `road`. */
function isShortFor(short: string, long: string): boolean {
  if (short.length > long.length) return isShortFor(long, short);
  if (short[0] !== long[0] || DIGIT.test(long)) return false;
  if (long.startsWith(short)) return true;
  let found = 0;
  for (const letter of long) if (letter === short[found]) found++;
  return short.length <= 4 && found === short.length && !/[aeiou]/.test(short.slice(1));
}

function bySpelling(a: string, b: string): Level {
  const length = Math.max(a.length, b.length);
  if (2 * Math.abs(a.length - b.length) > length) return Level.other;
  const slips = slipsBetween(a, b);
  if (slips > 2 && 2 * slips > length) return Level.other;
  if ((DIGIT.test(a) || DIGIT.test(b)) && digitsOf(a) !== digitsOf(b))
    return length < 3 || slips > 2 ? Level.other : slips < 2 ? Level.number : length < 6 ? Level.other : Level.faint;
  if (slips < 2) return length > 4 ? Level.typo : length > 2 ? Level.close : Level.other;
  return slips === 2 && length >= SHORTEST_CLOSE ? Level.close : 2 * slips < length ? Level.faint : Level.other;
}

const unpadded = (digits: string): string => (digits[0] === '0' ? digits.replace(/^0+/, '') : digits);

function byDigits(a: string, b: string): Level {
  const [one, other] = [unpadded(a), unpadded(b)];
  if (one === other || isSameDate(a, b) || isSameDate(b, a)) return Level.same;
  const [spelling, shortest] = [bySpelling(a, b), Math.min(one.length, other.length)];
  // A phone number may lack the code of its area or country. But 05/03/2024 is not a part of 15/03/2024.
  const mayLackCode = a.length !== b.length && shortest >= (spelling === Level.number ? PHONE.national : PHONE.local);
  return mayLackCode && (one.endsWith(other) || other.endsWith(one)) ? Level.part : spelling;
}

/** How far one word stands for another that is not the same, from 0 to 1. */
function creditFor(a: string, b: string): number {
  if (isShortFor(a, b)) return 0.8;
  const level = Math.abs(a.length - b.length) > 2 ? Level.other : bySpelling(a, b);
  return level === Level.typo ? 0.95 : level === Level.close ? 0.8 : 0;
}

/** Compares values by their spelling and by their words, of which the rare ones count for more. */
export class Likeness {
  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly rarity: Float32Array,
  ) {}

  /** `$5` is `5`, but `€5` is another amount. */
  of(a: number, b: number): Level {
    const { amounts } = this.vocabulary;
    if (!amounts.size) return this.byText(a, b);
    const [one, other] = [amounts.get(a), amounts.get(b)];
    const level = this.byText(one?.bare ?? a, other?.bare ?? b);
    return one && other && one.currency !== other.currency && level < Level.number ? Level.number : level;
  }

  private byText(a: number, b: number): Level {
    if (!a || !b) return Level.missing;
    if (a === b) return Level.same;
    const { texts, words } = this.vocabulary;
    const [one, other] = [texts[a] as string, texts[b] as string];
    if (!NOT_DIGIT.test(one) && !NOT_DIGIT.test(other)) return byDigits(one, other);
    const spelling = bySpelling(one, other);
    if (spelling <= Level.close && this.haveOtherLabels(words[a], words[b])) return Level.number;
    if (spelling === Level.typo || spelling === Level.number) return spelling;
    if (!words[a] && !words[b]) return spelling > Level.close && isShortFor(one, other) ? Level.part : spelling;
    const wording = this.byWords(words[a] ?? [a], words[b] ?? [b]);
    return spelling === Level.close && wording > Level.close ? Level.close : wording;
  }

  /** `Part I` and `Part II` differ as `Part 1` and `Part 2` do. */
  private haveOtherLabels(one: number[] = [], other: number[] = []): boolean {
    const isOwnLabel = (word: number, others: number[]): boolean =>
      !others.includes(word) && isLabel(this.vocabulary.texts[word] as string);
    return one.some((word) => isOwnLabel(word, other)) && other.some((word) => isOwnLabel(word, one));
  }

  /** One word in the place of another, as with another colour or given name. A legal form is often just written wrongly. */
  private isReplaced(one: number[], word: number, other: number[], mate: number): boolean {
    const isLegal = [word, mate].some((id) => isLegalForm(this.vocabulary.texts[id] as string));
    return Math.min(one.length, other.length) > 1 && one.indexOf(word) === other.indexOf(mate) && !isLegal;
  }

  private byWords(one: number[], other: number[]): Level {
    const { rarity } = this;
    const { texts } = this.vocabulary;
    const weigh = (words: number[]): number => words.reduce((total, word) => total + (rarity[word] as number), 0);
    const [left, right] = [one.filter((word) => !other.includes(word)), other.filter((word) => !one.includes(word))];
    let [lostLeft, lostRight] = [weigh(left), weigh(right)];
    const unpaired = [...left];
    if (left.length * right.length <= MOST_WORD_PAIRS)
      for (const word of left) {
        let credit = 0;
        const at = right.findIndex((mate) => (credit = creditFor(texts[word] as string, texts[mate] as string)));
        if (at < 0) continue;
        unpaired.splice(unpaired.indexOf(word), 1);
        lostLeft -= credit * (rarity[word] as number);
        lostRight -= credit * (rarity[right.splice(at, 1)[0] as number] as number);
      }
    const [wholeLeft, wholeRight] = [weigh(one), weigh(other)];
    const shared = 1 - (lostLeft + lostRight) / (wholeLeft + wholeRight);
    const within = 1 - Math.min(lostLeft / wholeLeft, lostRight / wholeRight);
    if (shared < 0.35 && within < 0.6) return Level.other;
    const isNumber = (word: number): boolean => DIGIT.test(texts[word] as string);
    if (left.some(isNumber) && right.some(isNumber)) return right.every(isNumber) ? Level.number : Level.faint;
    if (
      unpaired.length === 1 &&
      right.length === 1 &&
      this.isReplaced(one, unpaired[0] as number, other, right[0] as number)
    )
      return Level.number;
    // However common they are, words of its own on each side are no slip.
    const isSlip = shared > 0.95 && !(unpaired.length && right.length);
    return isSlip ? Level.typo : shared > 0.8 ? Level.close : within > 0.78 ? Level.part : Level.faint;
  }
}
