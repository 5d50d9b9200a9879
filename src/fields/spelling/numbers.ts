import type { Values } from '../../sources/scan.js';
import type { Dialect } from '../../sql/dialect.js';
import { and, NEVER, not, when } from '../../sql/predicate.js';
import type { Named } from '../../sql/select.js';
import { predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import { CURRENCY, CURRENCY_NAME, CURRENCY_SIGN, TAKES_DECIMAL_POINT } from './currency.js';
import { countDecorated, undecorated } from './decoration.js';
import { ALL_FIT, bestFitting, type Reading, type Survey } from './survey.js';

type Mark = '.' | ',';

interface Spelling {
  mark: Mark;
  shape: string;
  hasCurrency?: boolean;
  /** Rewrites a value of this shape as a plain number. */
  plain(dialect: Dialect, text: Sql): Sql;
}

const SPACE = '[ \\t\\u00a0\\u202f]';
const PAD = `${SPACE}*`;
const EXPONENT = '(?:[eE][-+]?\\d{1,3})?';
const PLAIN: Spelling = { mark: '.', shape: '^-?\\d+(?:\\.\\d+)?$', plain: (_, text) => text };
const HAS_ONLY_NUMBER_SIGNS = `^[^A-Za-z\\d]*(?:${CURRENCY}[^A-Za-z\\d]*)?\\d[^A-DF-Za-df-z]*(?:${CURRENCY}[^A-Za-z]*)?$`;

function spellingsWith(mark: Mark): Spelling[] {
  const [point, separator] = mark === '.' ? ['\\.', ','] : [',', '\\.'];
  const groups = `[1-9]\\d{0,2}(?:[${separator} \\u00a0\\u202f'’]\\d{3})+`;
  const lakhs = mark === '.' ? '|[1-9]\\d?(?:,\\d\\d)+,\\d{3}' : '';
  const amount = `(?:(?:\\d+|${groups}${lakhs})(?:${point}\\d+)?|${point}\\d+)`;
  const plain: Spelling['plain'] = (dialect, text) => {
    const signFirst = dialect.replace(text, '^([^-−(eE]*)[-−(]', '-$1');
    const digits = dialect.replace(signFirst, `[^-\\d${point}eE]`, '');
    return mark === ',' ? sql`replace(${digits}, ',', '.')` : digits;
  };
  // Its name may hold a dot or an E, and whole crowns are written as 120,- Kč.
  const withoutCurrency: Spelling['plain'] = (dialect, text) =>
    plain(dialect, dialect.replace(text, `${CURRENCY}|${point}-`, ''));
  const spelled = (shapes: string[], rewrite: Spelling['plain']): Spelling[] =>
    shapes.map((shape) => ({
      mark,
      shape: `^${PAD}(?:${shape})${PAD}$`,
      plain: rewrite,
      hasCurrency: rewrite === withoutCurrency,
    }));
  // Without the space, RM101 would be an amount.
  const before = `(?:${CURRENCY_SIGN}${PAD}|${CURRENCY_NAME}${SPACE}+)`;
  const alone = [`[-+−]?(?:${amount}|\\d+${point})${EXPONENT}`, `${amount}|\\(${amount}\\)`, `${amount}-?`];
  const share = `[-+−]?${amount}${PAD}%`;
  const currencyFirst = `(?:[-+−]?${PAD}${before}|${before}[-−]${PAD})${amount}|\\(${before}${amount}\\)`;
  const currencyLast = `[-+−]?${amount}(?:${point}-)?${PAD}${CURRENCY}`;
  return [...spelled([...alone, share], plain), ...spelled([currencyFirst, currencyLast], withoutCurrency)];
}

export interface NumberReading extends Reading {
  /** `sql` without its guard, for a value that is known to fit. */
  unguarded: Sql;
  /** The text that the numbers were read from. */
  text: Sql;
  mixesCurrencies?: boolean;
  /** Whether all are like `RM 101`, which may as well be a room. */
  mayBeCodes?: boolean;
}

export interface NumberHints {
  decimal?: Mark;
  dotMayGroup?: boolean;
}

/** Finds how a column spells its numbers, and reads them as exact decimals. */
export async function readNumbers(survey: Survey, hints: NumberHints): Promise<NumberReading> {
  const { decimal, dotMayGroup } = hints;
  const { dialect, text, known } = survey;
  const mayBeGrouped = (scale: number): boolean => !!dotMayGroup && !decimal && scale === 3;
  if (known?.type === 'number' && !(decimal === ',' && known.scale) && !mayBeGrouped(known.scale)) {
    const number = dialect.toDecimal(known.value, known.scale);
    return { ...ALL_FIT, sql: number, unguarded: number, text };
  }

  const isPlain = dialect.matches(text, PLAIN.shape);
  const point = sql`nullif(position('.' in ${text}), 0)`;
  const first = await survey.measure({
    present: survey.present,
    plain: dialect.countIf(isPlain),
    others: sql`count(case when ${isPlain} then null when ${dialect.matches(text, HAS_ONLY_NUMBER_SIGNS)} then 1 end)`,
    decorated: countDecorated(survey, isPlain),
    scale: sql`max(${when(isPlain, sql`${dialect.length(text)} - ${point}`)})`,
    whole: sql`max(${when(isPlain, sql`coalesce(${point} - 1, ${dialect.length(text)})`)})`,
  });
  if (first.decorated !== '0' && !survey.isPlain) return readNumbers(undecorated(survey), hints);
  const present = Number(first.present);
  if (decimal !== ',' && first.others === '0' && !mayBeGrouped(Number(first.scale))) {
    return reading(survey, PLAIN, { ...first, written: first.whole ?? null }, Number(first.plain), present);
  }

  const marks: Mark[] = decimal ? [decimal] : ['.', ','];
  const { best, fitting } = await bestFitting(survey, marks.flatMap(spellingsWith));
  const [spelling = PLAIN] = best;
  const fits = dialect.matches(text, spelling.shape);
  const rival = best.find(({ mark }) => mark !== spelling.mark);
  const second = await survey.measure({
    commas: dialect.countIf(predicate`${rival ? dialect.matches(text, rival.shape) : NEVER} and ${text} like '%,%'`),
    points: dialect.countIf(predicate`${fits} and ${text} like '%.%'`),
    ...digitsNeeded(dialect, fits, spelling.plain(dialect, text)),
    ...(spelling.hasCurrency && currencyFacts(survey, fits)),
  });
  if (rival && (second.commas !== '0' || ((dotMayGroup || Number(second.mayGroup)) && second.points !== '0'))) {
    throw new UserError(
      `The numbers in "${survey.name}" fit a decimal point and a decimal comma equally, as 1,234 does. ` +
        'Set "decimal" to "." or "," on the source or task.',
    );
  }
  return {
    ...reading(survey, spelling, second, fitting, present),
    mixesCurrencies: second.firstCurrency !== second.lastCurrency,
    mayBeCodes: Number(second.likeCodes) === fitting,
  };
}

function currencyFacts({ dialect, text }: Survey, fits: Predicate): Named {
  const currency = when(fits, dialect.replace(text, `[-+−()\\d.,'’]|${SPACE}`, ''));
  return {
    firstCurrency: sql`min(${currency})`,
    lastCurrency: sql`max(${currency})`,
    mayGroup: dialect.countIf(and(fits, not(dialect.matches(text, TAKES_DECIMAL_POINT)))),
    likeCodes: dialect.countIf(and(fits, dialect.matches(text, '^[A-Za-z]+ \\d+$'))),
  };
}

/** A fixed-width decimal rounds in silence, so the widest value decides its scale. */
function digitsNeeded(dialect: Dialect, fits: Predicate, plain: Sql): Named {
  if (!dialect.decimals) return {};
  const part = (regex: string): Sql => dialect.replace(plain, regex, '$1');
  const whole = dialect.length(part('^-?0*(\\d*).*$'));
  const fraction = dialect.length(part('^-?\\d*\\.?(\\d*).*$'));
  const exponent = sql`coalesce(${dialect.toInteger(sql`nullif(${dialect.replace(plain, '^[^eE]+[eE]?', '')}, '')`)}, 0)`;
  const most = (value: Sql): Sql => sql`max(${when(fits, value)})`;
  return {
    scale: most(sql`${fraction} - ${exponent}`),
    whole: most(sql`${whole} + ${exponent}`),
    written: most(whole),
  };
}

// A double holds whole numbers of this many digits exactly.
const DOUBLE_DIGITS = 15;

function reading(survey: Survey, spelling: Spelling, digits: Values, fitting: number, present: number): NumberReading {
  const { dialect, text, name } = survey;
  const plain = spelling.plain(dialect, text);
  const scale = Math.max(0, Number(digits.scale));
  const limit = dialect.decimals;
  const fitsDecimal = !limit || (scale <= limit.scale && Number(digits.whole) + scale <= limit.digits);
  // Values that span so many orders of magnitude were floating point to begin with.
  if (!fitsDecimal && Number(digits.written) > DOUBLE_DIGITS) {
    throw new UserError(
      `The numbers in "${name}" need more than ${limit.digits} digits, which is the limit on this source. Check them as text.`,
    );
  }
  const allFit = survey.isSnapshot && fitting === present;
  const number = fitsDecimal ? dialect.toDecimal(plain, scale) : dialect.toDouble(plain);
  const guarded = allFit ? number : when(dialect.matches(text, spelling.shape), number);
  return { sql: guarded, unguarded: number, allFit, fitting, present, text };
}
