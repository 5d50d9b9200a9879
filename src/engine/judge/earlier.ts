import { type Status, isFault } from '../../support/status.js';
import type { Result } from '../result.js';

/** The last verdict on one group in a window that is being checked again. Only those with a fault are remembered. Under a mark, its value and bounds are those that were marked. */
export interface EarlierFault extends Pick<Result, 'failed' | 'value' | 'bounds'> {
  at: Date;
  rule: string;
  label: string;
  /** As it would be without a mark. */
  status: Status;
  isMarked: boolean;
}

type Measurement = Pick<Result, 'failed' | 'value' | 'bounds'>;

/** How far the value lies above its bounds, or below them if negative. */
function excessOf({ value, bounds: { min = -Infinity, max = Infinity } = {} }: Measurement): number {
  return Number(value) - Math.min(Math.max(Number(value), min), max);
}

/** More failing rows are not what anyone has seen. Nor is another value, unless it is a number that is out on the same side, and at most twice as far. */
export function isWorse(now: Measurement, before: Measurement): boolean {
  if (now.failed !== null) return now.failed > Number(before.failed);
  const growth = excessOf(now) / excessOf(before);
  return now.value !== before.value && !(growth >= 0 && growth <= 2);
}

/** A fault that was marked as expected passes, for as long as it gets no worse. */
export function heldAgainst(result: Result, before?: EarlierFault): Result {
  if (!before || !isFault(before.status) || !isFault(result.status)) return result;
  if (result.violations?.new || isWorse(result, before)) return result;
  if (!before.isMarked) return { ...result, isKnown: true };
  return {
    ...result,
    status: 'pass',
    rowsSql: undefined,
    excused: result.status,
    marked: { value: before.value, bounds: before.bounds },
    message: `${result.message}${MARKED}`,
  };
}

export const MARKED = '; marked as expected';
