import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { buildDocument } from '../definitions/bind/build-config.js';
import { configSchema } from '../definitions/export/json-schema.js';
import { readEnvironment } from '../definitions/load/environment.js';
import { seenPathOf, seenText } from '../profiling/database/seen.js';
import { starterFiles, type Starter } from '../profiling/database/starter.js';
import { summaryOf } from '../profiling/database/summary.js';
import { UserError } from '../support/errors.js';
import { rememberPasswordOf } from '../support/secrets.js';
import { milliseconds } from '../support/time.js';
import { freeName } from '../support/wording.js';
import { stopSignal, type CommonOptions } from './common.js';
import { keepInDotEnv, urlSecretFor } from './dot-env.js';
import { originOf, type StorageFlags } from './init-origin.js';
import { withProgress } from './progress.js';
import { printable } from './report.js';

const SCHEMA_FILE = 'assay.schema.json';

interface InitOptions extends CommonOptions, StorageFlags {
  tables?: string[];
  mail?: string[];
  smtp?: string;
  timezone?: string;
  budget: string;
}

export async function run([target = '.']: string[], options: InitOptions): Promise<void> {
  const { config, smtp, tables: patterns = [], timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = options;
  if (existsSync(config))
    throw new UserError(
      `${config} already exists, and was left as it is. "assay suggest --new" adds what has come since. For a second config, name it with --config.`,
    );
  const baseDir = dirname(resolve(config));
  const origin = await originOf(target, options, baseDir);
  const smtpSecret = smtp ? urlSecretFor('SMTP_URL', smtp, await readEnvironment(baseDir)) : undefined;
  const mail = mailOf(options, smtpSecret?.reference ?? '');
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
  const kept = [origin.secret, smtpSecret].flatMap((secret) => secret ?? []);
  for (const secret of kept) await keepInDotEnv(secret, baseDir);

  const flag = config === 'assay.yaml' ? '' : ` --config ${config}`;
  const secrets = kept.flatMap(({ variable, line }) => (line ? variable : []));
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
