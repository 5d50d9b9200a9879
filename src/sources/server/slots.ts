import { Semaphore } from 'async-mutex';
import { cached } from '../../support/collections.js';
import type { SourceSettings } from '../source.js';

const STATEMENTS_PER_SOURCE = 2;
const slots = new Map<string, Semaphore>();

/** Waits until this process may start another statement on the source. Returns the way to give the slot back. */
export async function takeSlot({ name }: SourceSettings): Promise<() => void> {
  const [, release] = await cached(slots, name, () => new Semaphore(STATEMENTS_PER_SOURCE)).acquire();
  return release;
}
