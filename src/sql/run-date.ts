import { DateTime } from 'luxon';
import { distinct } from '../support/collections.js';
import { clauseAround, isAmong, nameOf, RUN_DATE, sqlOf, tokensOf, type Syntax, type Token } from './lexer.js';

const COMPARISONS = '= < > <= >= <> != <=> is in like between'.split(' ');
const CONSTANT_WORDS = 'group order limit union not null now current_date current_timestamp'.split(' ');

export const hasRunDate = (text: string): boolean => new RegExp(RUN_DATE).test(text);

/** Puts the run's date into a table or file name. */
export function withDate(text: string, date: DateTime): string {
  return text.replace(new RegExp(RUN_DATE, 'g'), (placeholder) =>
    date.toFormat(placeholder.slice('{date:'.length, -1) || 'yyyy-MM-dd', { locale: 'en-US' }),
  );
}

/** Between them, they have every month and day of the week, and each length of figure. */
const SAMPLE_DATES = Array.from({ length: 24 }, (_, step) =>
  DateTime.utc(2024, 1, 1).plus({ days: 16 * step, hours: step, minutes: step, seconds: step }),
);

/** A glob for the names that a dated one has on any day. */
export function globOfDates(text: string): string {
  return text.replace(new RegExp(RUN_DATE, 'g'), (placeholder) =>
    (placeholder.slice('{date:'.length, -1) || 'yyyy-MM-dd').replace(/'[^']*'|([a-z])\1*/gi, (token) => {
      const shapes = SAMPLE_DATES.map((date) => date.toFormat(token, { locale: 'en-US' }));
      // Quoted text stands for itself.
      if (token.startsWith("'")) return String(shapes[0]);
      return `{${distinct(shapes.map((shape) => shape.replaceAll(',', '\\,').replace(/\d/g, '[0-9]'))).join()}}`;
    }),
  );
}

/** What a bare `{date}` on the left of a comparison is compared with. Undefined for any other token. */
function comparedWith(tokens: Token[], index: number): Token[] | undefined {
  if (tokens[index]?.text !== '{date}') return undefined;
  const { before, after } = clauseAround(tokens, index);
  const isComparison = (token: Token): boolean => isAmong(token, ...COMPARISONS);
  const operator = after.findIndex(isComparison);
  return operator < 0 || before.some(isComparison) ? undefined : after.slice(operator + 1);
}

/** Where the table has a field named `date`, a bare `{date}` on the left of a comparison is that field. */
function isRunDate(tokens: Token[], index: number, hasDateField: boolean): boolean {
  const { kind, text } = tokens[index] as Token;
  return kind !== 'comment' && hasRunDate(text) && !(hasDateField && comparedWith(tokens, index));
}

export function readsRunDate(sql: string, hasDateField: boolean, syntax?: Syntax): boolean {
  return tokensOf(sql, syntax).some((_, index, tokens) => isRunDate(tokens, index, hasDateField));
}

// A word that touches a literal is its type or unit, as in interval '7' day.
const isVariable = (token: Token, index: number, side: Token[]): boolean =>
  !!nameOf(token) &&
  !isAmong(token, ...CONSTANT_WORDS) &&
  ![side[index - 1]?.kind, side[index + 1]?.kind].some((kind) => kind === 'string' || kind === 'number');

/** For use before the table is open. Nobody compares the run's date with a constant, so there it is the field. */
export function seemsToReadRunDate(sql: string): boolean {
  return tokensOf(sql).some(
    (_, index, tokens) => isRunDate(tokens, index, true) || comparedWith(tokens, index)?.some(isVariable),
  );
}

/** Whether a `{date}` is compared with a constant, as only a field would be. */
export function seemsToReadDateField(sql: string, syntax?: Syntax): boolean {
  return tokensOf(sql, syntax).some((_, index, tokens) =>
    comparedWith(tokens, index)?.every((token, at, side) => !isVariable(token, at, side)),
  );
}

/** Puts the run's date into SQL, as a literal unless it is already inside one, or is part of a name. */
export function withDateInSql(sql: string, date: DateTime, hasDateField: boolean, syntax?: Syntax): string {
  const filled = tokensOf(sql, syntax).map((token, index, tokens) => {
    if (!isRunDate(tokens, index, hasDateField)) return token;
    const text = withDate(token.text, date);
    return { ...token, text: /^\{.*\}$/.test(token.text) ? `'${text}'` : text };
  });
  return sqlOf(filled);
}
