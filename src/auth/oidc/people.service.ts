import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { SignInOptions } from '../../definitions/sign-in-options.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import { Store } from '../../store/store.js';
import { NotFound } from '../../support/errors.js';
import { Clock, milliseconds } from '../../support/time.js';
import { AccountsService } from '../accounts.service.js';
import { CredentialRepository } from '../credential.repository.js';
import type { Credential, Person } from '../entities.js';
import { hashOf } from '../passwords.js';
import type { Role, Visitor } from '../roles.js';
import { ownName, roleOf } from './claims.js';
import { PersonRepository } from './person.repository.js';
import type { Identity } from './provider.js';

/** Under other settings the provider might have said something else, so a session holds only while these do. */
const termsOf = ({ oidc: { issuer, clientId, scopes, groupsClaim, groupsSeparator } }: SignInOptions): string =>
  hashOf(JSON.stringify([issuer, clientId, scopes, groupsClaim, groupsSeparator]));

/** Those who sign in through the provider. Only their groups are stored: the role follows from the config of the moment. */
@Injectable()
export class PeopleService implements OnModuleInit {
  constructor(
    private readonly store: Store,
    private readonly people: PersonRepository,
    private readonly credentials: CredentialRepository,
    private readonly accounts: AccountsService,
    private readonly configs: ConfigService,
    private readonly clock: Clock,
  ) {}

  onModuleInit(): void {
    this.accounts.byVouchedSession = (session) => this.visitorOf(session);
  }

  /** Keeps what the provider has just said. Returns their name, unless they are new and no group gives them a role. */
  note(
    { issuer, subject, name: wanted, knownAs, groups }: Identity,
    { roles }: SignInOptions,
  ): Promise<string | undefined> {
    return this.store.transaction(async (db) => {
      const people = new PersonRepository(db);
      const taken = await people.lockNames();
      const known = await people.findOneBy({ issuer, subject });
      if (!known && !roleOf(groups, roles)) return undefined;
      const name = known?.name ?? ownName(wanted || subject, taken);
      await people.upsertAll([{ issuer, subject, name, knownAs, groups, signedInAt: this.clock.now() }]);
      return name;
    });
  }

  /** Returns its secret. */
  startSession(name: string, signIn: SignInOptions): Promise<string> {
    return this.accounts.issue('session', name, milliseconds(signIn.sessionLife), { vouchedUnder: termsOf(signIn) });
  }

  async list(signIn?: SignInOptions): Promise<(Person & { role: Role | null })[]> {
    const isCurrent = (issuer: string): boolean =>
      new URL(issuer).href === (signIn && new URL(signIn.oidc.issuer).href);
    return (await this.people.find({ order: { name: 'asc' } })).map((person) => ({
      ...person,
      role: (signIn && isCurrent(person.issuer) ? roleOf(person.groups, signIn.roles) : undefined) ?? null,
    }));
  }

  async endSessions(name: string): Promise<void> {
    if (!(await this.people.existsBy({ name }))) throw new NotFound(`Nobody has signed in as "${name}".`);
    await this.credentials.endAccess(name);
  }

  private async visitorOf({ name, vouchedUnder, createdAt }: Credential): Promise<Visitor | undefined> {
    const { signIn } = this.configs.current.config.root;
    if (!signIn || vouchedUnder !== termsOf(signIn)) return undefined;
    if (this.clock.now().getTime() - createdAt.getTime() >= milliseconds(signIn.sessionLife)) return undefined;
    const { groups = [] } = (await this.people.findOneBy({ name })) ?? {};
    const role = roleOf(groups, signIn.roles);
    return role && { name, role, groups, provider: signIn.oidc.label };
  }
}
