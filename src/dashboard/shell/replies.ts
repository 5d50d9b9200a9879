import {
  Catch,
  HttpException,
  Injectable,
  type ArgumentsHost,
  type CallHandler,
  type ExceptionFilter,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import type { Response } from 'express';
import { mergeMap, type Observable } from 'rxjs';
import type { VisitorRequest } from '../../auth/roles.js';
import { Conflict, Forbidden, messageOf, NotFound, UserError } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { MINUTE } from '../../support/time.js';
import type { Done } from './dto.js';
import { Page, Redirect } from './reply.js';
import { NOTICE_COOKIE, Views } from './views.js';

/** Renders the pages and redirects that controllers return. A route that returns nothing has done its job. */
@Injectable()
export class ReplyInterceptor implements NestInterceptor {
  constructor(private readonly views: Views) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const http = context.switchToHttp();
    const response = http.getResponse<Response>();
    return next.handle().pipe(
      mergeMap(async (reply: unknown) => {
        if (reply instanceof Page) return this.views.render(reply, http.getRequest(), response);
        if (!(reply instanceof Redirect)) return reply ?? ({ done: true } satisfies Done);
        if (reply.notice)
          response.cookie(NOTICE_COOKIE, reply.notice.slice(0, 600).toWellFormed(), {
            httpOnly: true,
            sameSite: 'lax',
            maxAge: MINUTE,
          });
        response.status(303).location(reply.path);
        return '';
      }),
    );
  }
}

export function statusOfFault(error: unknown): number {
  if (error instanceof HttpException) return error.getStatus();
  if (error instanceof NotFound) return 404;
  if (error instanceof Conflict) return 409;
  if (error instanceof Forbidden) return 403;
  return error instanceof UserError ? 400 : ((error as { status?: number }).status ?? 500);
}

const TITLES: Record<number, string> = {
  403: 'Not allowed',
  404: 'Not found',
  409: 'Someone else got there first',
  500: 'Something went wrong',
};

/** Every fault ends as a page for a person, or as JSON for a program. */
@Catch()
@Injectable()
export class FaultFilter implements ExceptionFilter {
  constructor(
    private readonly views: Views,
    private readonly log: Log,
  ) {}

  async catch(error: unknown, host: ArgumentsHost): Promise<void> {
    const request = host.switchToHttp().getRequest<VisitorRequest>();
    const response = host.switchToHttp().getResponse<Response>();
    const status = statusOfFault(error);
    if (status === 500) this.log.error('A request failed', { path: request.path, error: (error as Error).stack });
    const message = status === 500 ? "Assay could not answer. The daemon's log has the cause." : messageOf(error);

    if (response.headersSent) response.destroy();
    else if (/^\/(api\/|metrics|healthz)/.test(request.path) || request.headers.authorization)
      response.status(status).json({ error: message });
    else if (status === 401)
      response.redirect(
        303,
        `/sign-in${request.method === 'GET' && request.path !== '/' ? `?next=${encodeURIComponent(request.originalUrl)}` : ''}`,
      );
    else {
      const page = new Page(new URL('fault.hbs', import.meta.url), TITLES[status] ?? 'That did not work', {
        message,
      }).withStatus(status);
      response.send(await this.views.render(page, request, response).catch(() => message));
    }
  }
}
