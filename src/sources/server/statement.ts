import { setTimeout as pause } from 'node:timers/promises';
import { Semaphore } from 'async-mutex';
import { cached } from '../../support/collections.js';
import { TimedOut } from '../faults.js';
import type { Row, SourceSettings } from '../source.js';

/** The fault of a statement that began at `start`, by `performance.now()`. */
export const faultSince = (start: number, fault: Error): Error =>
  fault instanceof TimedOut ? fault.orStoppedAfter(performance.now() - start) : fault;

/** How to run one statement on a connection. */
export interface Execution<C> {
  connect(): Promise<C>;
  run(connection: C): AsyncIterable<Row[]>;
  explain(error: unknown): Error;
  close(connection: C): Promise<void>;
  /** Ends the statement on the server, where it would otherwise outlive its client. */
  cancel(connection: C): Promise<void>;
}

/** Gives a last word to the server a moment, and no more. Nothing hangs on its answer. */
export async function briefly(sending: Promise<unknown>): Promise<void> {
  await Promise.race([sending.catch(() => undefined), pause(GRACE, undefined, { ref: false })]);
}

// The server enforces the time limit. This is for a statement that has lifted it, or a network that hangs.
const GRACE = 2000;

const STATEMENTS_PER_SOURCE = 2;
/** By the source's name, for the whole process. */
const slots = new Map<string, Semaphore>();

/** Gives a way to free the slot. A statement that is aborted stops waiting for those of other runs. */
function takeSlot({ name, signal }: SourceSettings): Promise<() => void> {
  signal.throwIfAborted();
  const acquiring = cached(slots, name, () => new Semaphore(STATEMENTS_PER_SOURCE)).acquire();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    signal.addEventListener('abort', giveUp);
    void acquiring.then(([, release]) => {
      signal.removeEventListener('abort', giveUp);
      if (signal.aborted) release();
      else resolve(release);
    });
  });
}

/** Runs a statement in one of the source's slots, and cancels it if it is overdue, aborted or abandoned. */
export async function* limited<C>(settings: SourceSettings, execution: Execution<C>): AsyncGenerator<Row[]> {
  const { signal, timeout } = settings;
  const release = await takeSlot(settings);

  const start = performance.now();
  let isStopped = false;
  let interrupt: ((error: unknown) => void) | undefined;
  const reason = (): unknown => (signal.aborted ? signal.reason : new TimedOut(settings));
  const stop = (): void => {
    isStopped = true;
    interrupt?.(reason());
  };
  const timer = setTimeout(stop, timeout + GRACE);
  signal.addEventListener('abort', stop);
  let connection: C | undefined;
  let isOver = false;
  try {
    signal.throwIfAborted();
    connection = await execution.connect();
    const batches = execution.run(connection)[Symbol.asyncIterator]();
    while (!isOver) {
      if (isStopped) throw reason();
      const next = await new Promise<IteratorResult<Row[]>>((resolve, reject) => {
        interrupt = reject;
        batches.next().then(resolve, reject);
      });
      if (next.done) isOver = true;
      else yield next.value;
    }
  } catch (error) {
    isOver = !isStopped;
    throw isStopped || signal.aborted ? reason() : faultSince(start, execution.explain(error));
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    if (connection) await briefly(isOver ? execution.close(connection) : execution.cancel(connection));
    release();
  }
}
