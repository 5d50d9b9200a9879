import type { Dialect } from '../../sql/dialect.js';
import { and, isIn } from '../../sql/predicate.js';
import { predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import { passesGtin, passesLuhn, passesMod97 } from './check-digits.js';
import { currencies, ibanShape, threeLetterCountries, twoLetterCountries } from './code-lists.js';

/** A format that takes more than a pattern to tell. */
export interface Code {
  /** As in "not a valid card number". */
  noun: string;
  /** Whether it is all digits, and so may be kept as a number. */
  isDigits?: boolean;
  /** `isNumber` says that the text was printed from a number, which has no zeros before it. */
  isValid(dialect: Dialect, text: Sql, isNumber: boolean): Promise<Predicate> | Predicate;
}

const without = (dialect: Dialect, text: Sql, separators: string): Sql =>
  [...separators].reduce<Sql>((before, separator) => sql`replace(${before}, ${dialect.text(separator)}, '')`, text);

const GAP = '[ \\u00a0-]?';
const digitsOf = (dialect: Dialect, text: Sql): Sql => without(dialect, text, ' \u00a0-');

const iban: Code = {
  noun: 'IBAN',
  async isValid(dialect, text) {
    const compact = sql`upper(${without(dialect, text, ' \u00a0')})`;
    // In some sources, the capital of a letter from elsewhere is one of these.
    const isPlain = dialect.matches(text, '^[A-Za-z\\d]+(?:[ \\u00a0][A-Za-z\\d]+)*$');
    const hasShape = and(isPlain, dialect.matches(compact, await ibanShape()));
    return predicate`case when ${hasShape} then ${passesMod97(dialect, compact)} else false end`;
  },
};

const card: Code = {
  noun: 'card number',
  isDigits: true,
  isValid: (dialect, text) =>
    and(dialect.matches(text, `^[1-9](?:${GAP}\\d){11,18}$`), passesLuhn(dialect, digitsOf(dialect, text))),
};

const ean: Code = {
  noun: 'EAN',
  isDigits: true,
  isValid: (dialect, text, isNumber) =>
    and(
      dialect.matches(text, isNumber ? '^\\d{7,14}$' : `^\\d(?:${GAP}\\d){7}(?:(?:${GAP}\\d){4,6})?$`),
      // Zeros alone add up too.
      dialect.matches(text, '[1-9]'),
      passesGtin(dialect, digitsOf(dialect, text)),
    ),
};

const listed = (noun: string, ...lists: (() => Promise<string[]>)[]): Code => ({
  noun,
  async isValid({ matches, text: literal, isInMany = isIn }, text) {
    const codes = (await Promise.all(lists.map((list) => list()))).flat();
    return and(matches(text, '^[A-Za-z]+$'), isInMany(sql`upper(${text})`, codes.map(literal)));
  },
});

export const CODES = {
  iban,
  card,
  ean,
  country: listed('country code', twoLetterCountries, threeLetterCountries),
  countryAlpha2: listed('two-letter country code', twoLetterCountries),
  countryAlpha3: listed('three-letter country code', threeLetterCountries),
  currency: listed('currency code', currencies),
};
