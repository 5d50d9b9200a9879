import { Controller, Get, Query, Req, Res } from '@nestjs/common';
import type { Response } from 'express';
import { SESSION_COOKIE } from '../../auth/access.guard.js';
import { AuditService } from '../../auth/audit.service.js';
import { roleOf } from '../../auth/oidc/claims.js';
import { NotSignedIn } from '../../auth/oidc/faults.js';
import { newFlow } from '../../auth/oidc/flow.js';
import { OidcService } from '../../auth/oidc/oidc.service.js';
import { PeopleService } from '../../auth/oidc/people.service.js';
import type { Identity } from '../../auth/oidc/provider.js';
import { Needs, type VisitorRequest } from '../../auth/roles.js';
import type { SignInOptions } from '../../definitions/sign-in-options.js';
import { NotFound } from '../../support/errors.js';
import { Clock, milliseconds } from '../../support/time.js';
import { listed } from '../../support/wording.js';
import { localPath, Page, Redirect } from '../shell/reply.js';
import { cookieFor } from './cookies.js';
import { SignInQuery } from './dto.js';
import { keepFlow, returnsByHttps, takeFlow } from './flow-cookies.js';
import { OIDC_PATH, providerLink, returnAddress } from './provider-links.js';
import { signInPage } from './sign-in-page.js';

function optionsOf({ snapshot }: VisitorRequest): SignInOptions {
  const { signIn } = snapshot.config.root;
  if (!signIn) throw new NotFound('Single sign-on is not set up here. Sign in with a password.');
  return signIn;
}

function refusedPage(error: unknown, request: VisitorRequest, next: string): Page {
  if (!(error instanceof NotSignedIn)) throw error;
  return signInPage(request, { next, fault: error.message }).withStatus(error.status);
}

function noRolePage(identity: Identity, request: VisitorRequest, next: string): Page {
  return new Page(new URL('no-role.hbs', import.meta.url), 'No access', {
    ...identity,
    groups: listed(identity.groups, 50),
    again: providerLink(request, next),
    other: providerLink(request, next, true),
  }).withStatus(403);
}

@Controller(OIDC_PATH)
@Needs('nobody')
export class OidcController {
  constructor(
    private readonly oidc: OidcService,
    private readonly people: PeopleService,
    private readonly audit: AuditService,
    private readonly clock: Clock,
  ) {}

  @Get('start')
  async start(@Query() { next, fresh }: SignInQuery, @Req() request: VisitorRequest): Promise<Page | Redirect> {
    const flow = newFlow(next, this.clock.now());
    try {
      const address = await this.oidc.begin(optionsOf(request).oidc, flow, returnAddress(request), fresh);
      keepFlow(request, flow);
      return new Redirect(address);
    } catch (error) {
      return refusedPage(error, request, next);
    }
  }

  @Get('callback')
  async callback(
    @Req() request: VisitorRequest,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Page | Redirect> {
    const signIn = optionsOf(request);
    const returned = new URL(returnAddress(request));
    returned.search = new URL(request.originalUrl, returned).search;
    const flow = takeFlow(request, returned.searchParams.get('state'));
    const next = localPath(flow?.next);
    try {
      const identity = await this.oidc.finish(signIn.oidc, flow, returned, request.ip ?? '');
      return await this.admit(identity, next, request, response);
    } catch (error) {
      return refusedPage(error, request, next);
    }
  }

  private async admit(
    identity: Identity,
    next: string,
    request: VisitorRequest,
    response: Response,
  ): Promise<Page | Redirect> {
    const signIn = optionsOf(request);
    const [name, role] = [await this.people.note(identity, signIn), roleOf(identity.groups, signIn.roles)];
    request.account = name ?? 'someone without a role';
    request.audited = role ? { role } : { name: identity.name || identity.subject };
    this.audit.follow(request, response);
    if (!name || !role) {
      if (request.visitor?.name === name) request.visitor = undefined;
      return noRolePage(identity, request, next);
    }
    const cookie = cookieFor(request, milliseconds(signIn.sessionLife), returnsByHttps(request));
    response.cookie(SESSION_COOKIE, await this.people.startSession(name, signIn), cookie);
    return new Redirect(next);
  }
}
