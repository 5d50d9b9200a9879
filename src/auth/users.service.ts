import { Injectable } from '@nestjs/common';
import type { Db } from '../store/sql.js';
import { Store } from '../store/store.js';
import { Conflict, Forbidden, NotFound } from '../support/errors.js';
import { DAY } from '../support/time.js';
import { AccountsService } from './accounts.service.js';
import { CredentialRepository } from './credential.repository.js';
import { Credential } from './entities.js';
import type { Grant, Role, Visitor } from './roles.js';
import { folded, UserRepository } from './user.repository.js';

const LINK_LIFE = 3 * DAY;

class NameTaken extends Conflict {
  override readonly field = 'name';
}

/** With a password, or a token that can make one, they could stay on after the provider has let them go. */
function requireLocal({ provider }: Visitor, deed: string): void {
  if (provider)
    throw new Forbidden(`Only an admin with a password for Assay can ${deed}, and you sign in with ${provider}.`);
}

/** What admins do with users and tokens. Nobody ever sets or sees another's password: users get a link. */
@Injectable()
export class UsersService {
  constructor(
    private readonly store: Store,
    private readonly users: UserRepository,
    private readonly credentials: CredentialRepository,
    private readonly accounts: AccountsService,
  ) {}

  async list(): Promise<{ name: string; role: Role; groups: string[]; hasPassword: boolean }[]> {
    return (await this.users.find({ order: { name: 'asc' } })).map(({ name, role, groups, passwordHash }) => ({
      name,
      role,
      groups,
      hasPassword: !!passwordHash,
    }));
  }

  tokens(): Promise<Pick<Credential, 'name' | 'role' | 'groups' | 'createdAt'>[]> {
    return this.credentials.find({
      select: { name: true, role: true, groups: true, createdAt: true },
      where: { kind: 'token' },
      order: { name: 'asc' },
    });
  }

  /** Returns the link with which they set their password. */
  async invite(name: string, { role, groups = [] }: Grant, baseUrl: string, by: Visitor): Promise<string> {
    requireLocal(by, 'invite a user');
    await this.store.transaction(async (db) => {
      const users = new UserRepository(db);
      await users.lockAll();
      const taken = await users.spellingOf(name);
      if (taken) throw new NameTaken(`There is already a user "${taken}".`);
      await users.insert({ name, role, groups, passwordHash: '' });
      // An earlier user of that name may have been signing in just as they were removed.
      await new CredentialRepository(db).endAccess(name);
    });
    return this.passwordLink(name, baseUrl, by);
  }

  async passwordLink(name: string, baseUrl: string, by: Visitor): Promise<string> {
    requireLocal(by, 'make a password link');
    if (!(await this.users.existsBy({ name }))) throw new NotFound(`There is no user "${name}".`);
    return `${baseUrl}/setup/${await this.accounts.issue('setup', name, LINK_LIFE)}`;
  }

  /** Groups that are not given stay as they are. */
  regrant(name: string, { role, groups }: Grant): Promise<void> {
    return this.changeUser(name, (db) => new UserRepository(db).update({ name }, { role, ...(groups && { groups }) }));
  }

  remove(name: string): Promise<void> {
    return this.changeUser(name, async (db) => {
      await new CredentialRepository(db).endAccess(name);
      await new UserRepository(db).delete({ name });
    });
  }

  async createToken(name: string, { role, groups = [] }: Grant, by: Visitor): Promise<string> {
    if (role === 'admin') requireLocal(by, 'create a token with the admin role');
    const taken = (await this.tokens()).find((token) => folded(token.name) === folded(name));
    if (taken) throw new NameTaken(`There is already a token "${taken.name}".`);
    return this.accounts.issue('token', name, undefined, { role, groups });
  }

  async revokeToken(name: string): Promise<void> {
    if (!(await this.credentials.delete({ kind: 'token', name })).affected)
      throw new NotFound(`There is no token "${name}".`);
  }

  private changeUser(name: string, change: (db: Db) => Promise<unknown>): Promise<void> {
    return this.store.transaction(async (db) => {
      await new UserRepository(db).lockAll();
      const user = await new UserRepository(db).findOneBy({ name });
      if (!user) throw new NotFound(`There is no user "${name}".`);
      await change(db);
      if (user.role === 'admin' && user.passwordHash && !(await new UserRepository(db).hasWorkingAdmin()))
        throw new Conflict(
          'There must always be an admin who can sign in. One who is invited must set a password first.',
        );
    });
  }
}
