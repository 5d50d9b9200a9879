import { sum } from '../support/collections.js';

/** Interpolates between neighbours. NaN for no values. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = share * (sorted.length - 1);
  const [low = NaN, high = NaN] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return low + (high - low) * (position % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/** Of a sample. NaN for fewer than two values. */
export function variance(values: readonly number[]): number {
  const mean = sum(values) / values.length;
  return sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1);
}

/** By Stirling's series, which from 8 on is good to seven places. */
function logFactorial(n: number): number {
  if (n < 8) return n < 2 ? 0 : Math.log(n) + logFactorial(n - 1);
  return n * Math.log(n) - n + Math.log(2 * Math.PI * n) / 2 + 1 / (12 * n) - 1 / (360 * n ** 3);
}

const logChoose = (n: number, k: number): number => logFactorial(n) - logFactorial(k) - logFactorial(n - k);

/** How many of a set's members have some trait, and how many do not. */
type Split = [number, number];

/** Fisher's exact test that the first set has more of the trait, as the logarithm of p. It is 0 unless it has. */
export function logFisher([a, b]: Split, [c, d]: Split): number {
  if (a * d <= b * c) return 0;
  let tail = 1;
  for (let step = 0, term = 1; term > 1e-12 * tail; step++) {
    term *= ((b - step) * (c - step)) / ((a + step + 1) * (d + step + 1));
    tail += term;
  }
  return logChoose(a + b, a) + logChoose(c + d, c) - logChoose(a + b + c + d, a + c) + Math.log(tail);
}

/** The logarithm of the chance that a normal value lies this many deviations out on either side. It errs upward. */
export const logNormalTails = (z: number): number =>
  Math.min(0, -(z ** 2) / 2 - Math.log(Math.abs(z) * Math.sqrt(Math.PI / 2)));
