import { redact } from './secrets.js';

/** The exit status when something could not be checked or recorded, or the config or command line is wrong. */
export const TROUBLE = 2;

/** A fault that the user can mend. Its message names the cause, and is shown without a stack. */
export class UserError extends Error {
  /** The field of the request that is at fault. A page shows the message beside its control. */
  declare readonly field?: string;
}

export class InvalidInput extends UserError {
  constructor(
    override readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

export class NotFound extends UserError {}

/** The request does not fit what is there now. */
export class Conflict extends UserError {}

/** The person's role does not allow it. */
export class Forbidden extends UserError {}

/** The text of any thrown value, safe to show, store and send. */
export function messageOf(error: unknown): string {
  const { message, errors } = (error ?? {}) as { message?: unknown; errors?: unknown[] };
  // Node reports a failed connection to a host with several addresses as an AggregateError without a message.
  if (!message && errors?.length) return messageOf(errors[0]);
  return redact(String(message ?? error));
}

/** The system or driver code of an error, such as `ENOENT` or a SQLSTATE. */
export function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | null)?.code ?? '');
}

export type Attempt<T> = { ok: true; value: T } | { ok: false; error: Error };

/** For a fault that is to become a result, and not to end the work around it. */
export function attempt<T>(work: () => Promise<T>): Promise<Attempt<T>> {
  return work().then(
    (value) => ({ ok: true, value }),
    (error: Error) => ({ ok: false, error }),
  );
}

/** As `attempt`, for work that is done at once. */
export function attemptNow<T>(work: () => T): Attempt<T> {
  try {
    return { ok: true, value: work() };
  } catch (error) {
    return { ok: false, error: error as Error };
  }
}

/** The value, or else the fault is thrown again. */
export function unwrap<T>(outcome: Attempt<T>): T {
  if (!outcome.ok) throw outcome.error;
  return outcome.value;
}
