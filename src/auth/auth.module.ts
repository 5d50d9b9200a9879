import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AccessGuard } from './access.guard.js';
import { AccountsService } from './accounts.service.js';
import { AuditRepository } from './audit.repository.js';
import { AuditService } from './audit.service.js';
import { CredentialRepository } from './credential.repository.js';
import { Throttle } from './throttle.js';
import { UserRepository } from './user.repository.js';
import { UsersService } from './users.service.js';

const exported = [AuditRepository, AccountsService, UsersService, AuditService, Throttle];

@Module({
  providers: [...exported, UserRepository, CredentialRepository, { provide: APP_GUARD, useClass: AccessGuard }],
  exports: exported,
})
export class AuthModule {}
