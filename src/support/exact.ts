import { Decimal } from 'decimal.js';

/** Decimal arithmetic wider than any source's, printed without exponents. */
export const Exact = Decimal.clone({ precision: 120, toExpNeg: -60, toExpPos: 120 });
export type Exact = Decimal;

export const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?$/i;

/** A JSON number where that keeps every digit, and the text otherwise. */
export function jsonNumber(value: string | null): number | string | null {
  if (value === null || !NUMBER.test(value)) return value;
  const number = Number(value);
  const isSafe = Math.abs(number) <= Number.MAX_SAFE_INTEGER && new Exact(number).eq(value);
  return isSafe ? number : value;
}
