import { wordsOf } from './match-code.js';

const LONGEST_PHRASE = 6;
const WORD = /[\p{L}\p{M}\p{N}'’]+|&/gu;

const plainOf = (text: string): string => wordsOf(text, 'text').join(' ');

/**
 * Puts the standard form for each variant that stands in a text as whole words, whatever its case and accents. The rest
 * stays as it is written, with its signs.
 */
export function standardiser(pairs: Iterable<readonly [variant: string, standard: string]>): (text: string) => string {
  const forms = new Map([...pairs].map(([variant, standard]) => [plainOf(variant), standard]));
  forms.delete('');
  if (!forms.size) return (text) => text;
  const firstWords = new Set([...forms.keys()].map((variant) => variant.split(' ')[0]));
  return (text) => {
    if (!wordsOf(text, 'text').some((word) => firstWords.has(word))) return text;
    const words = [...text.matchAll(WORD)].map(({ 0: word, index }) => ({ start: index, end: index + word.length }));
    let [rewritten, done] = ['', 0];
    for (const [place, { start }] of words.entries()) {
      if (start < done) continue;
      const formUpTo = ({ end }: { end: number }): string | undefined => forms.get(plainOf(text.slice(start, end)));
      const last = words.slice(place, place + LONGEST_PHRASE).findLast((word) => formUpTo(word) !== undefined);
      if (last) [rewritten, done] = [rewritten + text.slice(done, start) + formUpTo(last), last.end];
    }
    return rewritten + text.slice(done);
  };
}
