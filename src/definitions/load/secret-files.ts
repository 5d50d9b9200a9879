import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attemptNow, codeOf, UserError } from '../../support/errors.js';
import { rememberSecret, rememberSecretFile } from '../../support/secrets.js';

const LARGEST = 64 * 1024;

const REASONS: Record<string, string> = {
  ENOENT: 'does not exist. A path is relative to the file that holds it',
  EACCES: "Assay's user may not read. Check its permissions",
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text',
};

/** The message of a fault follows the name of the key that reads the file. */
export function readSecretFile(path: string): string {
  const read = attemptNow(() => textOf(path));
  if (!read.ok) {
    const code = codeOf(read.error);
    const reason = code ? (REASONS[code] ?? `cannot be read (${code})`) : read.error.message;
    throw new UserError(`reads the file ${path}, which ${reason}.`);
  }
  guardSecretFile(path);
  rememberSecret(read.value);
  return read.value;
}

function textOf(path: string): string {
  const found = statSync(path);
  // A pipe would be waited on for ever, and be empty at the next reload.
  if (!found.isFile()) throw new Error('is not an ordinary file');
  if (found.size > LARGEST) throw new Error(`is larger than ${LARGEST / 1024} kB, the limit for a secret`);
  const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)).replace(/\r?\n$/, '');
  if (!text) throw new Error('is empty');
  return text;
}

/** Keeps tasks from reading it as data, by its own name or by that of a link's target. */
export function guardSecretFile(path: string): void {
  attemptNow(() => [join(realpathSync(dirname(path)), basename(path)), realpathSync(path)].forEach(rememberSecretFile));
}
