import { BLANKS, type Dialect } from '../../sql/dialect.js';
import { not, when } from '../../sql/predicate.js';
import { sql, type Sql } from '../../sql/sql.js';
import { distinct, groupBy } from '../../support/collections.js';
import { BLANK, firstFound, ifShort, inAnyCase, rewritten, type Grammar } from './grammar.js';
import { numberingPlans, type Numbering, type NumberingPlans } from './numbering-plans.js';

export const PHONE_PARTS = ['e164', 'callingCode', 'national', 'country', 'extension'] as const;

const BEFORE_EXTENSION = `[,; ]*(?:${inAnyCase('extension|ext[.=]?|x')}|#) ?`;
/** A column of binary fractions prints this after its digits. */
const FRACTION = '^(\\d+)\\.0+$';
/** Phones put these around a number that is copied from their contacts. */
const DIRECTION_MARKS = '\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069';
const NOISE = `${BEFORE_EXTENSION}\\d+${BLANK}*$|^tel:|[${BLANKS}${DIRECTION_MARKS}\\u202f().\\u2010-\\u2015/-]`;

/** As short a pattern as is quickly had, since there are two hundred codes. */
function amongCodes(plans: Numbering[]): string {
  const codes = plans.map(({ callingCode }) => callingCode);
  const byStart = [...groupBy(codes, (code) => code.slice(0, -1))];
  return `(?:${byStart.map(([start, same]) => `${start}[${same.map((code) => code.slice(-1)).join('')}]`).join('|')})`;
}

const digitsOf = ({ lengths }: Numbering): string => `(?:${lengths.map((length) => `\\d{${length}}`).join('|')})`;

/** Each calling code, and then as many digits as it may have. Longer numbers share the last digits with shorter ones. */
function possibleNumbers(plans: Numbering[]): string {
  const lengths = distinct(plans.flatMap((plan) => plan.lengths)).sort((a, b) => b - a);
  const all = lengths.reduce((longer, length, index) => {
    const codes = amongCodes(plans.filter((plan) => plan.lengths.includes(length)));
    return `(?:${longer && `${longer}|`}${codes})\\d{${length - (lengths[index + 1] ?? 0)}}`;
  }, '');
  return `^\\+${all}$`;
}

/** The number without separators, and with a plus and a calling code if it has or can be given them. */
function compact(dialect: Dialect, whole: Sql, { main }: NumberingPlans, home?: Numbering): Sql {
  const exits = ['\\+', home?.exitCode, '00'].filter(Boolean).join('|');
  // As in +44 (0)20.
  const withTrunkZero = amongCodes(main.filter(({ trunkPrefix }) => trunkPrefix === '0'));
  return rewritten(
    dialect,
    ifShort(dialect, whole),
    [FRACTION, '$1'],
    [NOISE, ''],
    [`^(?:${exits})(?:(${withTrunkZero})0)?`, '+$1'],
    ...(home ? [fromHome(home)] : []),
  );
}

/** A number as it is dialled within a country, or with a calling code that has lost its plus. */
function fromHome(home: Numbering): [string, string] {
  const { trunkPrefix, inUse, callingCode } = home;
  const afterTrunk = trunkPrefix ? [`${trunkPrefix}(${digitsOf(home)})`] : [];
  const forms = [...afterTrunk, `(${inUse})`, `${callingCode}(${inUse})`, `(${digitsOf(home)})`];
  return [`^(?:${forms.join('|')})$`, `+${callingCode}${forms.map((_, index) => `$${index + 1}`).join('')}`];
}

/** No source has a lookup that names its key only once. So the answers are written after the number, for a pattern to pick from. */
function countryOf(dialect: Dialect, e164: Sql, { main, minor }: NumberingPlans, split: string): Sql {
  const answers = minor.map(({ country }) => ` ${country}=${country}`).join('');
  const picks = minor.map(({ callingCode, start, country }) => `${callingCode}(?:${start}).* ${country}=`);
  const key = rewritten(
    dialect,
    e164,
    ['^.+$', `$0${answers}`],
    [`^\\+(?:${picks.join('|')})(..).*$`, '$1;'],
    [split, '+$1;'],
  );
  const byKey = [
    ...main.map(({ country = '  ', callingCode }) => `${country}+${callingCode};`),
    ...minor.map(({ country }) => `${country}${country};`),
  ];
  const table = dialect.text(byKey.join(''));
  return sql`trim(substr(${table}, position(${key} in ${table}) - 2, 2))`;
}

/** One phone number, with its calling code or else as it is dialled in `country`. */
export const phoneGrammar: Grammar = async (dialect, whole, { part, country }) => {
  const plans = await numberingPlans();
  const e164 = compact(dialect, whole, plans, country === undefined ? undefined : plans.of(country.toUpperCase()));
  const split = `^\\+(${amongCodes(plans.main)})(.*)$`;
  const parts = {
    e164: () => e164,
    callingCode: () => dialect.replace(e164, split, '$1'),
    national: () => dialect.replace(e164, split, '$2'),
    country: () => countryOf(dialect, e164, plans, split),
    extension: () => firstFound(dialect, whole, `${BEFORE_EXTENSION}(\\d+)${BLANK}*$`, '$1'),
  };
  const fits = dialect.matches(e164, possibleNumbers(plans.main));
  return { part: when(fits, parts[part as keyof typeof parts]()), isUnfit: not(fits) };
};
