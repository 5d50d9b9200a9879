import { resolve } from 'node:path';
import { isKeyText } from '../../sources/files/storage/remote/options.js';
import { rememberPasswordOf, rememberSecret, rememberSecretsOfConnection } from '../../support/secrets.js';
import type { Section } from '../options.js';
import { guardSecretFile } from './secret-files.js';

const SECRET_KEYS = ['secret', 'secretKey', 'sessionToken', 'password', 'passphrase'];

/** Has logs and errors hide the secrets of a source, an action or the mail server. */
export function rememberSecretsOf(entry: Section, folder: string): void {
  const { url, path, connection, privateKey } = entry;
  for (const value of SECRET_KEYS.map((key) => entry[key]))
    if (typeof value === 'string' || typeof value === 'number') rememberSecret(String(value));
  if (typeof url === 'string') rememberPasswordOf(url);
  // Only what is before the folder can be a password.
  if (typeof path === 'string') rememberPasswordOf(/^sftp:\/\/[^/]*/i.exec(path)?.[0] ?? '');
  if (typeof connection === 'string') rememberSecretsOfConnection(connection);
  if (typeof privateKey !== 'string' || !privateKey) return;
  if (isKeyText(privateKey)) rememberSecret(privateKey);
  else guardSecretFile(resolve(folder, privateKey));
}
