import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { Store } from '../store/store.js';
import { Clock, DAY } from '../support/time.js';
import { CredentialRepository } from './credential.repository.js';
import { Credential, User } from './entities.js';
import { hashOf, hashPassword, isPassword, isSame, newSecret } from './passwords.js';
import type { Visitor } from './roles.js';
import { UserRepository } from './user.repository.js';

export const ADMIN = 'admin';
export const SESSION_LIFE = 14 * DAY;

type Terms = Partial<Pick<Credential, 'role' | 'groups' | 'vouchedUnder'>>;

/** Users, and the secrets that stand for them. */
@Injectable()
export class AccountsService {
  /** Admin tokens that live only in this process: ASSAY_API_TOKEN, and the command line's. */
  readonly processTokens = new Map<string, string>();
  /** Another way to sign in puts itself here, and answers for the sessions that it has begun. */
  byVouchedSession?: (session: Credential) => Promise<Visitor | undefined>;

  constructor(
    private readonly store: Store,
    private readonly users: UserRepository,
    private readonly credentials: CredentialRepository,
    private readonly clock: Clock,
  ) {}

  /** Makes sure that an admin can sign in. Returns the secret of a setup link if one is needed. */
  async prepare(adminPassword?: string): Promise<string | undefined> {
    if (!adminPassword)
      return (await this.users.hasWorkingAdmin()) ? undefined : this.issue('setup', ADMIN, DAY, { role: 'admin' });
    if ((await this.authenticate(ADMIN, adminPassword))?.role === 'admin') return undefined;
    const passwordHash = await hashPassword(adminPassword);
    await this.store.transaction(async (db) => {
      await new UserRepository(db).upsert({ name: ADMIN, passwordHash, role: 'admin' }, ['name']);
      await new CredentialRepository(db).endAccess(ADMIN);
    });
    return undefined;
  }

  async authenticate(name: string, password: string): Promise<User | undefined> {
    const user = await this.users.findOneBy({ name });
    return (await isPassword(password, user?.passwordHash)) ? (user ?? undefined) : undefined;
  }

  /** Ends their sessions and links too. False if the user has been removed, or given another password, meanwhile. */
  async changePassword({ name, passwordHash: before }: User, password: string): Promise<boolean> {
    const passwordHash = await hashPassword(password);
    return this.store.transaction(async (db) => {
      const { affected } = await new UserRepository(db).update({ name, passwordHash: before }, { passwordHash });
      if (affected) await new CredentialRepository(db).endAccess(name);
      return !!affected;
    });
  }

  /** False if the link has been used or withdrawn meanwhile. Only the first admin's link, which has a role, makes a user. */
  async useSetupLink({ hash, name, role }: Credential, password: string): Promise<boolean> {
    const passwordHash = await hashPassword(password);
    return this.store.transaction(async (db) => {
      const [users, credentials] = [new UserRepository(db), new CredentialRepository(db)];
      if (!(await credentials.delete({ hash })).affected || (role && (await users.hasWorkingAdmin()))) return false;
      await credentials.endAccess(name);
      if (role) await users.upsert({ name, passwordHash, role }, ['name']);
      return !!role || !!(await users.update({ name }, { passwordHash })).affected;
    });
  }

  /** The name of the user who is meant, if there is one. */
  nameOf(typed: string): Promise<string | undefined> {
    return this.users.spellingOf(typed);
  }

  /** A new password link takes the place of the user's earlier one. */
  async issue(kind: Credential['kind'], name: string, life?: number, terms?: Terms): Promise<string> {
    const [secret, now] = [newSecret(), this.clock.now()];
    const expiresAt = life ? new Date(now.getTime() + life) : null;
    await this.store.transaction(async (db) => {
      const credentials = new CredentialRepository(db);
      await credentials.delete({ expiresAt: LessThan(now) });
      if (kind === 'setup') await credentials.delete({ kind, name });
      await credentials.insert({ hash: hashOf(secret), kind, name, ...terms, createdAt: now, expiresAt });
    });
    return secret;
  }

  async find(kind: Credential['kind'], secret: string): Promise<Credential | undefined> {
    const credential = await this.credentials.findOneBy({ hash: hashOf(secret), kind });
    return credential && !(credential.expiresAt && credential.expiresAt <= this.clock.now()) ? credential : undefined;
  }

  /** False if it was already gone. */
  async revoke(secret: string): Promise<boolean> {
    return !!(await this.credentials.delete({ hash: hashOf(secret) })).affected;
  }

  async bySession(secret: string): Promise<Visitor | undefined> {
    const session = await this.find('session', secret);
    if (!session) return undefined;
    const visitor = await (session.vouchedUnder ? this.byVouchedSession?.(session) : this.byName(session.name));
    return visitor && { ...visitor, csrf: hashOf(`csrf ${secret}`) };
  }

  async byToken(secret: string): Promise<Visitor | undefined> {
    const own = [...this.processTokens].find(([, token]) => isSame(token, secret));
    if (own) return { name: own[0], role: 'admin' };
    const token = await this.find('token', secret);
    return token?.role ? { name: `token ${token.name}`, role: token.role, groups: token.groups } : undefined;
  }

  private async byName(name: string): Promise<Visitor | undefined> {
    const user = await this.users.findOneBy({ name });
    return user ? { name, role: user.role, groups: user.groups } : undefined;
  }
}
