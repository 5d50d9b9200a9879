import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { buildDocument } from '../definitions/bind/build-config.js';
import { configSchema } from '../definitions/export/json-schema.js';
import { readEnvironment } from '../definitions/load/environment.js';
import { seenPathOf, seenText } from '../profiling/database/seen.js';
import { starterFiles, type Starter } from '../profiling/database/starter.js';
import { summaryOf } from '../profiling/database/summary.js';
import { SOURCE_TYPES } from '../sources/index.js';
import { UserError } from '../support/errors.js';
import { rememberPasswordOf } from '../support/secrets.js';
import { milliseconds } from '../support/time.js';
import { freeName } from '../support/wording.js';
import { stopSignal, type CommonOptions } from './common.js';
import { withProgress } from './progress.js';
import { printable } from './report.js';

const SCHEMA_FILE = 'assay.schema.json';

interface InitOptions extends CommonOptions {
  tables?: string[];
  mail?: string[];
  smtp?: string;
  timezone?: string;
  budget: string;
}

type Origin = Pick<Starter, 'name' | 'source' | 'written' | 'table'>;

export async function run([target = '.']: string[], options: InitOptions): Promise<void> {
  const { config, smtp, tables: patterns = [], timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = options;
  if (existsSync(config))
    throw new UserError(
      `${config} already exists, and was left as it is. "assay suggest --new" adds what has come since. For a second config, name it with --config.`,
    );
  const baseDir = dirname(resolve(config));
  const variable = /^[a-z][a-z0-9+]+:\//i.test(target) ? await freeVariable('SOURCE_URL', target, baseDir) : undefined;
  const origin = variable ? fromUrl(target, variable) : await fromPath(target, baseDir);
  const smtpVariable = smtp && (await freeVariable('SMTP_URL', smtp, baseDir));
  const mail = mailOf(options, `\${${smtpVariable}}`);
  const folder = freeName('tables', { has: (name) => existsSync(join(baseDir, name)) });
  const watching = { signal: stopSignal(), now: new Date(), budget: milliseconds(options.budget) };
  const found = await withProgress((onProgress) =>
    starterFiles({ ...origin, patterns, timezone, mail, folder }, baseDir, { ...watching, onProgress }),
  );

  await mkdir(found.others.size ? join(baseDir, folder) : baseDir, { recursive: true });
  for (const [path, text] of found.others)
    await writeFile(join(baseDir, path), withSchema(`../${SCHEMA_FILE}`, text), { flag: 'wx' });
  await writeFile(config, withSchema(SCHEMA_FILE, found.main), { flag: 'wx' });
  await writeFile(join(baseDir, SCHEMA_FILE), JSON.stringify(configSchema()));
  const tables = Object.fromEntries(found.proposals.map(({ table, columns }) => [table, columns]));
  await writeFile(
    seenPathOf(config),
    seenText({ [origin.name]: { patterns: origin.table ? [origin.table] : patterns, tables } }),
  );
  if (variable) await keepInDotEnv(variable, target, baseDir);
  if (smtpVariable) await keepInDotEnv(smtpVariable, smtp, baseDir);

  const flag = config === 'assay.yaml' ? '' : ` --config ${config}`;
  const secrets = [variable, smtpVariable].filter(Boolean);
  const lines = [
    `Wrote ${config}${found.others.size ? `, and a file for each table in ${folder}/` : ''}.`,
    !found.proposals.length && 'No data was found, so it has no tasks yet.',
    ...summaryOf(found),
    secrets.length > 0 &&
      `${secrets.join(' and ')} ${secrets.length > 1 ? 'are' : 'is'} in .env. Keep that file out of version control.`,
    !mail && `Nobody is told of a failure yet. The end of ${config} shows how.`,
    `Next, "assay run${flag}" checks it all and starts the history. "assay serve${flag}" then does so each morning, with a dashboard.`,
  ];
  console.log(lines.flatMap((line) => (line ? printable(line) : [])).join('\n'));
}

const withSchema = (path: string, text: string): string => `# yaml-language-server: $schema=${path}\n${text}`;

/** What is wrong with it is said before any table is read. */
function mailOf({ mail: to, smtp }: InitOptions, written: string): Starter['mail'] {
  if (!to && !smtp) return undefined;
  if (!to || !smtp)
    throw new UserError('--mail and --smtp go together, as in --mail team@example.com --smtp smtp://localhost:25.');
  rememberPasswordOf(smtp);
  const from = `assay@${to[0]?.replace(/^.*@|>$/g, '')}`;
  buildDocument({ smtp: { url: smtp, from }, actions: { mail: { type: 'email', to } } }, '.');
  return { to, from, smtp: written };
}

function fromUrl(url: string, variable: string): Origin {
  rememberPasswordOf(url);
  const schemes = SOURCE_TYPES.flatMap((type) => type.schemes ?? []);
  const type = SOURCE_TYPES.find((candidate) => candidate.schemes?.some((scheme) => url.startsWith(`${scheme}:`)));
  if (!type)
    throw new UserError(`The URL must start with one of: ${schemes.map((scheme) => `${scheme}://`).join(', ')}.`);
  return { name: 'db', source: { type: type.name, url }, written: { type: type.name, url: `\${${variable}}` } };
}

async function fromPath(path: string, baseDir: string): Promise<Origin> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new UserError(`There is no file or folder ${path}.`);
  const source = { type: 'files', path: relative(baseDir, found.isDirectory() ? path : dirname(path)) || '.' };
  return { name: 'files', source, written: source, table: found.isDirectory() ? undefined : basename(path) };
}

/** A name that does not already stand for some other server. */
async function freeVariable(wanted: string, url: string, baseDir: string): Promise<string> {
  const environment = await readEnvironment(baseDir);
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}_${number}`;
    if ((environment[name] ?? url) === url) return name;
  }
}

/** The URL may hold a password, and configs get committed. */
async function keepInDotEnv(variable: string, url: string, baseDir: string): Promise<void> {
  const path = join(baseDir, '.env');
  const before = existsSync(path) ? await readFile(path, 'utf8') : '';
  if (!Object.hasOwn(parseEnv(before.trimStart()), variable))
    await appendFile(path, `${before && '\n'}${variable}="${url.replaceAll('"', '%22').replaceAll('\\', '%5C')}"\n`, {
      mode: 0o600,
    });
}
