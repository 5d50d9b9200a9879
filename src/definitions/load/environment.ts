import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Path, Problem } from '../../options/read.js';
import { isRecord, mapValues } from '../../support/collections.js';
import { attemptNow, codeOf } from '../../support/errors.js';

export type Environment = Record<string, string | undefined>;

/** The process's variables, over those in `.env`. */
export async function readEnvironment(folder: string): Promise<Environment> {
  const text = await readFile(join(folder, '.env'), 'utf8').catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EISDIR') throw error;
    return '';
  });
  return { ...(parseEnv(text.trimStart()) as Environment), ...process.env };
}

/** Gives the text of the file that a place in the document names. It throws a message that follows that place's name. */
type FileReader = (name: string, path: Path) => string;

// `${file:-default}` is the variable of that name.
const REFERENCE = /\$\$\{|\$\{(\w+)(?::-([^}]*))?\}|\$\{file:([^}]*)\}/g;

/** Fills in `${NAME}`, `${NAME:-default}` and `${file:PATH}` in every text value. `$${` is a plain `${`. */
export function interpolate(
  value: unknown,
  environment: Environment,
  path: Path,
  problems: Problem[],
  readSecret?: FileReader,
): unknown {
  const inner = (item: unknown, step: string | number): unknown =>
    interpolate(item, environment, [...path, step], problems, readSecret);
  if (Array.isArray(value)) return value.map(inner);
  if (isRecord(value)) return mapValues(value, inner);
  if (typeof value !== 'string') return value;
  return value.replace(REFERENCE, (whole, name?: string, fallback?: string, file?: string) => {
    if (file !== undefined) {
      const read = attemptNow(() => readSecret?.(file, path) ?? whole);
      if (!read.ok) problems.push({ path, message: read.error.message });
      return read.ok ? read.value : whole;
    }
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
