import { codeOf, messageOf, UserError } from '../support/errors.js';
import { spanInWords } from '../support/time.js';
import { TlsFault } from './server/tls.js';
import type { SourceSettings } from './source.js';

/** The source gave no answer, for a reason that is not in the statement. A part of it would fare no better. */
export class NoAnswer extends UserError {
  constructor(
    message: string,
    /** Whether trying again shortly might help. A refused password will not mend itself. */
    readonly isTransient = false,
  ) {
    super(message);
  }
}

/** The source itself cannot be used, whatever is asked of it. */
export class Unreachable extends NoAnswer {
  constructor(
    readonly source: string,
    reason: string,
    isTransient: boolean,
  ) {
    super(`Cannot reach source "${source}": ${reason}`, isTransient);
  }
}

export class TimedOut extends NoAnswer {
  constructor(
    private readonly settings: SourceSettings,
    /** What the server said, if it was the server that stopped the query. */
    private readonly reason?: string,
  ) {
    super(
      `The query was cancelled after ${spanInWords(settings.timeout)}. Narrow it with "where" or "window", or raise "timeout".`,
    );
  }

  /** Servers report a query that someone cancels, or that meets a limit of their own, just as one that meets Assay's. */
  orStoppedAfter(elapsed: number): NoAnswer {
    if (elapsed >= this.settings.timeout || !this.reason) return this;
    return new NoAnswer(
      `The query was stopped on the server after ${spanInWords(elapsed)}, not by Assay: ${this.reason}`,
    );
  }
}

export class NoSuchTable extends UserError {
  constructor(
    message: string,
    /** As the server has named it, if the message is the server's. */
    readonly table?: string,
  ) {
    super(message);
  }
}

/** Each source words this in its own way, and some by the clause that the name stands in. */
export class NoSuchColumn extends UserError {
  readonly column: string;

  constructor(qualified: string) {
    const column = qualified.slice(qualified.lastIndexOf('.') + 1);
    super(`There is no column "${column}". Correct the name in the SQL.`);
    this.column = column;
  }
}

/** The account lacks a right. */
export class Denied extends UserError {}

/** A file that a later look may find. */
export class NotArrived extends UserError {}

/** What a run has measured so far may be of two versions of the data, so it should start again. */
export class DataChanged extends NotArrived {}

export class TableChanged extends DataChanged {
  constructor() {
    super('The table changed while it was being checked. Run the task after its load has ended.');
  }
}

/** Someone else holds a lock that the statement needs, as a load does. */
export class Locked extends NoAnswer {
  constructor({ timeout }: SourceSettings) {
    super(
      `A table was still locked after ${spanInWords(timeout)}. Run the task after its load, or raise "timeout".`,
      true,
    );
  }
}

export const TLS_MEND =
  'Check the TLS settings in the URL: name your own authority with sslrootcert=FILE, or encrypt without checking the certificate with sslmode=no-verify.';

const NETWORK_MENDS: Record<string, string> = {
  ECONNREFUSED: 'Check that the server is running, and the host and port in "url".',
  ENOTFOUND: 'Check the host name in "url".',
  EAI_AGAIN: 'Check the host name in "url".',
};

/** For a failure to connect that is not about the account. */
export function networkFault({ name }: SourceSettings, error: unknown): Unreachable {
  const reason = messageOf(error).replace(/\.$/, '');
  if (error instanceof TlsFault) return new Unreachable(name, `${reason}.`, false);
  // A server that is restarting, or full, breaks off the handshake.
  const isCutOff = /socket disconnected|error establishing an SSL/.test(reason);
  if (!isCutOff && /certificate|SSL|TLS/i.test(reason)) return new Unreachable(name, `${reason}. ${TLS_MEND}`, false);
  const mend = NETWORK_MENDS[codeOf(error)] ?? 'Check the server and the network.';
  return new Unreachable(name, `${reason}. ${mend}`, true);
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

export function tooOld({ name }: SourceSettings, version: string, oldest: string): Unreachable {
  return new Unreachable(name, `the server is version ${version}, and Assay needs ${oldest} or later.`, false);
}

/** Whether the source has refused one statement, so that another may do better. */
export const isFaultOfStatement = (error: unknown): boolean =>
  error instanceof UserError && !(error instanceof NoAnswer || error instanceof DataChanged);
