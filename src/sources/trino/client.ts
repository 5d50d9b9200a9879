import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { parse } from 'lossless-json';
import { waitOf } from '../../support/http.js';
import { SECOND, spanInWords } from '../../support/time.js';
import { networkFault, refusedLogin, Unreachable } from '../faults.js';
import { readTlsFile } from '../server/tls.js';
import type { SourceSettings } from '../source.js';
import { type TrinoError, faultOf } from './faults.js';

/** One answer of Trino's protocol. Numbers are kept as their text. */
interface Answer {
  id: string;
  nextUri?: string;
  columns?: { name: string; type: string }[];
  data?: unknown[][];
  error?: TrinoError;
}

const PARAMETERS = ['sslmode', 'sslca', 'sslrootcert', 'token'];
const BUSY = [429, 502, 503, 504];
const MOST_ATTEMPTS = 10;
const LONGEST_PAUSE = 5 * SECOND;

/** Twice as long each time, or as long as `Retry-After` has asked for. */
const pauseBefore = (attempt: number, asked = 0): number => Math.max(asked, Math.min(LONGEST_PAUSE, 50 * 2 ** attempt));

/** One statement. Trino hands its rows over page by page. */
export class TrinoStatement {
  private readonly url: URL;
  private next?: string;
  private readonly cancelled = new AbortController();

  constructor(
    url: string,
    private readonly settings: SourceSettings,
  ) {
    this.url = new URL(url);
    const unknown = [...this.url.searchParams.keys()].find((key) => !PARAMETERS.includes(key));
    if (unknown)
      throw this.misconfigured(`"url" has the unknown parameter ${unknown}. It takes ${PARAMETERS.join(', ')}.`);
    if (!this.isEncrypted && this.authorization)
      throw this.misconfigured('a password or token is never sent without TLS. Take sslmode=disable out of "url".');
  }

  async *answers(sql: string): AsyncGenerator<Answer> {
    let answer = await this.ask('POST', '/v1/statement', sql);
    for (;;) {
      if (answer.error) throw faultOf(answer.error, answer.id, this.settings);
      // Only the path is followed, so that the password goes nowhere but to the configured host.
      this.next = answer.nextUri && new URL(answer.nextUri).pathname;
      if (this.cancelled.signal.aborted) return await this.cancel();
      yield answer;
      if (!this.next) return;
      answer = await this.ask('GET', this.next);
    }
  }

  async cancel(): Promise<void> {
    this.cancelled.abort();
    if (this.next) (await this.send('DELETE', this.next, undefined, AbortSignal.timeout(5000))).resume();
  }

  private async ask(method: 'POST' | 'GET', path: string, body?: string): Promise<Answer> {
    const { settings } = this;
    for (let attempt = 1; ; attempt++) {
      const isLast = attempt === MOST_ATTEMPTS;
      const reply = await this.exchange(method, path, body).catch((error: unknown) => {
        // The cluster keeps a page until the next is asked for. A second POST would start a second query.
        if (method === 'POST' || isLast) throw error;
      });
      if (reply?.status === 200) return parse(reply.content, null, String) as Answer;
      const refusal = new Error(`Trino answered ${reply?.status}`);
      if (reply?.status === 401 || reply?.status === 403) throw refusedLogin(settings, refusal);
      const pause = pauseBefore(attempt, reply?.retryAfter);
      if (reply && (!BUSY.includes(reply.status) || isLast)) throw networkFault(settings, refusal);
      if (pause > settings.timeout)
        throw networkFault(settings, new Error(`Trino is busy, and asks to be left for ${spanInWords(pause)}`));
      await setTimeout(pause, undefined, { signal: this.cancelled.signal });
    }
  }

  private async exchange(
    method: string,
    path: string,
    body?: string,
  ): Promise<{ status: number; content: string; retryAfter?: number }> {
    const response = await this.send(method, path, body, AbortSignal.timeout(this.settings.timeout + 5000));
    return {
      status: response.statusCode ?? 0,
      content: await text(response),
      retryAfter: waitOf(response.headers['retry-after']),
    };
  }

  private send(method: string, path: string, body: string | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, settings, authorization } = this;
    const [catalog, schema] = url.pathname.slice(1).split('/').map(decodeURIComponent);
    const ca = url.searchParams.get('sslca') ?? url.searchParams.get('sslrootcert');
    const options = {
      method,
      path,
      signal,
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: url.port || (this.isEncrypted ? 443 : 8080),
      ca: ca ? readTlsFile(resolve(settings.baseDir, ca)) : undefined,
      rejectUnauthorized: url.searchParams.get('sslmode') !== 'no-verify',
      headers: {
        ...(authorization && { authorization }),
        ...(url.username && { 'x-trino-user': decodeURIComponent(url.username) }),
        ...(catalog && { 'x-trino-catalog': catalog }),
        ...(schema && { 'x-trino-schema': schema }),
        'x-trino-source': 'assay',
        'x-trino-time-zone': settings.timezone,
        'x-trino-session': `query_max_run_time=${settings.timeout}ms`,
        // Without it, timestamps are rounded to milliseconds.
        'x-trino-client-capabilities': 'PARAMETRIC_DATETIME',
      },
    };
    return new Promise((answered, failed) =>
      (this.isEncrypted ? https : http).request(options, answered).on('error', failed).end(body),
    );
  }

  private get isEncrypted(): boolean {
    return this.url.searchParams.get('sslmode') !== 'disable';
  }

  private get authorization(): string | undefined {
    const { username, password, searchParams } = this.url;
    if (searchParams.has('token')) return `Bearer ${searchParams.get('token')}`;
    return password
      ? `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`
      : undefined;
  }

  private misconfigured(reason: string): Error {
    return new Unreachable(this.settings.name, reason, false);
  }
}
