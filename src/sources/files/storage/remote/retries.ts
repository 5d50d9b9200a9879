import { setTimeout } from 'node:timers/promises';
import { codeOf, messageOf } from '../../../../support/errors.js';
import { Interrupted, Unusable } from './server.js';

const PAUSES = [200, 1000];

/** Tries again after a break. It gives up after three in a row that have got no further than any before. */
export async function withRetries<T>(work: () => Promise<T>, signal: AbortSignal, progress = () => 0): Promise<T> {
  for (let failures = 0, furthest = 0; ; failures++) {
    try {
      signal.throwIfAborted();
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Interrupted)) throw error;
      if (progress() > furthest) [failures, furthest] = [0, progress()];
      const pause = PAUSES[failures];
      if (pause === undefined) throw new Unusable(`${error.message}. Check the server and the network.`, true);
      await setTimeout(pause, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

/** For an error of the socket. `option` is the one that names the host. */
export function socketFault(error: unknown, option: string): Error {
  const reason = messageOf(error).replace(/\.$/, '');
  if (codeOf(error) === 'ECONNREFUSED')
    return new Unusable(`${reason}. Check that the server is running, and the host and port in "${option}".`, true);
  if (/^(ENOTFOUND|EAI_AGAIN)$/.test(codeOf(error)))
    return new Unusable(`${reason}. Check the host name in "${option}".`, true);
  return new Interrupted(`the connection broke (${reason})`);
}
