import { wordsOf } from './match-code.js';

const MARKS = /\d+(?:[.,]\d+)*|[\p{S}#%*]|(?<![\p{L}\d])-(?=\d)|-$/gu;

/** A word that numbers things, so that one slip in it makes another. */
export const isLabel = (word: string): boolean => /^([a-z]|[ivx]+|x+[sl]|[a-z]?\d+[a-z]?)$/.test(word);

/** The numbers and signs in a text. With others it is another thing, however alike it looks: `A+` is not `A-`, nor `1.5` `15`. */
export const marksOf = (text: string): string => text.trim().replace(/[`´]/g, '').match(MARKS)?.join(' ') ?? '';

/** As `Block A` and `Block B` have, or `Phase II` and `Phase III`. */
export function haveOtherLabels(a: string, b: string): boolean {
  const [one, other] = [a, b].map((text) => wordsOf(text, 'text')) as [string[], string[]];
  const [left, right] = [one.filter((word) => !other.includes(word)), other.filter((word) => !one.includes(word))];
  return left.length + right.length > 0 && [...left, ...right].every(isLabel);
}
