import { AuthorizationResponseError, ResponseBodyError, WWWAuthenticateChallengeError } from 'openid-client';
import { isRecord } from '../../support/collections.js';
import { codeOf, messageOf, UserError } from '../../support/errors.js';
import { shortened } from '../../support/wording.js';

/** A sign-in through the provider that came to nothing. Anyone may read the message; the detail is for the log. */
export class NotSignedIn extends UserError {
  constructor(
    message: string,
    readonly status = 401,
    readonly detail?: string,
  ) {
    super(message);
  }
}

export const UNAVAILABLE = 503;

const CLIENT_MEND = 'An admin should check "clientId", "clientSecret" and "clientAuth" in the config.';
const MENDS: Record<string, string> = {
  invalid_client: CLIENT_MEND,
  unauthorized_client: CLIENT_MEND,
  invalid_scope: 'An admin should set "scopes" in the config to those that it allows.',
  invalid_grant: 'Start again.',
};

function refusal(code: string, said: string, detail?: string): NotSignedIn {
  const words = messageOf(shortened([code, said].filter(Boolean).join(': '), 300)).replace(/\.$/, '');
  const mend = Object.hasOwn(MENDS, code) ? ` ${MENDS[code]}` : '';
  return new NotSignedIn(`The provider refused the sign-in (${words}).${mend}`, 401, detail);
}

/** The library wraps the error that names the cause in others that do not. The innermost comes first. */
function messagesIn(error: unknown): string[] {
  const { cause } = error as { cause?: unknown };
  return [...(isRecord(cause) && 'message' in cause ? messagesIn(cause) : []), messageOf(error)];
}

/** Puts what the library has thrown into words. Its errors hold tokens, so none is passed on whole. */
export function explained(error: unknown, issuer: string): NotSignedIn {
  if (error instanceof NotSignedIn) return error;
  // The person has this description in their address bar anyway. The others were said to Assay alone.
  if (error instanceof AuthorizationResponseError) return refusal(error.error, error.error_description ?? '');
  if (error instanceof ResponseBodyError) return refusal(error.error, '', error.error_description);
  if (error instanceof WWWAuthenticateChallengeError) {
    const { error: code = 'invalid_client', error_description: detail } = error.cause[0]?.parameters ?? {};
    return refusal(code, '', detail);
  }
  const { cause } = error as { cause?: unknown };
  const [reason, ...around] = messagesIn(error);
  const unavailable = (what: string): NotSignedIn =>
    new NotSignedIn(`The provider at ${new URL(issuer).host} ${what}. Try again later, or tell an admin.`, UNAVAILABLE);
  if (cause instanceof Response) return unavailable(`gave no proper answer (status ${cause.status})`);
  if (codeOf(error) === 'OAUTH_TIMEOUT' || around.includes('fetch failed'))
    return unavailable(`cannot be reached (${reason})`);
  const hint = codeOf(error) === 'OAUTH_JWT_TIMESTAMP_CHECK_FAILED' ? ' An admin should compare the two clocks.' : '';
  return new NotSignedIn(`The provider's answer was not accepted: ${reason}.${hint}`);
}
