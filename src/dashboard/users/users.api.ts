import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { PeopleService } from '../../auth/oidc/people.service.js';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import { UsersService } from '../../auth/users.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { PageOf, Paged } from '../shell/dto.js';
import { Operation } from '../shell/operation.js';
import { AuditQueries } from './audit.queries.js';
import {
  UserAnswer,
  PasswordLink,
  PersonAnswer,
  NewAccount,
  GrantRequest,
  TokenAnswer,
  NewToken,
  AuditAnswer,
  AuditQuery,
} from './dto.js';

@Controller('api')
@ApiTags('Users and tokens')
@Needs('admin')
export class UsersApi {
  constructor(
    private readonly service: UsersService,
    private readonly people: PeopleService,
    private readonly audit: AuditQueries,
  ) {}

  @Get('users')
  @Operation('The users.', [UserAnswer])
  users(): Promise<UserAnswer[]> {
    return this.service.list();
  }

  @Post('users')
  @Operation('Adds a user, and answers with the link that sets their password.', PasswordLink)
  async invite(
    @Body() user: NewAccount,
    @Snapshot() { baseUrl }: ConfigSnapshot,
    @Who() by: Visitor,
  ): Promise<PasswordLink> {
    return { link: await this.service.invite(user.name, user, baseUrl, by) };
  }

  @Post('users/:name/link')
  @Operation('A new link that sets their password.', PasswordLink)
  async link(
    @Param('name') name: string,
    @Snapshot() { baseUrl }: ConfigSnapshot,
    @Who() by: Visitor,
  ): Promise<PasswordLink> {
    return { link: await this.service.passwordLink(name, baseUrl, by) };
  }

  @Put('users/:name')
  @Operation('Changes their role, and their groups if those are given.')
  regrant(@Param('name') name: string, @Body() grant: GrantRequest): Promise<void> {
    return this.service.regrant(name, grant);
  }

  @Delete('users/:name')
  @Operation('Removes a user, and ends their sessions.')
  remove(@Param('name') name: string): Promise<void> {
    return this.service.remove(name);
  }

  @Get('people')
  @Operation('Those who have signed in through the provider.', [PersonAnswer])
  everyone(@Snapshot() { config }: ConfigSnapshot): Promise<PersonAnswer[]> {
    return this.people.list(config.root.signIn);
  }

  @Delete('people/:name/sessions')
  @Operation('Signs a person out everywhere. They can sign in again if the provider lets them.')
  signOut(@Param('name') name: string): Promise<void> {
    return this.people.endSessions(name);
  }

  @Get('tokens')
  @Operation('The API tokens, without their secrets.', [TokenAnswer])
  tokens(): Promise<TokenAnswer[]> {
    return this.service.tokens();
  }

  @Post('tokens')
  @Operation('Creates a token. This is the only time that it is shown.', NewToken)
  async createToken(@Body() token: NewAccount, @Who() by: Visitor): Promise<NewToken> {
    return { token: await this.service.createToken(token.name, token, by) };
  }

  @Delete('tokens/:name')
  @Operation('Revokes a token.')
  revoke(@Param('name') name: string): Promise<void> {
    return this.service.revokeToken(name);
  }

  @Get('audit')
  @Operation('Every request that could change something.', PageOf(AuditAnswer))
  auditLog(@Query() query: AuditQuery): Promise<Paged<AuditAnswer>> {
    return this.audit.entries(query);
  }
}
