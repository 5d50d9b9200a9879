import { createHash } from 'node:crypto';

/** As `ssh-keygen -l` prints it. */
export const fingerprintOf = (key: Buffer): string =>
  `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;

/** Of a fingerprint, or of a public key as in a `.pub` file or `known_hosts`. */
export function fingerprintIn(text: string): string | undefined {
  const [, key] = /(?:^|\s)(?:ssh|ecdsa)-\S+ (AAAA[\w+/]+=*)(?:\s|$)/.exec(text) ?? [];
  return key ? fingerprintOf(Buffer.from(key, 'base64')) : /SHA256:[A-Za-z\d+/]{43}(?![\w+/])/.exec(text)?.[0];
}

/** A key starts with the length of its type's name, and that name. */
export const typeOfKey = (key: Buffer): string => key.toString('latin1', 4, 4 + Math.min(key.readUInt32BE(), 64));

export function untrustedKey(host: string, seen: Buffer, hasPinned: boolean): string {
  const fingerprint = fingerprintOf(seen);
  const showed = `${host} showed the ${typeOfKey(seen)} key ${fingerprint}`;
  return hasPinned
    ? `${showed}, which is not the one in "hostKey". Either its key has changed, or this is another server. Change "hostKey" only once its owner has confirmed the new key.`
    : `${showed}, and there is no "hostKey" to hold it against. Once its owner has confirmed that key, set hostKey: '${fingerprint}', or give it to "assay init" as --host-key.`;
}
