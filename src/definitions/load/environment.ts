import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Path, Problem } from '../../options/read.js';
import { isRecord, mapValues } from '../../support/collections.js';
import { codeOf } from '../../support/errors.js';

export type Environment = Record<string, string | undefined>;

/** The process's variables, over those in `.env`. */
export async function readEnvironment(folder: string): Promise<Environment> {
  const text = await readFile(join(folder, '.env'), 'utf8').catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EISDIR') throw error;
    return '';
  });
  return { ...(parseEnv(text.trimStart()) as Environment), ...process.env };
}

/** Fills in `${NAME}` and `${NAME:-default}` in every text value. `$${` is a plain `${`. */
export function interpolate(value: unknown, environment: Environment, path: Path, problems: Problem[]): unknown {
  if (Array.isArray(value))
    return value.map((item, index) => interpolate(item, environment, [...path, index], problems));
  if (isRecord(value)) return mapValues(value, (item, key) => interpolate(item, environment, [...path, key], problems));
  if (typeof value !== 'string') return value;
  return value.replace(/\$\$\{|\$\{(\w+)(?::-([^}]*))?\}/g, (whole, name?: string, fallback?: string) => {
    if (!name) return '${';
    const found = fallback === undefined ? environment[name] : environment[name] || fallback;
    if (found === undefined)
      problems.push({
        path,
        message: `reads \${${name}}, which is not set. Export it, or put it in .env beside the config.`,
      });
    return found ?? whole;
  });
}
