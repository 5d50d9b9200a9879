import { isValidIBAN } from 'ibantools';
import isEAN from 'validator/lib/isEAN.js';
import { CountryCodes } from 'validator/lib/isISO31661Alpha2.js';
import isISO31661Alpha3 from 'validator/lib/isISO31661Alpha3.js';
import isISO4217 from 'validator/lib/isISO4217.js';
import isLuhnNumber from 'validator/lib/isLuhnNumber.js';
import { CODES } from '../../fields/codes/codes.js';
import { spaced } from '../profile/meaning.js';
import { totalOf } from '../profile/profile.js';
import { brokenUnless, type Column, type Draft } from './suggestion.js';

const MOST_INVALID = 0.1;
const COUNTRY = /(^| )(country|nationality|citizenship)( |$)/;

/** Chance makes a check digit or a short code of much else, so for most of these the column's name must agree. */
const CANDIDATES: { format: keyof typeof CODES; name?: RegExp; fits: (text: string) => boolean }[] = [
  { format: 'iban', fits: (text) => isValidIBAN(text.replaceAll(' ', '').toUpperCase()) },
  {
    format: 'card',
    name: /(^| )(card|pan|cc)( |$)/,
    fits: (text) => /^[1-9]([ -]?\d){11,18}$/.test(text) && isLuhnNumber.default(text),
  },
  {
    format: 'ean',
    name: /(^| )(ean|gtin|upc|bar ?code|isbn)( |$)/,
    fits: (text) => /^(\d{8}|\d{12,14})$/.test(text) && isEAN.default(text.padStart(14, '0')),
  },
  { format: 'countryAlpha2', name: COUNTRY, fits: (text) => (CountryCodes as Set<string>).has(text.toUpperCase()) },
  { format: 'countryAlpha3', name: COUNTRY, fits: (text) => isISO31661Alpha3.default(text) },
  { format: 'currency', name: /(^| )(currency|ccy)( |$)/, fits: (text) => isISO4217.default(text) },
];

/** A format with check digits or a list, if nearly all of a column's values have one. */
export function codeDraft({ profile: { name: field }, frequencies }: Column): Draft | undefined {
  const found = CANDIDATES.find(
    ({ name, fits }) =>
      (!name || name.test(spaced(field))) &&
      totalOf(frequencies, (value) => !fits(value)) < MOST_INVALID * totalOf(frequencies),
  );
  return (
    found && {
      label: `is_${spaced(found.format).split(' ')[0]}`,
      rule: { kind: 'format', field, format: found.format },
      reason: `Nearly every value is a valid ${CODES[found.format].noun}.`,
      breaks: brokenUnless(field, found.fits),
      mostFailing: MOST_INVALID,
    }
  );
}
