import { Injectable } from '@nestjs/common';
import { In, LessThan, Not } from 'typeorm';
import type { Db } from '../store/sql.js';
import { Store } from '../store/store.js';
import { Clock, DAY } from '../support/time.js';
import { Credential, User } from './entities.js';
import { hashOf, hashPassword, isPassword, isSame, newSecret } from './passwords.js';
import type { Role, Visitor } from './roles.js';

export const ADMIN = 'admin';
export const SESSION_LIFE = 14 * DAY;

/** One who is only invited cannot sign in. */
export const hasWorkingAdmin = (db: Db): Promise<boolean> =>
  db.existsBy(User, { role: 'admin', passwordHash: Not('') });

export const endAccess = (db: Db, name: string): Promise<unknown> =>
  db.delete(Credential, { name, kind: In(['session', 'setup', 'link']) });

/** Users, and the secrets that stand for them. */
@Injectable()
export class AccountsService {
  /** Admin tokens that live only in this process: ASSAY_API_TOKEN, and the command line's. */
  readonly processTokens = new Map<string, string>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Makes sure that an admin can sign in. Returns the secret of a setup link if one is needed. */
  async prepare(adminPassword?: string): Promise<string | undefined> {
    if (!adminPassword)
      return (await hasWorkingAdmin(this.store.db)) ? undefined : this.issue('setup', ADMIN, DAY, 'admin');
    if ((await this.authenticate(ADMIN, adminPassword))?.role === 'admin') return undefined;
    const passwordHash = await hashPassword(adminPassword);
    await this.store.transaction(async (db) => {
      await db.upsert(User, { name: ADMIN, passwordHash, role: 'admin' }, ['name']);
      await endAccess(db, ADMIN);
    });
    return undefined;
  }

  async authenticate(name: string, password: string): Promise<User | undefined> {
    const user = await this.store.db.findOneBy(User, { name });
    return (await isPassword(password, user?.passwordHash)) ? (user ?? undefined) : undefined;
  }

  /** Ends their sessions and links too. False if the user has been removed, or given another password, meanwhile. */
  async changePassword({ name, passwordHash: before }: User, password: string): Promise<boolean> {
    const passwordHash = await hashPassword(password);
    return this.store.transaction(async (db) => {
      const { affected } = await db.update(User, { name, passwordHash: before }, { passwordHash });
      if (affected) await endAccess(db, name);
      return !!affected;
    });
  }

  /** False if the link has been used or withdrawn meanwhile. Only the first admin's link, which has a role, makes a user. */
  async useSetupLink({ hash, name, role }: Credential, password: string): Promise<boolean> {
    const passwordHash = await hashPassword(password);
    return this.store.transaction(async (db) => {
      if (!(await db.delete(Credential, { hash })).affected || (role && (await hasWorkingAdmin(db)))) return false;
      await endAccess(db, name);
      if (role) await db.upsert(User, { name, passwordHash, role }, ['name']);
      return !!role || !!(await db.update(User, { name }, { passwordHash })).affected;
    });
  }

  exists(name: string): Promise<boolean> {
    return this.store.db.existsBy(User, { name });
  }

  /** A new password link takes the place of the user's earlier one. */
  async issue(kind: Credential['kind'], name: string, life?: number, role: Role | null = null): Promise<string> {
    const [secret, now] = [newSecret(), this.clock.now()];
    const expiresAt = life ? new Date(now.getTime() + life) : null;
    await this.store.transaction(async (db) => {
      await db.delete(Credential, { expiresAt: LessThan(now) });
      if (kind === 'setup') await db.delete(Credential, { kind, name });
      await db.insert(Credential, { hash: hashOf(secret), kind, name, role, createdAt: now, expiresAt });
    });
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
