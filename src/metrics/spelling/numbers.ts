import { when, type Dialect } from '../../sources/dialect.js';
import { UserError } from '../../support/errors.js';
import { bestFitting, type Reading, type Survey } from './survey.js';

type Mark = '.' | ',';

interface Spelling {
  mark: Mark;
  shape: string;
  /** Rewrites a value of this shape as a plain number. */
  plain(dialect: Dialect, text: string): string;
}

const PAD = '[ \\t\\u00a0]*';
const EXPONENT = '(?:[eE][-+]?\\d{1,3})?';
const CURRENCY = '[$€£¥₹]';
const PLAIN: Spelling = {
  mark: '.',
  shape: `^ *[-+]?(?:\\d+\\.?\\d*|\\.\\d+)${EXPONENT} *$`,
  plain: (_, text) => `trim(${text})`,
};

function spellingsWith(mark: Mark): Spelling[] {
  const [point, separator] = mark === '.' ? ['\\.', ','] : [',', '\\.'];
  const groups = `[1-9]\\d{0,2}(?:[${separator} \\u00a0\\u202f'’]\\d{3})+`;
  const lakhs = mark === '.' ? '|[1-9]\\d?(?:,\\d\\d)+,\\d{3}' : '';
  const amount = `(?:(?:\\d+|${groups}${lakhs})(?:${point}\\d+)?|${point}\\d+)`;
  const plain: Spelling['plain'] = (dialect, text) => {
    const signFirst = dialect.replace(text, '^([^-−(eE]*)[-−(]', '-$1');
    const bare = dialect.replace(signFirst, `[^-\\d${point}eE]`, '');
    return mark === ',' ? `replace(${bare}, ',', '.')` : bare;
  };
  return [
    `[-+−]?(?:${amount}|\\d+${point})${EXPONENT}`,
    `${amount}|\\(${amount}\\)`,
    `${amount}-?`,
    `[-−]?${CURRENCY}${PAD}${amount}|${CURRENCY}${PAD}-${amount}|\\(${CURRENCY}${amount}\\)`,
    `[-−]?${amount}${PAD}${CURRENCY}`,
  ].map((shape) => ({ mark, shape: `^${PAD}(?:${shape})${PAD}$`, plain }));
}

export interface NumberHints {
  decimal?: Mark;
  dotMayGroup?: boolean;
}

/** Finds how a column spells its numbers, and reads them as exact decimals. */
export async function readNumbers(survey: Survey, { decimal, dotMayGroup }: NumberHints): Promise<Reading> {
  const { dialect, text } = survey;
  const isPlain = dialect.matches(text, PLAIN.shape);
  const first = await survey.measure({
    present: `count(${text})`,
    plain: dialect.countIf(isPlain),
    spelledOtherwise: dialect.countIf(`not ${isPlain} and ${dialect.matches(text, '^[^A-Za-z]*\\d[^A-DF-Za-df-z]*$')}`),
    ...digitsNeeded(dialect, isPlain, PLAIN.plain(dialect, text)),
  });
  const present = Number(first.present);
  const mayBeGrouped = dotMayGroup && !decimal && (!dialect.decimals || first.scale === '3');
  if (decimal !== ',' && first.spelledOtherwise === '0' && !mayBeGrouped) {
    return { sql: converted(survey, PLAIN, first), fitting: Number(first.plain), present };
  }

  const marks: Mark[] = decimal ? [decimal] : ['.', ','];
  const { best, fitting } = await bestFitting(survey, marks.flatMap(spellingsWith));
  const [spelling = PLAIN] = best;
  const fits = dialect.matches(text, spelling.shape);
  const rival = best.find(({ mark }) => mark !== spelling.mark);
  const second = await survey.measure({
    commas: dialect.countIf(`${rival ? dialect.matches(text, rival.shape) : 'false'} and ${text} like '%,%'`),
    points: dialect.countIf(`${fits} and ${text} like '%.%'`),
    ...digitsNeeded(dialect, fits, spelling.plain(dialect, text)),
  });
  if (rival && (second.commas !== '0' || (dotMayGroup && second.points !== '0'))) {
    throw new UserError(
      `The numbers in "${survey.name}" fit a decimal point and a decimal comma equally, as 1,234 does. ` +
        'Set "decimal" to "." or "," on the source or task.',
    );
  }
  return { sql: converted(survey, spelling, second), fitting, present };
}

/** A fixed-width decimal rounds in silence, so the widest value decides its scale. */
function digitsNeeded(dialect: Dialect, fits: string, plain: string): Record<string, string> {
  if (!dialect.decimals) return {};
  const point = `position('.' in ${plain})`;
  const length = dialect.length(plain);
  const part = (regex: string): string => dialect.replace(plain, regex, '$1');
  const whole = dialect.length(part('^[-+]?0*(\\d*).*$'));
  const exponent = dialect.toInteger(part('^.*[eE]\\+?(-?\\d+)$'));
  const byForm = (withExponent: string, withPoint: string, otherwise: string): string =>
    `max(${when(fits, `case when ${plain} like '%e%' or ${plain} like '%E%' then ${withExponent} when ${point} > 0 then ${withPoint} else ${otherwise} end`)})`;
  return {
    scale: byForm(`${dialect.length(part('^[^.eE]*\\.?(\\d*)[eE].*$'))} - ${exponent}`, `${length} - ${point}`, '0'),
    whole: byForm(`${whole} + ${exponent}`, `${point} - 1`, length),
    written: byForm(whole, `${point} - 1`, length),
  };
}

// A double holds whole numbers of this many digits exactly.
const DOUBLE_DIGITS = 15;

function converted({ dialect, text, name }: Survey, spelling: Spelling, digits: Record<string, string | null>): string {
  const fits = dialect.matches(text, spelling.shape);
  const plain = spelling.plain(dialect, text);
  const scale = Math.max(0, Number(digits.scale ?? 0));
  const limit = dialect.decimals;
  if (!limit || (scale <= limit.scale && Number(digits.whole) + scale <= limit.digits))
    return when(fits, dialect.toDecimal(plain, scale));
  // Values that span so many orders of magnitude were floating point to begin with.
  if (Number(digits.written) <= DOUBLE_DIGITS) return when(fits, dialect.toDouble(plain));
  throw new UserError(
    `The numbers in "${name}" need more than ${limit.digits} digits, which is the limit on this source. Check them as text.`,
  );
}
