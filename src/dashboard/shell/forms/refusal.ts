import { IncomingMessage } from 'node:http';
import type { Request, Response } from 'express';
import { NotFound } from '../../../support/errors.js';
import type { SentForm } from './sent-form.js';

/** A form that was not taken, and why. */
export interface Refusal {
  form: SentForm;
  method: string;
  status: number;
  message: string;
  /** The name of the control that is at fault. */
  field?: string;
  /** Whether its own page has gone, so that it is being shown on another. */
  isDisplaced?: boolean;
}

/** The page that a refused form was on now leads to another. */
export class PageMoved extends NotFound {
  constructor(readonly path: string) {
    super('The form has no page to go back to.');
  }
}

const refusals = new WeakMap<IncomingMessage, Refusal>();

/** What this request for a page has to show on its form. */
export const refusalOf = (request: Request): Refusal | undefined => refusals.get(request);

/** Answers with the page that the form was on, by asking for it within the process, as the same visitor. */
export function showOnPage(page: string, refusal: Refusal, request: Request, response: Response): void {
  const headers = Object.entries(request.headers).filter(([name]) => !/^(content-|transfer-|if-)/.test(name));
  const again = Object.assign(new IncomingMessage(request.socket), {
    method: 'GET',
    url: page,
    headers: Object.fromEntries(headers),
  });
  refusals.set(again, refusal);
  request.app(again, response);
}
