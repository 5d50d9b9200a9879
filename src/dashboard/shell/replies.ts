import {
  HttpException,
  Injectable,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import type { Response } from 'express';
import { mergeMap, type Observable } from 'rxjs';
import type { VisitorRequest } from '../../auth/roles.js';
import { Conflict, Forbidden, NotFound, UserError } from '../../support/errors.js';
import { MINUTE } from '../../support/time.js';
import type { Done } from './dto.js';
import { PageMoved, refusalOf } from './forms/refusal.js';
import { Page, Redirect } from './reply.js';
import { NOTICE_COOKIE, Views } from './views.js';

/** Renders the pages and redirects that controllers return. A route that returns nothing has done its job. */
@Injectable()
export class ReplyInterceptor implements NestInterceptor {
  constructor(private readonly views: Views) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const http = context.switchToHttp();
    const request = http.getRequest<VisitorRequest>();
    const response = http.getResponse<Response>();
    return next.handle().pipe(
      mergeMap(async (reply: unknown) => {
        request.isOnlyAsked = reply instanceof Page && reply.isQuestion;
        if (reply instanceof Page) return this.views.render(reply, request, response);
        if (refusalOf(request)) throw new PageMoved(reply instanceof Redirect ? reply.path : '');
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
