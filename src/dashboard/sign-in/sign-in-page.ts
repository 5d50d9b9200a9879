import type { VisitorRequest } from '../../auth/roles.js';
import type { SentForm } from '../shell/forms/sent-form.js';
import { Page } from '../shell/reply.js';
import { providerLink } from './provider-links.js';

interface SignInState {
  name?: string;
  next?: string;
  /** A form that was sent after the sign-in had ended. It travels in this page, and is stored nowhere. */
  kept?: SentForm;
  fault?: string;
  /** They have just signed out, and the provider still knows them. */
  hasLeft?: boolean;
}

export const signInPage = (request: VisitorRequest, state: SignInState): Page =>
  new Page(new URL('sign-in.hbs', import.meta.url), 'Sign in', {
    ...state,
    provider: providerLink(request, state.next, state.hasLeft),
  });
