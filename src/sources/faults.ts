import { codeOf, messageOf, UserError } from '../support/errors.js';
import { spanInWords } from '../support/time.js';
import type { SourceSettings } from './source.js';

/** The source itself cannot be used, whatever is asked of it. */
export class Unreachable extends UserError {
  constructor(
    readonly source: string,
    reason: string,
    /** Whether trying again shortly might help. A refused password will not mend itself. */
    readonly passing: boolean,
  ) {
    super(`Cannot reach source "${source}": ${reason}`);
  }
}

export class TimedOut extends UserError {
  constructor({ timeout }: SourceSettings) {
    super(
      `The query was cancelled after ${spanInWords(timeout)}. Narrow it with "where" or "window", or raise "timeout".`,
    );
  }
}

/** A file that a later look may find. */
export class NotArrived extends UserError {}

const NETWORK_MENDS: Record<string, string> = {
  ECONNREFUSED: 'Check that the server is running, and the host and port in "url".',
  ENOTFOUND: 'Check the host name in "url".',
  EAI_AGAIN: 'Check the host name in "url".',
};

/** For a failure to connect that is not about the account. */
export function networkFault({ name }: SourceSettings, error: unknown): Unreachable {
  const reason = messageOf(error).replace(/\.$/, '');
  if (/certificate|SSL|TLS/i.test(reason))
    return new Unreachable(name, `${reason}. Check the TLS settings in "url".`, false);
  return new Unreachable(
    name,
    `${reason}. ${NETWORK_MENDS[codeOf(error)] ?? 'Check the server and the network.'}`,
    true,
  );
}

export function refusedLogin({ name }: SourceSettings, error: unknown): Unreachable {
  return new Unreachable(name, `${messageOf(error)}. Check the user, password and database in "url".`, false);
}

/** A database that trips over a value quotes it, and the value may be personal. Keeps only the words before it. */
export function valueFault(error: unknown): UserError {
  const [lead = ''] = messageOf(error).split(/["'`“:\n(]|\s[-+]?\d/);
  return new UserError(
    `The query failed on a value, which is not shown: ${lead.trim() || 'bad data'}. ` +
      'Declare the type of the field and write it as {name}; values that do not convert are then counted.',
  );
}
