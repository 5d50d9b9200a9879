import { and, isIn, not, or } from '../../sql/predicate.js';
import { sql } from '../../sql/sql.js';
import { CURRENCY_CODES, CURRENCY_SIGN, CURRENCY_WORD } from './currency.js';
import type { Survey } from './survey.js';

const DIGIT = '[0-9０-９]';
const MARK = '[^A-Za-z0-9０-９]';
const MONTH_FIRST = `[A-Za-z]{3,9}${MARK}{1,3}${DIGIT}{1,2}${MARK}{1,3}${DIGIT}`;
/** How every spelling of a number or date starts, unless that is with a currency's code. Those would make it slow. */
const MAY_BE_VALUE = `^${MARK}*(?:(?:(?:${CURRENCY_SIGN}|${CURRENCY_WORD}|${MARK}[A-Z]{3})${MARK}*)?${DIGIT}|${MONTH_FIRST})`;
/** As in a hash or a UUID. No number or date changes from figures to letters so often. */
const MIXED = '[0-9][a-fA-F].*[0-9][a-fA-F].*[0-9][a-fA-F].*[0-9][a-fA-F]';

/** Whether half of its values or more cannot be numbers or dates. A few tests tell that, where trying each spelling takes dozens. */
export async function isMostlyWords({ dialect, text, present, measure }: Survey): Promise<boolean> {
  const { matches, isInMany = isIn } = dialect;
  const hasCode = isInMany(sql`substr(${text}, 1, 3)`, CURRENCY_CODES.map(dialect.text));
  const mayBeValue = or(and(matches(text, MAY_BE_VALUE), not(matches(text, MIXED))), hasCode);
  const counts = await measure({ present, candidates: dialect.countIf(mayBeValue) });
  return counts.present !== '0' && Number(counts.candidates) <= Number(counts.present) / 2;
}
