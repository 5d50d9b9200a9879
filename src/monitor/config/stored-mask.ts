import { randomBytes } from 'node:crypto';
import type { Store } from '../../store/store.js';
import { maskWith, type Mask } from '../../support/mask.js';

/** The key is kept in the store, so that a value has the same mask in every run. */
export async function storedMask(store: Store): Promise<Mask> {
  return maskWith(Buffer.from(await store.setting('maskKey', randomBytes(32).toString('hex')), 'hex'));
}
