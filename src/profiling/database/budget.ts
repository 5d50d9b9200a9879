import type { Config } from '../../definitions/config.js';
import { TimedOut } from '../../sources/faults.js';
import { withSources, type OpenSources } from '../../sources/open-sources.js';

export interface Budgeted {
  signal: AbortSignal;
  /** How long one step may take on one table, in milliseconds. */
  budget: number;
}

/** Undefined if the work took too long. It is then cancelled on the source. */
export async function withinBudget<T>(
  { sources }: Config,
  { signal, budget }: Budgeted,
  work: (sources: OpenSources) => Promise<T>,
): Promise<T | undefined> {
  signal.throwIfAborted();
  const step = new AbortController();
  const stop = (): void => step.abort(signal.reason);
  const timer = setTimeout(stop, Math.min(budget, 2 ** 31 - 1));
  signal.addEventListener('abort', stop);
  try {
    return await withSources(sources, { signal: step.signal, snapshot: true }, work);
  } catch (error) {
    if (signal.aborted || !(step.signal.aborted || error instanceof TimedOut)) throw error;
    return undefined;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
}
