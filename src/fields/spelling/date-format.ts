import { escapeRegex } from '../../sql/regex.js';

/** A format such as `dd.MM.yyyy`, as a regular expression and the way to rewrite its match in ISO order. */
export interface DateFormat {
  format: string;
  shape: string;
  rewrite: string;
  hasMonthNames: boolean;
  hasShortYear: boolean;
}

export const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
export const ZONE = '(?:Z|UTC|[-+](?:0\\d|1[0-4])(?::?[0-5]\\d)?)';

const eitherCase = (word: string): string => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
export const monthShape = (month: string): string => `${eitherCase(month.slice(0, 3))}[a-zA-Z]*\\.?`;

const MERIDIEM = '[aApP][mM]';
const ANY_TIME = `(?:,?[ T]+(\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?(?: ?${MERIDIEM})?(?: ?${ZONE})?))?`;
const TOKEN = /'[^']*'|([A-Za-z])\1*|[^A-Za-z']/g;

/** Beside another number a part has its full width; between separators a leading zero may be left out. */
function partOf(token: string, isPacked: boolean): [name: string, shape: string] | undefined {
  const zero = isPacked ? '0' : '0?';
  if (/^(yyyy|YYYY|y)$/.test(token)) return ['year', '\\d{4}'];
  if (/^(yy|YY)$/.test(token)) return ['year', '\\d\\d'];
  if (/^M{3,4}$/.test(token)) return ['month', '[A-Za-z]{3,9}\\.?'];
  if (/^MM?$/.test(token)) return ['month', `${zero}[1-9]|1[0-2]`];
  if (/^(dd?|DD?)$/.test(token)) return ['day', `${zero}[1-9]|[12]\\d|3[01]`];
  if (/^(HH?|hh?)$/.test(token)) return ['hour', isPacked ? '\\d\\d' : '\\d\\d?'];
  if (token === 'mm') return ['minute', '\\d\\d'];
  if (token === 'ss') return ['second', '\\d\\d'];
  if (/^S+$/.test(token)) return ['fraction', '\\d{1,9}'];
  if (token === 'a') return ['meridiem', MERIDIEM];
  return /^(X+|Z+)$/.test(token) ? ['zone', ZONE] : undefined;
}

/** Undefined if the format is not one that Assay can read. A format without a time still takes values with one. */
export function parseDateFormat(format: string): DateFormat | undefined {
  const tokens = format.match(TOKEN) ?? [];
  const isNumeric = (token = ''): boolean => /^([yYdDHhms]+|MM?)$/.test(token);
  const parts: string[] = [];
  let shape = '';
  for (const [index, token] of tokens.entries()) {
    const part = partOf(token, isNumeric(tokens[index - 1]) || isNumeric(tokens[index + 1]));
    if (part ? parts.includes(part[0]) : /^[A-SU-Za-z]/.test(token)) return undefined;
    if (part) parts.push(part[0]);
    shape += part ? `(${part[1]})` : escapeRegex(token.replaceAll("'", '')) + (token === '.' ? ' ?' : '');
  }
  const group = (name: string, before = ''): string =>
    parts.includes(name) ? `${before}$${parts.indexOf(name) + 1}` : '';
  const hasTime = parts.includes('hour');
  if (!group('year') || !group('month') || hasTime !== parts.includes('minute')) return undefined;

  const clock = group('hour') + group('minute', ':') + group('second', ':') + group('fraction', '.');
  const time = hasTime ? clock + group('meridiem') + group('zone') : `$${parts.length + 1}`;
  return {
    format,
    shape: `^ *${shape}${hasTime ? '' : ANY_TIME} *$`,
    rewrite: `${group('year')}-${group('month')}-${group('day') || '1'} ${time}`,
    hasMonthNames: format.includes('MMM'),
    hasShortYear: tokens.some((token) => /^(yy|YY)$/.test(token)),
  };
}
