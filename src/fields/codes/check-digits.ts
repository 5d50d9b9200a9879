import type { Dialect } from '../../sql/dialect.js';
import { predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';

const DIGITS = [...Array(10).keys()];
const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];

const replaced = ({ text }: Dialect, value: Sql, pairs: [string, string][]): Sql =>
  pairs.reduce((before, [from, to]) => sql`replace(${before}, ${text(from)}, ${text(to)})`, value);

/**
 * Whether the digits add up to a multiple of ten, where every second one from the right counts as `weigh` says. Each is
 * written as that many strokes, so that the value is named once, and not once for each digit.
 */
function addsUp(dialect: Dialect, digits: Sql, weigh: (digit: number) => number): Predicate {
  const marked = dialect.replace(sql`lpad(${digits}, 20, '0')`, '(\\d\\d)', '*$1');
  const strokes = replaced(dialect, marked, [
    ...DIGITS.map((digit): [string, string] => [`*${digit}`, '|'.repeat(weigh(digit) % 10)]),
    ...DIGITS.map((digit): [string, string] => [`${digit}`, '|'.repeat(digit)]),
  ]);
  return predicate`${dialect.length(strokes)} % 10 = 0`;
}

export const passesLuhn = (dialect: Dialect, digits: Sql): Predicate =>
  addsUp(dialect, digits, (digit) => 2 * digit - (digit > 4 ? 9 : 0));

export const passesGtin = (dialect: Dialect, digits: Sql): Predicate => addsUp(dialect, digits, (digit) => 3 * digit);

/** The widest exact number of some sources has 38 digits, and an IBAN makes up to 62. */
const HALF = 32;

/** ISO 7064's MOD 97-10, for an IBAN in capitals. */
export function passesMod97(dialect: Dialect, iban: Sql): Predicate {
  const digits = replaced(
    dialect,
    sql`concat(substr(${iban}, 5), substr(${iban}, 1, 4))`,
    LETTERS.map((letter, index) => [letter, String(10 + index)]),
  );
  const remainder = (start: number): Sql =>
    sql`${dialect.toDecimal(sql`substr(lpad(${digits}, ${2 * HALF}, '0'), ${start}, ${HALF})`, 0)} % 97`;
  return predicate`(${remainder(1)} * ${Number(10n ** BigInt(HALF) % 97n)} + ${remainder(HALF + 1)}) % 97 = 1`;
}
