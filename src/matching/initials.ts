import type { Vocabulary } from './vocabulary.js';

/** The values that two records have in one field. */
type Values = [number, number];

/**
 * Whether the letters in which two values part are the initials of the words in which two others do. Then they are no
 * slip: `jsmith@` and `msmith@` belong to John Smith and Mary Smith.
 */
export function areInitials({ texts, words }: Vocabulary, values: Values, sources: Values): boolean {
  const [one, other] = values.map((value) => texts[value]) as [string, string];
  if (one.length !== other.length) return false;
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  const [left, right] = sources.map((value) => words[value] ?? [value]) as [number[], number[]];
  const starts = (own: number[], others: number[], text: string): boolean =>
    own.some((word) => texts[word]?.[0] === text[at] && !others.includes(word));
  return starts(left, right, one) && starts(right, left, other);
}
