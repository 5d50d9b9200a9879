import { DAY, HOUR, SECOND } from '../../support/time.js';

const FIRST_WAIT = 10 * SECOND;
const LONGEST_WAIT = HOUR;
const GIVE_UP_AFTER = DAY;

/** When to try again after a failed attempt; undefined once it has failed for a day. */
export function nextAttempt(attempts: number, failingSince: Date, now: Date, retryAfter = 0): Date | undefined {
  if (now.getTime() - failingSince.getTime() >= GIVE_UP_AFTER) return undefined;
  return new Date(now.getTime() + Math.min(LONGEST_WAIT, Math.max(retryAfter, FIRST_WAIT * 2 ** (attempts - 1))));
}
