import { distinct, groupBy } from '../support/collections.js';
import { wordsOf } from './match-code.js';

const LONGEST_PHRASE = 6;
/** Chinese has no spaces, so each character is a word. */
const WORD = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}'’])+|&/gu;
/** Those that tell `C#` from `C++`, `A+` from `A-` and `-1` from `1`. Between two words they only join them. */
const SIGNS = { before: /(?<![\p{L}\p{N}])[-−](?=\d)/uy, after: /[-−+#]+(?![-−+#\p{L}\p{N}])/uy };

const plainOf = (text: string): string => wordsOf(text.replace(/\p{sc=Han}/gu, ' $& '), 'text').join(' ');

interface Span {
  start: number;
  end: number;
}

const wordsIn = (text: string): Span[] =>
  [...text.matchAll(WORD)].map(({ 0: word, index }) => ({ start: index, end: index + word.length }));

function signsAround(text: string, { start, end }: Span): { before: string; after: string } {
  const at = (signs: RegExp, place: number): string => {
    signs.lastIndex = Math.max(0, place);
    return signs.exec(text)?.[0].replaceAll('−', '-') ?? '';
  };
  return { before: at(SIGNS.before, start - 1), after: at(SIGNS.after, end) };
}

/**
 * Puts the standard form for each variant that stands in a text as whole words, whatever its case and accents. The rest
 * stays as it is written, with its signs.
 */
export function standardiser(pairs: Iterable<readonly [variant: string, standard: string]>): (text: string) => string {
  const given = [...pairs];
  // A standard form stands for itself, or a variant within it would make `New New York`.
  const own = distinct(given.map(([, standard]) => standard)).map((standard) => [standard, standard] as const);
  const all = [...own, ...given].flatMap(([variant, standard]) => {
    const words = wordsIn(variant);
    const span = { start: words[0]?.start ?? 0, end: words.at(-1)?.end ?? 0 };
    const plain = plainOf(variant);
    return plain ? { plain, standard, length: words.length, ...signsAround(variant, span) } : [];
  });
  if (!all.length) return (text) => text;
  // The last that fits wins, which is the one with the most signs.
  all.sort((a, b) => (a.before + a.after).length - (b.before + b.after).length);
  const forms = groupBy(all, ({ plain }) => plain);
  const longest = all.reduce((most, { length }) => Math.max(most, length), LONGEST_PHRASE);
  const firstWords = new Set([...forms.keys()].map((variant) => variant.split(' ')[0]));

  function variantAt(text: string, { start, end }: Span): (Span & { standard: string }) | undefined {
    const found = forms.get(plainOf(text.slice(start, end)))?.findLast((form) => {
      const { before, after } = signsAround(text, { start, end });
      return [before, ''].includes(form.before) && [after, ''].includes(form.after);
    });
    return found && { start: start - found.before.length, end: end + found.after.length, standard: found.standard };
  }

  return (text) => {
    if (
      !plainOf(text)
        .split(' ')
        .some((word) => firstWords.has(word))
    )
      return text;
    const words = wordsIn(text);
    let [rewritten, done] = ['', 0];
    for (const [place, { start }] of words.entries()) {
      if (start < done) continue;
      const phrases = words.slice(place, place + longest);
      const found = phrases.map(({ end }) => variantAt(text, { start, end })).findLast(Boolean);
      if (found) [rewritten, done] = [rewritten + text.slice(done, found.start) + found.standard, found.end];
    }
    return rewritten + text.slice(done);
  };
}
