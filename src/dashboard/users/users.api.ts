import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AuditRepository } from '../../auth/audit.repository.js';
import type { AuditEntry } from '../../auth/entities.js';
import { Needs } from '../../auth/roles.js';
import { UsersService } from '../../auth/users.service.js';
import { type Fields, textOf } from '../../support/input.js';
import { DONE, Operation, type Done } from '../shell/operation.js';
import { paged, type Paged } from '../shell/paging.js';

@Controller('api')
@ApiTags('Users and tokens')
@Needs('admin')
export class UsersApi {
  constructor(
    private readonly service: UsersService,
    private readonly audit: AuditRepository,
  ) {}

  @Get('users')
  @Operation('The users.')
  users(): ReturnType<UsersService['list']> {
    return this.service.list();
  }

  @Post('users')
  @Operation('Adds a user, and answers with the link that sets their password.', {
    body: { name: 'analyst', role: 'viewer' },
  })
  async invite(@Body() { name, role }: Fields = {}): Promise<{ link: string }> {
    return { link: await this.service.invite(textOf(name), textOf(role)) };
  }

  @Post('users/:name/link')
  @Operation('A new link that sets their password.')
  async link(@Param('name') name: string): Promise<{ link: string }> {
    return { link: await this.service.passwordLink(textOf(name)) };
  }

  @Put('users/:name')
  @Operation('Changes their role.', { body: { role: 'steward' } })
  setRole(@Param('name') name: string, @Body() { role }: Fields = {}): Promise<Done> {
    return this.service.setRole(textOf(name), textOf(role)).then(() => DONE);
  }

  @Delete('users/:name')
  @Operation('Removes a user, and ends their sessions.')
  remove(@Param('name') name: string): Promise<Done> {
    return this.service.remove(textOf(name)).then(() => DONE);
  }

  @Get('tokens')
  @Operation('The API tokens, without their secrets.')
  tokens(): ReturnType<UsersService['tokens']> {
    return this.service.tokens();
  }

  @Post('tokens')
  @Operation('Creates a token. This is the only time that it is shown.', {
    body: { name: 'prometheus', role: 'viewer' },
  })
  async createToken(@Body() { name, role }: Fields = {}): Promise<{ token: string }> {
    return { token: await this.service.createToken(textOf(name), textOf(role)) };
  }

  @Delete('tokens/:name')
  @Operation('Revokes a token.')
  revoke(@Param('name') name: string): Promise<Done> {
    return this.service.revokeToken(textOf(name)).then(() => DONE);
  }

  @Get('audit')
  @Operation('Every request that could change something.', { isPaged: true })
  auditLog(@Query() query: Fields): Promise<Paged<AuditEntry>> {
    return paged(query, (limit, offset) => this.audit.newest(limit, offset));
  }
}
