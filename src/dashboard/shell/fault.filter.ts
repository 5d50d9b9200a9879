import { Catch, Injectable, NotFoundException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Response } from 'express';
import { StaleForm } from '../../auth/access.guard.js';
import type { VisitorRequest } from '../../auth/roles.js';
import { messageOf, UserError } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { signInPage } from '../sign-in/sign-in-page.js';
import { PageMoved, refusalOf, showOnPage, type Refusal } from './forms/refusal.js';
import { isFromOwnPage, pageOf, sentForm, valuesIn, type SentForm } from './forms/sent-form.js';
import { typedIn, unsentPage } from './forms/unsent.js';
import { faultInWords } from './problems.js';
import { statusOfFault } from './replies.js';
import { localPath, Page } from './reply.js';
import { Views } from './views.js';

const TITLES: Record<number, string> = { 403: 'Not allowed', 404: 'Not found', 500: 'Something went wrong' };
const STALE = 'You have signed in again since that page was opened, so nothing has been changed yet.';

/** A program gets a fault as JSON. A person gets it on the form that they sent, and loses nothing that they typed. */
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
    if (response.headersSent) return void response.destroy();
    if (/^\/(api\/|metrics|healthz)/.test(request.path) || request.headers.authorization)
      return void response.status(status).json({ error: message });

    const refusal: Refusal = {
      form: sentForm(request),
      method: request.method,
      status,
      message: error instanceof NotFoundException ? 'There is no such page.' : (faultInWords(error) ?? message),
      field: error instanceof UserError ? error.field : undefined,
    };
    const holding = isFromOwnPage(request) && holdingPage(error, refusal, request);
    if (!holding && status === 401) return response.redirect(303, signInPath(request, refusal.form));
    const formPage = !holding && !(error instanceof StaleForm) && formPageOf(request, refusal);
    if (formPage) return showOnPage(formPage, refusal, request, response);
    const first = refusalOf(request);
    const otherPage = first && status === 404 && otherPageOf(first, error);
    if (otherPage) return showOnPage(otherPage, { ...first, isDisplaced: true }, request, response);
    // If the form's page cannot be shown either, the first fault is the one to tell.
    const page = holding ? holding.withStatus(status) : faultPage(first ?? refusal, request);
    response.send(await this.views.render(page, request, response, false).catch(() => message));
  }
}

/** For a form with nothing wrong in it, which can be sent again as it is. */
function holdingPage(error: unknown, { form, status, message }: Refusal, request: VisitorRequest): Page | undefined {
  const isWorthKeeping = !/^\/(sign-in|sign-out|account|setup)\b/i.test(form.action);
  if (!isWorthKeeping) return undefined;
  if (status === 401) return signInPage(request, { kept: form });
  if (error instanceof StaleForm) return unsentPage(form, 'This has not been sent yet', STALE);
  return status === 500 ? unsentPage(form, 'Something went wrong', message) : undefined;
}

function signInPath({ method, originalUrl }: VisitorRequest, form: SentForm): string {
  const next = method === 'GET' ? originalUrl : pageOf(form);
  return next && next !== '/' ? `/sign-in?next=${encodeURIComponent(next)}` : '/sign-in';
}

/** A form of filters leads to its own page, or to the export of that. */
function formPageOf(request: VisitorRequest, { form, method, status }: Refusal): string {
  if (!request.visitor || refusalOf(request)) return '';
  if (method === 'POST') return pageOf(form);
  return method === 'GET' && status === 400 && form.fields.length ? request.path.replace(/\/export\.\w+$/, '') : '';
}

/** For a form whose page has gone, as after a rename: where that page now leads, or where the form would have led. */
function otherPageOf({ form, isDisplaced }: Refusal, error: unknown): string {
  if (isDisplaced) return '';
  return error instanceof PageMoved ? error.path : localPath(valuesIn(form, 'back')[0], '');
}

function faultPage({ form, method, status, message }: Refusal, request: VisitorRequest): Page {
  const typed = method === 'POST' && refusalOf(request) ? typedIn(form) : [];
  const title = TITLES[status] ?? 'That did not work';
  return new Page(new URL('fault.hbs', import.meta.url), title, { message, typed }).withStatus(status);
}
