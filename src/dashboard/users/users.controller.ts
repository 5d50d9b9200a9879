import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { AuditRepository } from '../../auth/audit.repository.js';
import { Needs, ROLES } from '../../auth/roles.js';
import { UsersService } from '../../auth/users.service.js';
import { type Fields, textOf } from '../../support/input.js';
import { paged } from '../shell/paging.js';
import { Page, Redirect } from '../shell/reply.js';

const LINK_HELP = 'Pass this link on. It sets a password, works once, and lasts three days.';
const back = (notice: string): Redirect => new Redirect('/system/users', notice);

@Controller('system')
@Needs('admin')
export class UsersController {
  constructor(
    private readonly service: UsersService,
    private readonly audit: AuditRepository,
  ) {}

  /** A secret is shown in the answer itself, once, and never travels in a cookie or an address. */
  @Get('users')
  async users(secret?: { help: string; text: string }): Promise<Page> {
    const data = {
      users: await this.service.list(),
      tokens: await this.service.tokens(),
      roles: ROLES,
      secret,
      path: '/system/users',
    };
    return new Page(new URL('users.hbs', import.meta.url), 'Users and tokens', data);
  }

  @Get('audit')
  async auditLog(@Query() query: Fields): Promise<Page> {
    const entries = await paged(query, async (limit, offset) =>
      (await this.audit.newest(limit, offset)).map((entry) => ({ ...entry, isRefused: entry.status >= 400 })),
    );
    return new Page(new URL('audit.hbs', import.meta.url), 'Audit log', { entries });
  }

  @Post('users')
  async invite(@Body() { name, role }: Fields = {}): Promise<Page> {
    return this.users({ help: LINK_HELP, text: await this.service.invite(textOf(name).trim(), textOf(role)) });
  }

  @Post('users/:name/link')
  async link(@Param('name') name: string): Promise<Page> {
    return this.users({ help: LINK_HELP, text: await this.service.passwordLink(textOf(name)) });
  }

  @Post('users/:name/role')
  async setRole(@Param('name') name: string, @Body() { role }: Fields = {}): Promise<Redirect> {
    await this.service.setRole(textOf(name), textOf(role));
    return back(`${name} is now ${textOf(role)}.`);
  }

  @Post('users/:name/delete')
  async remove(@Param('name') name: string): Promise<Redirect> {
    await this.service.remove(textOf(name));
    return back(`Removed ${name}.`);
  }

  @Post('tokens')
  async createToken(@Body() { name, role }: Fields = {}): Promise<Page> {
    return this.users({
      help: 'Copy the token now. It is not shown again.',
      text: await this.service.createToken(textOf(name).trim(), textOf(role)),
    });
  }

  @Post('tokens/:name/revoke')
  async revoke(@Param('name') name: string): Promise<Redirect> {
    await this.service.revokeToken(textOf(name));
    return back(`Revoked ${name}.`);
  }
}
