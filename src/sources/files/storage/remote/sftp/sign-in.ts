import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import ssh2, { type AuthenticationType, type ServerHostKeyAlgorithm } from 'ssh2';
import { codeOf } from '../../../../../support/errors.js';
import type { SftpAddress } from '../address.js';
import { isKeyText, type StorageOptions } from '../options.js';
import { Unusable } from '../server.js';
import { Connection } from './connection.js';
import { fingerprintIn, fingerprintOf, typeOfKey, untrustedKey } from './host-key.js';

/** For each type of host key, the ways in which a server may sign with it. */
const ALGORITHMS: Record<string, ServerHostKeyAlgorithm[]> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'],
};

/**
 * Nothing of the account is sent to a server that has not shown a key of `hostKey`. A server has several keys and shows
 * one, and a fingerprint does not tell its type. So after a strange key it is asked for one of another type.
 */
export async function signIn(
  address: SftpAddress,
  options: StorageOptions,
  baseDir: string,
  signal: AbortSignal,
): Promise<Connection> {
  const pinned = (options.hostKey ?? []).map(fingerprintIn);
  const account = {
    username: address.user,
    password: options.password || address.password || undefined,
    ...(await privateKeyOf(options, baseDir)),
  };
  const byKey: AuthenticationType[] = account.privateKey ? ['publickey'] : [];
  // A server may want both, in either order.
  const authHandler: AuthenticationType[] = account.password
    ? [...byKey, 'password', 'keyboard-interactive', ...byKey]
    : byKey;
  let firstStrange: Buffer | undefined;
  for (let types = Object.keys(ALGORITHMS); ;) {
    const shown: { key?: Buffer; isTrusted?: boolean } = {};
    const hostVerifier = (key: Buffer): boolean =>
      Object.assign(shown, { key, isTrusted: pinned.includes(fingerprintOf(key)) }).isTrusted;
    const algorithms = { serverHostKey: types.flatMap((type) => ALGORITHMS[type] ?? []) };
    const connection = new Connection(address);
    try {
      await connection.signIn({ ...account, authHandler, hostVerifier, algorithms }, signal);
      return connection;
    } catch (error) {
      connection.end();
      const { key, isTrusted } = shown;
      if (isTrusted || !(error instanceof Unusable) || error.isTransient || !(firstStrange ??= key)) throw error;
      const others = key ? types.filter((type) => type !== typeOfKey(key)) : [];
      if (!pinned.length || !others.length || others.length === types.length)
        throw new Unusable(untrustedKey(address.host, firstStrange, pinned.length > 0));
      types = others;
    }
  }
}

async function privateKeyOf(
  { privateKey: given, passphrase }: StorageOptions,
  baseDir: string,
): Promise<{ privateKey?: string; passphrase?: string }> {
  if (!given) return {};
  const privateKey = isKeyText(given)
    ? given
    : await readFile(resolve(baseDir, given), 'utf8').catch((error: unknown) => {
        // What was meant as a key, and has lost its first line, must not be repeated.
        const named = given.length < 200 && !given.includes('\n') ? `, ${resolve(baseDir, given)},` : '';
        throw new Unusable(`the file of "privateKey"${named} cannot be read (${codeOf(error)}).`);
      });
  const parsed = ssh2.utils.parseKey(privateKey, passphrase || undefined);
  if (parsed instanceof Error && /passphrase/i.test(parsed.message))
    throw new Unusable(`"privateKey" is encrypted. ${passphrase ? 'Check' : 'Set'} "passphrase".`);
  if (!(parsed as { isPrivateKey?(): boolean }).isPrivateKey?.())
    throw new Unusable(
      '"privateKey" is not a private key in the format of OpenSSH. "ssh-keygen -p -f FILE" converts one.',
    );
  return { privateKey, passphrase: passphrase || undefined };
}
