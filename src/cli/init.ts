import { existsSync } from 'node:fs';
import { appendFile, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { configSchema } from '../definitions/export/json-schema.js';
import { readEnvironment } from '../definitions/load/environment.js';
import { starterConfig, type Starter } from '../profiling/starter.js';
import { SOURCE_TYPES } from '../sources/index.js';
import { UserError } from '../support/errors.js';
import { rememberPasswordOf } from '../support/secrets.js';
import { stopSignal, type CommonOptions } from './common.js';
import { withProgress } from './progress.js';

const SCHEMA_FILE = 'assay.schema.json';

export async function run([target = '.']: string[], { config }: CommonOptions): Promise<void> {
  if (existsSync(config))
    throw new UserError(`${config} already exists, and was left as it is. Name another file with --config.`);
  const baseDir = dirname(resolve(config));
  const isUrl = /^[a-z][a-z0-9+]+:\//i.test(target);
  const variable = isUrl ? await freeVariable(target, baseDir) : undefined;
  const starter = variable ? fromUrl(target, variable) : await fromPath(target, baseDir);
  const signal = stopSignal();
  const { text, notes } = await withProgress((onProgress) => starterConfig(starter, { baseDir, signal, onProgress }));

  await writeFile(config, `# yaml-language-server: $schema=${SCHEMA_FILE}\n${text}`, { flag: 'wx' });
  await writeFile(join(baseDir, SCHEMA_FILE), JSON.stringify(configSchema()));
  if (variable) notes.push(await keepInDotEnv(variable, target, baseDir));
  const flag = config === 'assay.yaml' ? '' : ` --config ${config}`;
  const next = `Read it, then run "assay check${flag}". "assay serve${flag}" runs it on its schedule.`;
  console.log([`Wrote ${config}.`, ...notes, next].join('\n'));
}

function fromUrl(url: string, variable: string): Starter {
  rememberPasswordOf(url);
  const schemes = SOURCE_TYPES.flatMap((type) => type.schemes ?? []);
  const type = SOURCE_TYPES.find((candidate) => candidate.schemes?.some((scheme) => url.startsWith(`${scheme}:`)));
  if (!type)
    throw new UserError(`The URL must start with one of: ${schemes.map((scheme) => `${scheme}://`).join(', ')}.`);
  return { name: 'db', source: { type: type.name, url }, written: { type: type.name, url: `\${${variable}}` } };
}

async function fromPath(path: string, baseDir: string): Promise<Starter> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new UserError(`There is no file or folder ${path}.`);
  const source = { type: 'files', path: relative(baseDir, found.isDirectory() ? path : dirname(path)) || '.' };
  return { name: 'files', source, written: source, tables: found.isDirectory() ? undefined : [basename(path)] };
}

/** A name that does not already stand for some other database. */
async function freeVariable(url: string, baseDir: string): Promise<string> {
  const environment = await readEnvironment(baseDir);
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'SOURCE_URL' : `SOURCE_URL_${number}`;
    if ((environment[name] ?? url) === url) return name;
  }
}

/** The URL may hold a password, and configs get committed. */
async function keepInDotEnv(variable: string, url: string, baseDir: string): Promise<string> {
  const path = join(baseDir, '.env');
  const before = existsSync(path) ? await readFile(path, 'utf8') : '';
  if (!before.includes(`${variable}=`))
    await appendFile(path, `${before && '\n'}${variable}="${url}"\n`, { mode: 0o600 });
  return `The URL is in .env as ${variable}. Keep that file out of version control.`;
}
