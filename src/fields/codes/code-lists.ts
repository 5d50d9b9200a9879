import { groupBy } from '../../support/collections.js';

const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
/** ISO 4217 has had these since 2024, and `validator` does not yet. */
const NEW_CURRENCIES = ['XAD', 'XCG', 'ZWG'];

export async function twoLetterCountries(): Promise<string[]> {
  const { CountryCodes } = await import('validator/lib/isISO31661Alpha2.js');
  return [...CountryCodes];
}

/** The library keeps this list to itself. */
export async function threeLetterCountries(): Promise<string[]> {
  const { default: module } = await import('validator/lib/isISO31661Alpha3.js');
  const all = LETTERS.flatMap((a) => LETTERS.flatMap((b) => LETTERS.map((c) => a + b + c)));
  return all.filter((code) => module.default(code));
}

export async function currencies(): Promise<string[]> {
  const { CurrencyCodes } = await import('validator/lib/isISO4217.js');
  return [...new Set([...CurrencyCodes, ...NEW_CURRENCIES])];
}

/** A pattern for an IBAN in capitals, with the length that it has in its country. */
export async function ibanShape(): Promise<string> {
  const { countrySpecs } = await import('ibantools');
  const countries = Object.keys(countrySpecs).filter((country) => countrySpecs[country]?.chars);
  const byLength = [...groupBy(countries, (country) => Number(countrySpecs[country]?.chars))];
  // 00, 01 and 99 leave the same remainders as 97, 98 and 02, but are never given out.
  const checkDigits = '(?:0[2-9]|[1-8]\\d|9[0-8])';
  return `^(?:${byLength.map(([length, same]) => `(?:${same.join('|')})${checkDigits}[A-Z\\d]{${length - 4}}`).join('|')})$`;
}
