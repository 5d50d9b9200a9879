import type { CookieOptions } from 'express';
import type { VisitorRequest } from '../../auth/roles.js';

/** Lax, because a stricter cookie would be held back when a link in a mail, or the provider, sends the browser here. */
export function cookieFor(request: VisitorRequest, life: number, isHttps = false): CookieOptions {
  const own = new URL(request.snapshot.baseUrl);
  const isAtOwn = request.hostname === own.hostname || request.headers.origin === own.origin;
  const secure = isHttps || request.secure || (own.protocol === 'https:' && isAtOwn);
  return { httpOnly: true, sameSite: 'lax', secure, maxAge: life };
}
