import { createHash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

const COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 64 * 1024 * 1024 };
export const SHORTEST_PASSWORD = 10;

function derive(password: string, salt: string): Promise<string> {
  return new Promise((resolve, reject) =>
    scrypt(password.normalize(), salt, 32, COST, (error, key) =>
      error ? reject(error) : resolve(key.toString('base64url')),
    ),
  );
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  return `scrypt:${salt}:${await derive(password, salt)}`;
}

/** Takes as long for an unknown user as for a wrong password. */
export async function isPassword(password: string, stored = ''): Promise<boolean> {
  const [, salt = '', key = ''] = stored.split(':');
  return isSame(await derive(password, salt), key);
}

export const newSecret = (): string => randomBytes(32).toString('base64url');
export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');
export const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(Buffer.from(hashOf(a)), Buffer.from(hashOf(b)));
