import { CURRENCY } from './currency.js';
import type { Survey } from './survey.js';

const DIGIT = '[0-9０-９]';
const MARK = '[^A-Za-z0-9０-９]';
const MONTH_FIRST = `[A-Za-z]{3,9}${MARK}{1,3}${DIGIT}{1,2}${MARK}{1,3}${DIGIT}`;
/** How every spelling of a number or date starts. */
const MAY_BE_VALUE = `^${MARK}*(?:(?:${CURRENCY}${MARK}*)?${DIGIT}|${MONTH_FIRST})`;

/** Whether half of its values or more cannot be numbers or dates. One test tells that, where trying each spelling takes dozens. */
export async function isMostlyWords({ dialect, text, present, measure }: Survey): Promise<boolean> {
  const counts = await measure({ present, candidates: dialect.countIf(dialect.matches(text, MAY_BE_VALUE)) });
  return counts.present !== '0' && Number(counts.candidates) <= Number(counts.present) / 2;
}
