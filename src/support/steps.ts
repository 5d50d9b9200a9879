import { setImmediate } from 'node:timers/promises';

/** A long computation, which yields wherever it may be interrupted. */
export type Steps<T> = Generator<void, T, void>;

const SLICE_MS = 20;

/** Lets the daemon answer, and renew its leases, meanwhile. */
export async function inSlices<T>(steps: Steps<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    signal?.throwIfAborted();
    const until = performance.now() + SLICE_MS;
    do {
      const step = steps.next();
      if (step.done) return step.value;
    } while (performance.now() < until);
    await setImmediate();
  }
}

const STRIDE = 32;

/** Calls `work` with each number from 0 to below `count`. */
export function* repeat(count: number, work: (index: number) => void): Steps<void> {
  for (let index = 0; index < count; index++) {
    work(index);
    if (index % STRIDE === 0) yield;
  }
}
