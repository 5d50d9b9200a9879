import { existsSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '../definitions/load/environment.js';
import { UserError } from '../support/errors.js';

/** A value that may hold a password. Configs get committed, so it goes into `.env`. */
export interface Secret {
  variable: string;
  /** What the config has in its place. */
  reference: string;
  line: string;
}

/** Under a name that does not already stand for some other server. */
export function secretFor(wanted: string, value: string, environment: Environment, kept = value): Secret {
  let variable = wanted;
  for (let number = 2; (environment[variable] ?? value) !== value; number++) variable = `${wanted}_${number}`;
  // The format has no escapes, but three kinds of quotes.
  const line = ['"', "'", '`']
    .filter((quote) => !kept.includes(quote))
    .map((quote) => `${variable}=${quote}${kept}${quote}\n`)
    .find((text) => (parseEnv(text) as Environment)[variable] === kept);
  if (!line && environment[variable] === undefined)
    throw new UserError(`.env cannot hold a value with these quotes. Export it as ${variable}, and try again.`);
  return { variable, reference: `\${${variable}}`, line: line ?? '' };
}

export const urlSecretFor = (wanted: string, url: string, environment: Environment): Secret =>
  secretFor(wanted, url, environment, url.replaceAll('"', '%22').replaceAll('\\', '%5C'));

export async function keepInDotEnv({ variable, line }: Secret, baseDir: string): Promise<void> {
  const path = join(baseDir, '.env');
  const before = existsSync(path) ? await readFile(path, 'utf8') : '';
  if (line && !Object.hasOwn(parseEnv(before.trimStart()), variable))
    await appendFile(path, `${before && '\n'}${line}`, { mode: 0o600 });
}
