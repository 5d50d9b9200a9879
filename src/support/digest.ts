import { createHash } from 'node:crypto';

/** Stands for a value where only its sameness counts. Digests are stored, so this must not change. */
export const digestOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');
