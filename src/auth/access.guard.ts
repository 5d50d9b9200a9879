import { isIP } from 'node:net';
import { hostname } from 'node:os';
import {
  ForbiddenException,
  HttpException,
  Injectable,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';

import { seenBy } from '../monitor/config/access/view.js';
import { requireOwnTask } from '../monitor/config/snapshot.js';
import { textOf } from '../support/input.js';
import { AccountsService } from './accounts.service.js';
import { isSame } from './passwords.js';
import { may, NEEDED_ROLE, type Role, type Visitor, type VisitorRequest } from './roles.js';
import { viewerOf } from './teams/by.js';

export const SESSION_COOKIE = 'assay_session';
const MISDIRECTED = 421;

/** The form has the CSRF token of another session, or none. */
export class StaleForm extends ForbiddenException {}

/** Every request passes here: who is asking, from where, whether they may, and which part of the config they get. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly accounts: AccountsService,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<VisitorRequest>();
    if (request.path === '/healthz') return true;
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    const needed =
      this.reflector.getAllAndOverride<Role | 'nobody' | undefined>(NEEDED_ROLE, [
        context.getHandler(),
        context.getClass(),
      ]) ?? (isRead ? 'viewer' : 'admin');

    const token = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (!token) this.checkBrowser(request, isRead);
    const visitor = (request.visitor = token ? await this.accounts.byToken(token) : await this.bySession(request));
    request.snapshot = seenBy(request.snapshot, viewerOf(visitor));
    if (token && !visitor) throw new UnauthorizedException('The bearer token is not valid.');
    if (needed === 'nobody') return true;
    if (!visitor) throw new UnauthorizedException('Sign in, or send a bearer token.');

    const sent = (request.body as { _csrf?: unknown } | undefined)?._csrf ?? request.headers['x-csrf-token'];
    if (!isRead && visitor.csrf && !isSame(String(sent), visitor.csrf))
      throw new StaleForm('The form has expired. Reload the page and try again.');
    if (!may(visitor, needed))
      throw new ForbiddenException(`This needs the ${needed} role, and yours is ${visitor.role}.`);
    // What takes a steward is a task's rows, or a change to it.
    const named = needed === 'steward' && request.snapshot.tasks.get(textOf(request.params.task));
    if (named) requireOwnTask(request.snapshot, named.task.name);
    return true;
  }

  private async bySession({ cookies }: VisitorRequest): Promise<Visitor | undefined> {
    const secret: unknown = cookies[SESSION_COOKIE];
    return typeof secret === 'string' ? this.accounts.bySession(secret) : undefined;
  }

  /** Another site can point its own name at this machine, or post a form here. A token is out of its reach. */
  private checkBrowser({ headers, snapshot, hostname: host = '' }: VisitorRequest, isRead: boolean): void {
    const own = new URL(snapshot.baseUrl);
    const name = host.toLowerCase().replace(/^\[|\]$/g, '');
    if (!isIP(name) && !['localhost', hostname().toLowerCase(), own.hostname].includes(name)) {
      throw new HttpException(
        'Assay does not answer to this host name. Set "dashboardUrl" in the config to the address that you use.',
        MISDIRECTED,
      );
    }
    const { origin } = headers;
    const isOwnOrigin =
      !origin || origin === own.origin || (URL.canParse(origin) && new URL(origin).host === headers.host);
    if (!isRead && !isOwnOrigin)
      throw new ForbiddenException(
        'The request came from another site. Behind a proxy, set "dashboardUrl" in the config.',
      );
  }
}
