import { readFileSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { parse } from 'lossless-json';
import { UserError } from '../../support/errors.js';
import { networkFault, refusedLogin, TimedOut, Unreachable, valueFault } from '../faults.js';
import type { SourceSettings } from '../source.js';

/** One answer of Trino's protocol. Numbers are kept as their text. */
export interface Answer {
  nextUri?: string;
  columns?: { name: string; type: string }[];
  data?: unknown[][];
  error?: { message: string; errorName: string; errorType: string; errorLocation?: object };
}

const PARAMETERS = ['sslmode', 'sslca', 'token'];
const BUSY = [429, 502, 503, 504];
const BUSY_RETRIES = 20;
/** Errors that speak of the statement alone. Any other may quote a cell. */
const STATEMENT_FAULTS =
  /SYNTAX|NOT_FOUND|MISSING_|MISMATCH|PERMISSION|NOT_SUPPORTED|AMBIGUOUS|EXCEEDED|NOT_AGGREGATE|TOO_MANY/;

/** One statement. Trino hands its rows over page by page. */
export class TrinoStatement {
  private readonly url: URL;
  private next?: string;
  private isCancelled = false;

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
      if (answer.error) throw this.faultOf(answer.error);
      // Only the path is followed, so that the password goes nowhere but to the configured host.
      this.next = answer.nextUri && new URL(answer.nextUri).pathname;
      if (this.isCancelled) return await this.cancel();
      yield answer;
      if (!this.next) return;
      answer = await this.ask('GET', this.next);
    }
  }

  async cancel(): Promise<void> {
    this.isCancelled = true;
    if (this.next) (await this.send('DELETE', this.next, undefined, AbortSignal.timeout(5000))).resume();
  }

  private async ask(method: string, path: string, body?: string): Promise<Answer> {
    for (let attempt = 0; ; attempt++) {
      const response = await this.send(method, path, body, AbortSignal.timeout(this.settings.timeout + 5000));
      const [status, content] = [response.statusCode ?? 0, await text(response)];
      if (status === 200) return parse(content, null, String) as Answer;
      if (status === 401 || status === 403) throw refusedLogin(this.settings, new Error(`Trino answered ${status}`));
      if (!BUSY.includes(status) || attempt === BUSY_RETRIES)
        throw networkFault(this.settings, new Error(`Trino answered ${status}`));
      await setTimeout(100);
    }
  }

  private send(method: string, path: string, body: string | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, settings, authorization } = this;
    const [catalog, schema] = url.pathname.slice(1).split('/').map(decodeURIComponent);
    const ca = url.searchParams.get('sslca');
    const options = {
      ...{
        method,
        path,
        signal,
        host: url.hostname.replace(/^\[|\]$/g, ''),
        port: url.port || (this.isEncrypted ? 443 : 8080),
      },
      ca: ca ? readFileSync(resolve(settings.baseDir, ca)) : undefined,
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

  private faultOf({ message, errorName }: NonNullable<Answer['error']>): Error {
    if (errorName === 'EXCEEDED_TIME_LIMIT') return new TimedOut(this.settings);
    if (/SERVER_S|NO_NODES|REMOTE_HOST_GONE|QUEUE_FULL/.test(errorName))
      return networkFault(this.settings, new Error(message));
    return STATEMENT_FAULTS.test(errorName)
      ? new UserError(`${message.replace(/^line \d+:\d+: /, '')}.`)
      : valueFault(new Error(message));
  }
}
