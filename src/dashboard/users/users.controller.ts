import { Body, Controller, Get, Param, Post, Query, Req } from '@nestjs/common';
import { PeopleService } from '../../auth/oidc/people.service.js';
import { Needs, ROLES, Who, type Visitor, type VisitorRequest } from '../../auth/roles.js';
import { UsersService } from '../../auth/users.service.js';
import { ConfirmedForm } from '../shell/dto.js';
import { Confirmation } from '../shell/forms/confirmation.js';
import { Page, Redirect } from '../shell/reply.js';
import { returnAddress } from '../sign-in/provider-links.js';
import { THINGS } from './audit-wording.js';
import { AuditQueries } from './audit.queries.js';
import { AuditQuery, GrantRequest, NewAccount } from './dto.js';
import { groupLine } from './group-list.js';

const LINK_HELP = 'Pass this link on. It sets a password, works once, and lasts three days.';
const back = (notice: string): Redirect => new Redirect('/system/users', notice);
const withGroupLine = (account: { groups: string[] }): object => ({ ...account, groups: groupLine(account.groups) });

@Controller('system')
@Needs('admin')
export class UsersController {
  constructor(
    private readonly service: UsersService,
    private readonly people: PeopleService,
    private readonly audit: AuditQueries,
  ) {}

  /** A secret is shown in the answer itself, once, and never travels in a cookie or an address. */
  @Get('users')
  async users(@Req() request: VisitorRequest, secret?: { help: string; text: string }): Promise<Page> {
    const { signIn } = request.snapshot.config.root;
    const data = {
      users: (await this.service.list()).map(withGroupLine),
      tokens: (await this.service.tokens()).map(withGroupLine),
      people: await this.people.list(signIn),
      provider: signIn && { label: signIn.oidc.label, life: signIn.sessionLife, returnTo: returnAddress(request) },
      roles: ROLES,
      secret,
      path: '/system/users',
    };
    return new Page(new URL('users.hbs', import.meta.url), 'Users and tokens', data);
  }

  @Get('audit')
  async auditLog(@Query() query: AuditQuery): Promise<Page> {
    const entries = await this.audit.entries(query);
    return new Page(new URL('audit.hbs', import.meta.url), 'Audit log', {
      entries: { ...entries, items: entries.items.map((entry) => ({ ...entry, isRefused: entry.status >= 400 })) },
      actors: await this.audit.actors(),
      things: THINGS,
    });
  }

  @Post('users')
  async invite(@Body() user: NewAccount, @Who() by: Visitor, @Req() request: VisitorRequest): Promise<Page> {
    const text = await this.service.invite(user.name, user, request.snapshot.baseUrl, by);
    return this.users(request, { help: LINK_HELP, text });
  }

  @Post('users/:name/link')
  async link(@Param('name') name: string, @Who() by: Visitor, @Req() request: VisitorRequest): Promise<Page> {
    const text = await this.service.passwordLink(name, request.snapshot.baseUrl, by);
    return this.users(request, { help: LINK_HELP, text });
  }

  @Post('users/:name/role')
  async regrant(
    @Param('name') name: string,
    @Body() { role, groups }: GrantRequest,
    @Who() visitor: Visitor,
  ): Promise<Redirect> {
    await this.service.regrant(name, { role, groups });
    const notice = `${name} is now ${role}${groups?.length ? `, in ${groupLine(groups)}` : ''}.`;
    return name === visitor.name && role !== 'admin' ? new Redirect('/', notice) : back(notice);
  }

  @Post('users/:name/delete')
  async remove(@Param('name') name: string, @Body() { confirmed }: ConfirmedForm): Promise<Page | Redirect> {
    const lines = ['Their sessions and links end at once. What they have done stays in the logs.'];
    if (!confirmed) return new Confirmation({ title: `Remove ${name}?`, lines, button: 'Remove' });
    await this.service.remove(name);
    return back(`Removed ${name}.`);
  }

  @Post('people/:name/sessions')
  async signOut(@Param('name') name: string): Promise<Redirect> {
    await this.people.endSessions(name);
    return back(`${name} is signed out everywhere.`);
  }

  @Post('tokens')
  async createToken(@Body() token: NewAccount, @Who() by: Visitor, @Req() request: VisitorRequest): Promise<Page> {
    return this.users(request, {
      help: 'Copy the token now. It is not shown again.',
      text: await this.service.createToken(token.name, token, by),
    });
  }

  @Post('tokens/:name/revoke')
  async revoke(@Param('name') name: string, @Body() { confirmed }: ConfirmedForm): Promise<Page | Redirect> {
    const lines = ['Whatever uses it is refused from then on. It cannot be brought back.'];
    if (!confirmed) return new Confirmation({ title: `Revoke the token ${name}?`, lines, button: 'Revoke' });
    await this.service.revokeToken(name);
    return back(`Revoked ${name}.`);
  }
}
