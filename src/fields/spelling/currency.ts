import { escapeRegex } from '../../sql/regex.js';

/** What countries write in place of a sign. */
const WORDS = 'Kč zł kr Kr Ft lei Lei лв руб грн ден Fr Rs Rp RM TL'.split(' ');
/** Codes that are likelier to be an ordinary word. */
const NOT_CODES = 'ALL BOB CUP GEL MAD MOP PEN SOS TOP'.split(' ');
export const CURRENCY_CODES = Intl.supportedValuesOf('currency').filter((code) => !NOT_CODES.includes(code));

/** Such as € or US$. */
export const CURRENCY_SIGN = '(?:[A-Z]{0,3}\\p{Sc}|S/|[円元원])';
/** Such as Kč. */
export const CURRENCY_WORD = `(?:${WORDS.map(escapeRegex).join('|')})\\.?`;
/** The same, or an ISO 4217 code. */
export const CURRENCY_NAME = `(?:${CURRENCY_WORD}|${CURRENCY_CODES.join('|')})`;
export const CURRENCY = `(?:${CURRENCY_SIGN}|${CURRENCY_NAME})`;
/** Beside these, a dot never groups thousands. */
export const TAKES_DECIMAL_POINT = '(?:^|[^A-Z]|US)[$£¥₹]';
