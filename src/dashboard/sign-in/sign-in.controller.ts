import { Body, Controller, Get, Param, Post, Query, Req } from '@nestjs/common';
import { SESSION_COOKIE } from '../../auth/access.guard.js';
import { AccountsService, SESSION_LIFE } from '../../auth/accounts.service.js';
import { SHORTEST_PASSWORD } from '../../auth/passwords.js';
import { Needs, Who, type Visitor, type VisitorRequest } from '../../auth/roles.js';
import { Throttle, TOO_MANY } from '../../auth/throttle.js';
import { folded } from '../../auth/user.repository.js';
import { Forbidden, NotFound } from '../../support/errors.js';
import { textOf } from '../../support/input.js';
import { isFromOwnPage } from '../shell/forms/sent-form.js';
import { unsentPage } from '../shell/forms/unsent.js';
import { Page, Redirect } from '../shell/reply.js';
import { cookieFor } from './cookies.js';
import { PasswordForm, SignInForm, SignInQuery } from './dto.js';
import { signInPage } from './sign-in-page.js';

const TOO_SHORT = `Use at least ${SHORTEST_PASSWORD} characters.`;

const setupPage = (data: object): Page =>
  new Page(new URL('setup.hbs', import.meta.url), 'Set a password', { shortest: SHORTEST_PASSWORD, ...data });
const accountPage = (data: object = {}): Page =>
  new Page(new URL('account.hbs', import.meta.url), 'Account', { shortest: SHORTEST_PASSWORD, ...data });
const usedLink = (): Error => new NotFound('This link has been used, or has expired. Sign in, or ask for a new one.');

@Controller()
@Needs('nobody')
export class SignInController {
  constructor(
    private readonly accounts: AccountsService,
    private readonly throttle: Throttle,
  ) {}

  @Get('sign-in')
  form(@Query() { next, fresh }: SignInQuery, @Req() request: VisitorRequest): Page {
    return signInPage(request, { next, hasLeft: fresh });
  }

  @Post('sign-in')
  async signIn(
    @Body() { username, password, next, kept: carried }: SignInForm,
    @Req() request: VisitorRequest,
  ): Promise<Page | Redirect> {
    const { ip: address = '' } = request;
    const kept = isFromOwnPage(request) ? carried : undefined;
    const again = (fault: string): Page => signInPage(request, { name: username, next, kept, fault });
    if (!this.throttle.admit(folded(username), address)) return again(TOO_MANY).withStatus(429);
    const name = await this.accounts.nameOf(username);
    // What is no user's name may be a password that was typed into the wrong box.
    request.account = name ?? 'an unknown name';
    const user = await this.accounts.authenticate(name ?? username, password);
    if (!user) return again('The name or the password is wrong.').withStatus(401);
    this.throttle.forgive(folded(username), address);
    const onward = await this.startSession(user.name, request, next);
    return kept ? unsentPage(kept, 'This has not been sent yet', 'You are signed in again.') : onward;
  }

  @Get('sign-in/:secret')
  async byLink(@Param('secret') secret: string, @Req() request: VisitorRequest): Promise<Redirect> {
    const link = await this.accounts.find('link', secret);
    if (!link) throw usedLink();
    return this.startSession(link.name, request);
  }

  @Get('setup/:secret')
  async setupForm(@Param('secret') secret: string): Promise<Page> {
    const link = await this.accounts.find('setup', secret);
    if (!link) throw usedLink();
    return setupPage({ name: link.name });
  }

  @Post('setup/:secret')
  async setUp(
    @Param('secret') secret: string,
    @Body() { password }: PasswordForm,
    @Req() request: VisitorRequest,
  ): Promise<Page | Redirect> {
    const link = await this.accounts.find('setup', secret);
    if (link && password.length < SHORTEST_PASSWORD)
      return setupPage({ name: link.name, fault: TOO_SHORT }).withStatus(400);
    if (!link || !(await this.accounts.useSetupLink(link, password))) throw usedLink();
    return this.startSession(link.name, request);
  }

  @Get('account')
  @Needs('viewer')
  account(): Page {
    return accountPage();
  }

  @Post('account')
  @Needs('viewer')
  async changePassword(
    @Body() { password, current }: PasswordForm,
    @Who() { name, provider }: Visitor,
    @Req() request: VisitorRequest,
  ): Promise<Page | Redirect> {
    const { ip: address = '' } = request;
    if (provider) throw new Forbidden(`You sign in with ${provider}, and have no password here.`);
    if (password.length < SHORTEST_PASSWORD) return accountPage({ fault: TOO_SHORT }).withStatus(400);
    if (!this.throttle.admit(folded(name), address)) return accountPage({ fault: TOO_MANY }).withStatus(429);
    const user = await this.accounts.authenticate(name, current);
    if (!user || !(await this.accounts.changePassword(user, password)))
      return accountPage({ fault: 'The current password is wrong.' }).withStatus(400);
    this.throttle.forgive(folded(name), address);
    await this.startSession(name, request);
    return new Redirect('/', 'Your password has been changed.');
  }

  @Post('sign-out')
  @Needs('viewer')
  async signOut(@Req() request: VisitorRequest): Promise<Redirect> {
    await this.accounts.revoke(textOf(request.cookies[SESSION_COOKIE]));
    request.res?.clearCookie(SESSION_COOKIE);
    return new Redirect(request.visitor?.provider ? '/sign-in?fresh=1' : '/sign-in');
  }

  private async startSession(name: string, request: VisitorRequest, next = '/'): Promise<Redirect> {
    request.account = name;
    const secret = await this.accounts.issue('session', name, SESSION_LIFE);
    request.visitor = await this.accounts.bySession(secret);
    request.res?.cookie(SESSION_COOKIE, secret, cookieFor(request, SESSION_LIFE));
    return new Redirect(next);
  }
}
