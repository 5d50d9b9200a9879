import { unescape } from 'node:querystring';
import { messageOf, UserError } from './errors.js';
import { isLoopback } from './loopback.js';
import { SECOND } from './time.js';
import { shortened } from './wording.js';

const BODY_READ = 4096;
const SHORTEST_TOKEN = 8;

/** Why `secret` may not be sent to this address. A fragment is never sent, so it can carry the user's consent. */
export function plaintextFault(address: string, secret: string): string | undefined {
  const { protocol, hostname, hash } = new URL(address);
  return protocol === 'http:' && !isLoopback(hostname) && hash !== '#plaintext'
    ? `would send ${secret} in clear. Use https://, or end the address with #plaintext to allow that.`
    : undefined;
}

export function webAddressFault(address: string): string | undefined {
  if (!/^https?:\/\//.test(address) || !URL.canParse(address))
    return 'must be an address that starts with http:// or https://.';
  const { username, password } = new URL(address);
  return username || password ? plaintextFault(address, 'its password') : undefined;
}

export class BadAnswer extends UserError {
  constructor(
    host: string,
    readonly status: number,
    reason: string,
    /** How long the server has asked to be left alone, in milliseconds. */
    readonly retryAfter?: number,
  ) {
    const mend = status >= 300 && status < 400 ? ' Redirects are not followed: use the address that it leads to.' : '';
    super(`${host} answered ${status}${reason && `: ${reason}`}.${mend}`);
  }
}

interface Call extends RequestInit {
  headers?: Record<string, string>;
  signal: AbortSignal;
  /** For a server that answers 2xx even when it fails: the status that the body stands for, if it is a failure. */
  failureIn?(body: string): number | undefined;
}

/** Calls an address that may itself be a secret, so errors name only its host. Throws unless the answer is 2xx. */
export async function call(address: string, { failureIn, ...init }: Call): Promise<void> {
  const url = new URL(address);
  const login = url.username && `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const headers = {
    ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
    ...init.headers,
  };
  Object.assign(url, { username: '', password: '' });
  const response = await fetch(url, { ...init, headers, redirect: 'manual' }).catch((error: Error) => {
    throw new UserError(
      `Cannot reach ${url.host}: ${messageOf(error.cause ?? error)}. Check that it is up, and the address.`,
    );
  });
  if (response.ok && !failureIn) return response.body?.cancel();
  const body = await startOf(response).catch((error: unknown) => (response.ok ? Promise.reject(error) : ''));
  const status = response.ok ? failureIn?.(body) : response.status;
  if (!status) return;
  const sent = [url.pathname, url.search, login, ...Object.values(headers)];
  throw new BadAnswer(url.host, status, reasonIn(body, sent), waitOf(response.headers.get('retry-after')));
}

async function startOf({ body }: Response): Promise<string> {
  let read = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    read = Buffer.concat([read, chunk as Uint8Array]);
    if (read.length >= BODY_READ) break;
  }
  return read.toString('utf8', 0, BODY_READ);
}

/** Viewers read it, and a server may quote the request, so whatever could be a token in that is hidden. */
function reasonIn(body: string, sent: string[]): string {
  if (body.trimStart().startsWith('<')) return '';
  const tokens = sent
    .flatMap((text) => [text, unescape(text)])
    .flatMap((text) => text.split(/[/?&=:\s]/))
    .filter(({ length }) => length >= SHORTEST_TOKEN);
  const hidden = tokens.reduce((text, token) => text.replaceAll(token, '***'), body);
  return shortened(hidden.replace(/[\s\p{Cc}]+/gu, ' ').trim(), 200).replace(/\.+$/, '');
}

/** Retry-After is a number of seconds, or a date. */
export function waitOf(header?: string | null): number | undefined {
  if (!header) return undefined;
  return (/^\d+$/.test(header) ? Number(header) * SECOND : Date.parse(header) - Date.now()) || undefined;
}
