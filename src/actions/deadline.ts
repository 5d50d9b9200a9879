import { UserError } from '../support/errors.js';
import { milliseconds, MINUTE, SECOND } from '../support/time.js';
import { Failure, NotStarted, type ActionType } from './action.js';

const LONGEST_TIMER = 2 ** 31 - 1;
/** How long work may take to clean up once it is aborted. A call into a dead network disk never returns. */
const GRACE = 2 * SECOND;

export class Overdue extends UserError {
  constructor(timeout: string) {
    super(`It was stopped after ${timeout}, its time limit: the other side had not finished.`);
  }
}

/** Aborts `work` when the time is up or `outer` aborts, and ends then even if `work` does not. */
export async function withDeadline<T>(
  timeout: string,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (outer?.aborted) throw new NotStarted('Assay had to let go of it before it began.');
  const abort = new AbortController();
  const { signal } = abort;
  const pass = (): void => abort.abort(outer?.reason);
  const timers = [setTimeout(() => abort.abort(new Overdue(timeout)), Math.min(milliseconds(timeout), LONGEST_TIMER))];
  const abandoned = new Promise<never>((_, reject) =>
    signal.addEventListener('abort', () => timers.push(setTimeout(reject, GRACE))),
  );
  outer?.addEventListener('abort', pass);
  try {
    return await Promise.race([work(signal), abandoned]);
  } catch (error) {
    // A driver would only say that its connection was closed.
    throw signal.aborted && !(error instanceof Failure) ? signal.reason : error;
  } finally {
    timers.forEach(clearTimeout);
    outer?.removeEventListener('abort', pass);
  }
}

/** Someone is waiting for the answer of a check, however long the real work may take. */
const checkTimeout = (timeout: string): string => (milliseconds(timeout) < MINUTE ? timeout : '1m');

/** Puts all that an action type does under its time limit, so that no caller can forget to. */
export function withDeadlines(type: ActionType): ActionType {
  const { output } = type;
  return {
    ...type,
    deliver: (notice, options, context) =>
      withDeadline(type.timeout(options), context.signal, (signal) =>
        type.deliver(notice, options, { ...context, signal }),
      ),
    verify: (options, context) =>
      withDeadline(checkTimeout(type.timeout(options)), context.signal, async (signal) =>
        type.verify?.(options, { ...context, signal }),
      ),
    output: output && {
      ...output,
      write: (records, options, context) =>
        withDeadline(type.timeout(options), context.signal, (signal) =>
          output.write(records, options, { ...context, signal }),
        ),
    },
  };
}
