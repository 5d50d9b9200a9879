import { doubleMetaphone } from 'double-metaphone';
import { plainDate, plainNumber, signedWords, withFullIpAddresses } from './notation.js';

export const MATCH_TYPES = ['name', 'organization', 'address', 'text', 'phone', 'email'] as const;
export type MatchType = (typeof MATCH_TYPES)[number];
export const SENSITIVITIES = ['low', 'medium', 'high'] as const;
export type Sensitivity = (typeof SENSITIVITIES)[number];

const words = (text: string): Set<string> => new Set(text.split(' '));
const spellings = (text: string): Map<string, string> =>
  new Map(text.split(' ').map((pair) => pair.split(':') as [string, string]));

/** Letters that Unicode does not take apart into a base and an accent. */
const PLAIN_LETTERS = spellings('ß:ss æ:ae œ:oe ø:o ł:l đ:d ð:d þ:th ı:i');
const PLUS_AFTER_WORD = /(?<=[\p{L}\d+])\+(?![\p{L}\d])/gu;
const TITLES = words('mr mrs ms miss dr prof sir ing mgr phd md');
const LEGAL_FORMS = words(
  'inc incorporated llc llp lp ltd limited plc corp corporation co company gmbh ag kg ug sa sas sarl srl spa sl bv nv ab as oy aps sro spol zoo sp pty pvt and',
);
const SHORT_FORMS: Partial<Record<MatchType, Map<string, string>>> = {
  organization: spellings(
    'international:intl saint:st centre:ctr center:ctr university:univ hospital:hosp medical:med brothers:bros department:dept association:assn manufacturing:mfg national:natl',
  ),
  address: spellings(
    'street:st saint:st strasse:str avenue:ave av:ave road:rd boulevard:blvd drive:dr lane:ln court:ct place:pl square:sq highway:hwy parkway:pkwy suite:ste apartment:apt floor:fl building:bldg north:n south:s east:e west:w northeast:ne northwest:nw southeast:se southwest:sw first:1st second:2nd third:3rd',
  ),
};

export const isLegalForm = (word: string): boolean => LEGAL_FORMS.has(word);

/**
 * Two values match if their first codes are equal, or their second. The first ignores the order of words, and the second
 * where the spaces fall, as in "Wal-Mart" and "Walmart".
 */
export function matchCodes(value: string, type: MatchType, sensitivity: Sensitivity): [string, string] {
  if (type === 'phone' || type === 'email') {
    const code = (type === 'phone' ? phoneCode : emailCode)(value, sensitivity) || value;
    return [code, code];
  }
  const parts = wordsOf(value, type);
  // Text without a letter or digit matches only itself.
  if (!parts.length) return [value, value];
  // In an address, 12/3 is not 3/12, and 1 23 is not 12 3.
  const numbers = parts.filter((word) => /\d/.test(word)).join(' ');
  const letters = parts.filter((word) => !/\d/.test(word));
  const sounds = letters.map((word) => soundOf(word, sensitivity)).sort();
  return [`${sounds.join(' ')}|${numbers}`, `${letters.join('')}|${numbers}`];
}

/** What `similar` compares of a value. Text without a letter or digit, such as a dash, stands for none. */
export function plainWords(value: string, type: MatchType): string[] {
  if (type === 'phone') return [phoneCode(value, 'medium')];
  // A refund is not its payment, nor is 1.5 15.
  const numbers = plainNumber(value.trim()) ?? plainDate(value.trim());
  if (numbers) return numbers;
  if (type === 'email') return wordsOf(emailCode(value, 'medium'), type);
  // An S20+ is not an S20. Chinese has no spaces, and each character says about as much as a word.
  const spaced = (text: string): string => text.replace(PLUS_AFTER_WORD, ' plus ').replace(/\p{sc=Han}/gu, ' $& ');
  return signedWords(withFullIpAddresses(value), (text) => wordsOf(spaced(text), type));
}

export function wordsOf(value: string, type: MatchType): string[] {
  const plain = value
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f'’]/g, '')
    .replace(/[ßæœøłđðþı]/g, (letter) => PLAIN_LETTERS.get(letter) ?? letter)
    .replaceAll('&', ' and ')
    // Dotted initials, as in "s. r. o." or "P.O.", are one word.
    .replace(/(?<![\p{L}\d])(?:\p{L}\. ?)+\p{L}(?![\p{L}\d])/gu, (initials) =>
      type === 'name' ? initials : initials.replace(/[. ]/g, ''),
    );
  const all = (plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).map((word) => SHORT_FORMS[type]?.get(word) ?? word);
  if (type === 'name') return all.some((word) => !TITLES.has(word)) ? all.filter((word) => !TITLES.has(word)) : all;
  if (type !== 'organization') return all;
  const named = all.filter((word) => word !== 'the');
  const lastOwnWord = named.findLastIndex((word) => !LEGAL_FORMS.has(word));
  return named.slice(0, Math.max(1, lastOwnWord + 1));
}

/** Sound alone would make John and Jane one, and Paul and Paula. So `medium` keeps the first vowel, and a last a or o. */
function soundOf(word: string, sensitivity: Sensitivity): string {
  if (sensitivity === 'low' || !/^[a-z]{3,}$/.test(word)) return word;
  const [sound, otherSound] = doubleMetaphone(word);
  const consonants = (/th/.test(word) ? otherSound : sound) || word;
  return sensitivity === 'high'
    ? consonants
    : consonants + (/[aeiou]/.exec(word.replaceAll('y', 'i'))?.[0] ?? '') + (/[ao]h?$/.exec(word)?.[0][0] ?? '');
}

/** The last digits stay the same with or without a country or trunk prefix. */
function phoneCode(value: string, sensitivity: Sensitivity): string {
  const digits = value
    .replace(/(?<=\d{3})\s*(x|ext\.?)\s*\d{1,5}$|\(0\)/gi, '')
    .replace(/\D/g, '')
    .replace(/^0+/, '');
  return sensitivity === 'low' ? digits : digits.slice(sensitivity === 'medium' ? -9 : -7);
}

function emailCode(value: string, sensitivity: Sensitivity): string {
  const address = value.trim().toLowerCase();
  const untagged = sensitivity === 'low' ? address : address.replace(/\+[^@]*@/, '@');
  return sensitivity === 'high' ? untagged.replace(/[._-](?=[^@]*@)/g, '') : untagged;
}
