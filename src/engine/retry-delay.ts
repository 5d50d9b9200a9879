import type { TaskOptions } from '../definitions/options.js';
import { milliseconds, MINUTE, SECOND } from '../support/time.js';
import type { Evaluation } from './result.js';

// Reading again waits by itself until the file is still.
const MOST_REREADS = 3;

/** How long to wait before evaluating again, or undefined to take this evaluation as it is. */
export function retryDelay(
  retryReason: Evaluation['retryReason'],
  { waitFor, retryAfter }: TaskOptions,
  retries: number,
  waited: number,
): number | undefined {
  if (retryReason === 'connection')
    return retryAfter[retries] === undefined ? undefined : milliseconds(retryAfter[retries]);
  if (retryReason === 'change' && retries < MOST_REREADS) return 0;
  const left = retryReason && waitFor ? milliseconds(waitFor) - waited : 0;
  // It looks often at first, and then once a minute.
  return left > 0 ? Math.min(left, MINUTE, Math.max(SECOND, waited / 10)) : undefined;
}

/** Data that changed, or a connection that was lost, in any window spoils the run. Only the last one's file is waited for. */
export const retryReasonOf = (evaluations: Evaluation[]): Evaluation['retryReason'] =>
  (['change', 'connection'] as const).find((reason) => evaluations.some(({ retryReason }) => retryReason === reason)) ??
  evaluations.at(-1)?.retryReason;
