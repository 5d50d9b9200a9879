import { stat } from 'node:fs/promises';
import { basename, dirname, relative, resolve } from 'node:path';
import { awsVariablesIn } from '../definitions/load/aws-variables.js';
import { interpolate, readEnvironment, type Environment } from '../definitions/load/environment.js';
import { withoutVariables } from '../definitions/export/to-yaml.js';
import { rememberSecretsOf } from '../definitions/load/remember-secrets.js';
import type { Section } from '../definitions/options.js';
import type { Starter } from '../profiling/database/starter.js';
import { familyOf } from '../sources/files/formats/formats.js';
import { addressFault, addressOf, type Address } from '../sources/files/storage/remote/address.js';
import { SOURCE_TYPES } from '../sources/index.js';
import { mapValues, withoutUndefined } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { rememberPasswordOf, rememberSecretsOfConnection } from '../support/secrets.js';
import { secretFor, urlSecretFor, type Secret } from './dot-env.js';

export interface StorageFlags {
  region?: string;
  endpoint?: string;
  privateKey?: string;
  hostKey?: string;
}

/** What `init` is to watch. */
interface Origin extends Pick<Starter, 'name' | 'source' | 'written' | 'table'> {
  /** What the config reads from `.env`. */
  secret?: Secret;
}

const FLAG_SCHEMES = { region: 's3', endpoint: 's3', privateKey: 'sftp', hostKey: 'sftp' } as const;

export async function originOf(target: string, flags: StorageFlags, baseDir: string): Promise<Origin> {
  const address = addressOf(target);
  const fault = /^(s3|sftp):\/\//i.test(target) && addressFault(target);
  if (fault) throw new UserError(`The URL ${fault}`);
  for (const [key, scheme] of Object.entries(FLAG_SCHEMES)) {
    if (flags[key as keyof StorageFlags] === undefined || address?.scheme === scheme) continue;
    const flag = key.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
    throw new UserError(`--${flag} is for a URL that starts with ${scheme}://.`);
  }
  const isUrl = /^[a-z][a-z0-9+]+:\//i.test(target);
  if (!isUrl && !/^odbc:/i.test(target)) return fromPath(target, baseDir);
  const environment = await readEnvironment(baseDir);
  if (address) return fromStorage(target, address, flags, baseDir, environment);
  return /^odbc:/i.test(target)
    ? fromConnection(target.slice('odbc:'.length), environment)
    : fromUrl(target, environment);
}

function fromUrl(url: string, environment: Environment): Origin {
  rememberPasswordOf(url);
  const schemes = [...SOURCE_TYPES.flatMap((type) => type.schemes ?? []), 's3', 'sftp'];
  const type = SOURCE_TYPES.find((candidate) => candidate.schemes?.some((scheme) => url.startsWith(`${scheme}:`)));
  if (!type)
    throw new UserError(`The URL must start with one of: ${schemes.map((scheme) => `${scheme}://`).join(', ')}.`);
  const secret = urlSecretFor('SOURCE_URL', url, environment);
  return { name: 'db', source: { type: type.name, url }, written: { type: type.name, url: secret.reference }, secret };
}

function fromConnection(connection: string, environment: Environment): Origin {
  rememberSecretsOfConnection(connection);
  if (!connection.trim())
    throw new UserError("Put a connection string after odbc:, as in 'odbc:DSN=warehouse;UID=me'.");
  const secret = secretFor('SOURCE_CONNECTION', connection, environment);
  const written = { type: 'odbc', connection: secret.reference };
  return { name: 'db', source: { type: 'odbc', connection }, written, secret };
}

async function fromPath(path: string, baseDir: string): Promise<Origin> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new UserError(`There is no file or folder ${path}.`);
  const source = { type: 'files', path: relative(baseDir, found.isDirectory() ? path : dirname(path)) || '.' };
  return { name: 'files', source, written: source, table: found.isDirectory() ? undefined : basename(path) };
}

/** A URL that ends as a data file does names one table. */
function fromStorage(
  url: string,
  address: Address,
  flags: StorageFlags,
  baseDir: string,
  environment: Environment,
): Origin {
  const table = !url.endsWith('/') && familyOf(address.path) ? basename(address.path) : undefined;
  const path = table ? url.slice(0, url.lastIndexOf('/') + 1) : url;
  const hasPassword = address.scheme === 'sftp' && !!address.password;
  const secret = hasPassword ? urlSecretFor('SOURCE_URL', path, environment) : undefined;
  if (address.scheme === 'sftp' && !hasPassword && !flags.privateKey)
    throw new UserError('Give --private-key FILE, or put the password in the URL, after the user and a colon.');
  const options =
    address.scheme === 's3' ? bucketOptions(flags, environment) : sftpOptions(flags, baseDir, environment);
  const written = withoutUndefined({ type: 'files', path: secret?.reference ?? withoutVariables(path), ...options });
  const source = { ...(interpolate(written, environment, [], []) as Section), path };
  rememberSecretsOf(source, baseDir);
  return { name: 'files', source, written, table, secret };
}

/** The key stays in the environment, where it may be renewed. */
function bucketOptions(flags: StorageFlags, environment: Environment): Section {
  const { region, endpoint, ...key } = awsVariablesIn(environment);
  const place = {
    region: flags.region ?? (region && environment[region]),
    endpoint: flags.endpoint ?? (endpoint && environment[endpoint]),
  };
  if (!place.region && !place.endpoint)
    throw new UserError('Give --region for a bucket at AWS, or --endpoint for one elsewhere.');
  if (key.secretKey && !environment[key.secretKey])
    throw new UserError(
      `${key.accessKey} is set, and ${key.secretKey} is not. Set both, or neither for a public bucket.`,
    );
  const references = mapValues(key, (name, option) => name && `\${${name}${option === 'sessionToken' ? ':-' : ''}}`);
  return { ...place, ...references };
}

function sftpOptions({ privateKey, hostKey }: StorageFlags, baseDir: string, environment: Environment): Section {
  const nearby = privateKey && relative(baseDir, privateKey);
  return {
    privateKey: nearby?.startsWith('..') ? resolve(privateKey ?? '') : nearby,
    passphrase: privateKey && environment.SFTP_PASSPHRASE ? '${SFTP_PASSPHRASE}' : undefined,
    hostKey,
  };
}
