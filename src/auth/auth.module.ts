import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { ConfigModule } from '../monitor/config/config.module.js';
import { AccessGuard } from './access.guard.js';
import { AccountsService } from './accounts.service.js';
import { AuditRepository } from './audit.repository.js';
import { AuditService } from './audit.service.js';
import { CredentialRepository } from './credential.repository.js';
import { OidcService } from './oidc/oidc.service.js';
import { PeopleService } from './oidc/people.service.js';
import { PersonRepository } from './oidc/person.repository.js';
import { Throttle } from './throttle.js';
import { UserRepository } from './user.repository.js';
import { UsersService } from './users.service.js';

const exported = [AuditRepository, AccountsService, UsersService, AuditService, Throttle, OidcService, PeopleService];

@Module({
  imports: [ConfigModule],
  providers: [
    ...exported,
    UserRepository,
    CredentialRepository,
    PersonRepository,
    { provide: APP_GUARD, useClass: AccessGuard },
  ],
  exports: exported,
})
export class AuthModule {}
