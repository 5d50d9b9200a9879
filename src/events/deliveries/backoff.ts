import { Failure, NotStarted, Permanent } from '../../actions/action.js';
import { messageOf } from '../../support/errors.js';
import { BadAnswer } from '../../support/http.js';
import { DAY, HOUR, SECOND } from '../../support/time.js';
import { Delivery } from './entities.js';

const FIRST_WAIT = 10 * SECOND;
const LONGEST_WAIT = HOUR;
const GIVE_UP_AFTER = DAY;

/** When to try again after a failed attempt; undefined once it has failed for a day. */
export function nextAttempt(attempts: number, failingSince: Date, now: Date, retryAfter = 0): Date | undefined {
  if (now.getTime() - failingSince.getTime() >= GIVE_UP_AFTER) return undefined;
  return new Date(now.getTime() + Math.min(LONGEST_WAIT, Math.max(retryAfter, FIRST_WAIT * 2 ** (attempts - 1))));
}

type AfterFailure = Pick<Delivery, 'state' | 'dueAt' | 'failingSince' | 'finishedAt' | 'error' | 'output'>;

export function afterFailure(
  { attempts, atMostOnce, failingSince }: Delivery,
  error: unknown,
  now: Date,
): AfterFailure {
  const mayRepeat = error instanceof NotStarted || !(atMostOnce || error instanceof Permanent);
  const retryAfter = error instanceof BadAnswer ? error.retryAfter : undefined;
  const next = mayRepeat ? nextAttempt(attempts, failingSince ?? now, now, retryAfter) : undefined;
  return {
    state: next ? 'queued' : 'dead',
    dueAt: next ?? now,
    failingSince: failingSince ?? now,
    finishedAt: next ? null : now,
    error: messageOf(error).replaceAll('\0', ''),
    output: error instanceof Failure ? (error.output ?? null) : null,
  };
}
