import { readFile } from 'node:fs/promises';
import { parse, stringify } from 'yaml';
import { isRecord } from '../../support/collections.js';
import { attemptNow, codeOf, UserError } from '../../support/errors.js';

/** By source: the patterns that were asked for, and the columns of each table that has been offered. */
export type Seen = Record<string, { patterns: string[]; tables: Record<string, string[]> }>;

const HEADING =
  '# What "assay init" and "assay suggest --new" have seen. It keeps them from offering again what you have removed.\n';

export const seenPathOf = (config: string): string => `${config.replace(/\.ya?ml$/i, '')}.seen.yaml`;

export const seenText = (seen: Seen): string => HEADING + stringify(seen, { schema: 'failsafe' });

export async function readSeen(config: string): Promise<Seen | undefined> {
  const path = seenPathOf(config);
  const text = await readFile(path, 'utf8').catch((error: unknown) =>
    codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
  );
  if (text === undefined) return undefined;
  const read = attemptNow((): unknown => parse(text, { schema: 'failsafe' }));
  const isSound = (one: unknown): boolean =>
    isRecord(one) &&
    Array.isArray(one.patterns) &&
    isRecord(one.tables) &&
    Object.values(one.tables).every(Array.isArray);
  if (read.ok && isRecord(read.value) && Object.values(read.value).every(isSound)) return read.value as Seen;
  throw new UserError(`${path} is damaged. Restore it, or remove it to be offered every table that has no task.`);
}
