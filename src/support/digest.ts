import { createHash } from 'node:crypto';

/** Stands in a form for what the person was shown, so that their answer can be held to that. */
export const digestOf = (shown: unknown): string => createHash('sha256').update(JSON.stringify(shown)).digest('hex');
