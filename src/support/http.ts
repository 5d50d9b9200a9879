import { messageOf, UserError } from './errors.js';
import { SECOND } from './time.js';

export const webAddressFault = (url: string): string | undefined =>
  /^https?:\/\//.test(url) && URL.canParse(url)
    ? undefined
    : 'must be an address that starts with http:// or https://.';

export class BadAnswer extends UserError {
  constructor(
    host: string,
    readonly status: number,
  ) {
    super(
      `${host} answered ${status}.${status < 400 ? ' Redirects are not followed: use the address that it leads to.' : ''}`,
    );
  }
}

/** Calls an address that may itself be a secret, so errors name only its host. Throws unless the answer is 2xx. */
export async function call(
  address: string,
  init: RequestInit & { headers?: Record<string, string> } = {},
  timeout = 15 * SECOND,
): Promise<void> {
  const url = new URL(address);
  const login = url.username && `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const headers = {
    ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
    ...init.headers,
  };
  Object.assign(url, { username: '', password: '' });
  const abort = new AbortController();
  const stop = (): void => abort.abort(new Error('no answer in time'));
  const timer = setTimeout(stop, timeout);
  init.signal?.addEventListener('abort', stop);
  try {
    const response = await fetch(url, { ...init, headers, redirect: 'manual', signal: abort.signal }).catch(
      (error: Error) => {
        throw new UserError(
          `Cannot reach ${url.host}: ${messageOf(error.cause ?? error)}. Check that it is up, and the address.`,
        );
      },
    );
    await response.body?.cancel();
    if (!response.ok) throw new BadAnswer(url.host, response.status);
  } finally {
    clearTimeout(timer);
    init.signal?.removeEventListener('abort', stop);
  }
}
