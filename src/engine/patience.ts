import type { TaskOptions } from '../definitions/options.js';
import { milliseconds, MINUTE, SECOND } from '../support/time.js';
import type { Evaluation } from './result.js';

/** How long to wait before evaluating again, or undefined to take this evaluation as it is. */
export function retryDelay(
  setback: Evaluation['setback'],
  { waitFor, retryAfter }: TaskOptions,
  retries: number,
  waited: number,
): number | undefined {
  if (setback === 'connection')
    return retryAfter[retries] === undefined ? undefined : milliseconds(retryAfter[retries]);
  const left = setback === 'file' && waitFor ? milliseconds(waitFor) - waited : 0;
  // It looks often at first, and then once a minute.
  return left > 0 ? Math.min(left, MINUTE, Math.max(SECOND, waited / 10)) : undefined;
}
