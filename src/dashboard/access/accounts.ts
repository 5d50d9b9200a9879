import { Injectable } from '@nestjs/common';
import { In, LessThan } from 'typeorm';
import { Store } from '../../store/store.js';
import { Clock, DAY } from '../../support/time.js';
import { Credential, User } from './entities.js';
import { hashOf, hashPassword, isPassword, isSame, newSecret } from './passwords.js';
import type { Role, Visitor } from './roles.js';

export const ADMIN = 'admin';
export const SESSION_LIFE = 14 * DAY;

/** Users, and the secrets that stand for them. */
@Injectable()
export class Accounts {
  /** Admin tokens that live only in this process: ASSAY_API_TOKEN, and the command line's. */
  readonly processTokens = new Map<string, string>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Makes sure that an admin can sign in. Returns the secret of a setup link if one is needed. */
  async prepare(adminPassword?: string): Promise<string | undefined> {
    if (!adminPassword)
      return (await this.store.db.existsBy(User, { role: 'admin' })) ? undefined : this.issue('setup', ADMIN, DAY);
    if ((await this.authenticate(ADMIN, adminPassword))?.role !== 'admin')
      await this.setPassword(ADMIN, adminPassword, 'admin');
    return undefined;
  }

  async authenticate(name: string, password: string): Promise<User | undefined> {
    const user = await this.store.db.findOneBy(User, { name });
    return (await isPassword(password, user?.passwordHash)) ? (user ?? undefined) : undefined;
  }

  /** Creates the user if need be, and ends their sessions and links. */
  async setPassword(name: string, password: string, role?: Role): Promise<void> {
    const passwordHash = await hashPassword(password);
    await this.store.transaction(async (db) => {
      const before = await db.findOneBy(User, { name });
      await db.upsert(User, { name, passwordHash, role: role ?? before?.role ?? 'admin' }, ['name']);
      await db.delete(Credential, { name, kind: In(['session', 'setup', 'link']) });
    });
  }

  async issue(kind: Credential['kind'], name: string, life?: number, role: Role | null = null): Promise<string> {
    const [secret, now] = [newSecret(), this.clock.now()];
    await this.store.db.delete(Credential, { expiresAt: LessThan(now) });
    const expiresAt = life ? new Date(now.getTime() + life) : null;
    await this.store.db.insert(Credential, { hash: hashOf(secret), kind, name, role, createdAt: now, expiresAt });
    return secret;
  }

  async find(kind: Credential['kind'], secret: string): Promise<Credential | undefined> {
    const credential = await this.store.db.findOneBy(Credential, { hash: hashOf(secret), kind });
    return credential && !(credential.expiresAt && credential.expiresAt <= this.clock.now()) ? credential : undefined;
  }

  /** False if it was already gone. */
  async revoke(secret: string): Promise<boolean> {
    return !!(await this.store.db.delete(Credential, { hash: hashOf(secret) })).affected;
  }

  async bySession(secret: string): Promise<Visitor | undefined> {
    const session = await this.find('session', secret);
    const user = session && (await this.store.db.findOneBy(User, { name: session.name }));
    return user ? { name: user.name, role: user.role, csrf: hashOf(`csrf ${secret}`) } : undefined;
  }

  async byToken(secret: string): Promise<Visitor | undefined> {
    const own = [...this.processTokens].find(([, token]) => isSame(token, secret));
    if (own) return { name: own[0], role: 'admin' };
    const token = await this.find('token', secret);
    return token?.role ? { name: `token ${token.name}`, role: token.role } : undefined;
  }
}
