import { wordsOf } from './match-code.js';

const LONGEST_PHRASE = 6;

/** Puts the standard form for each variant that stands in a text as whole words, whatever its case and accents. */
export function standardiser(pairs: Iterable<readonly [variant: string, standard: string]>): (text: string) => string {
  const forms = new Map([...pairs].map(([variant, standard]) => [wordsOf(variant, 'text').join(' '), standard]));
  if (!forms.size) return (text) => text;
  return (text) => {
    const words = wordsOf(text, 'text');
    const rewritten: string[] = [];
    let hasVariant = false;
    while (words.length) {
      let length = Math.min(LONGEST_PHRASE, words.length);
      while (length > 1 && !forms.has(words.slice(0, length).join(' '))) length--;
      const phrase = words.splice(0, length).join(' ');
      hasVariant ||= forms.has(phrase);
      rewritten.push(forms.get(phrase) ?? phrase);
    }
    return hasVariant ? rewritten.join(' ') : text;
  };
}
