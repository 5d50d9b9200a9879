import { isRecord } from '../support/collections.js';
import type { Section } from './options.js';

/** An entry in a list of rules, where a bare name is short for `use`. */
export const entryInFull = (entry: unknown): Section => (isRecord(entry) ? entry : { use: entry });
