import { createReadStream } from 'node:fs';
import { Agent as HttpAgent, request as httpRequest, type IncomingMessage } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest } from 'node:https';
import aws4 from 'aws4';
import { codeOf, messageOf } from '../../../../../support/errors.js';
import { spanInWords } from '../../../../../support/time.js';
import type { StorageOptions } from '../options.js';
import { socketFault } from '../retries.js';
import { Interrupted, LONGEST_SILENCE, Unusable } from '../server.js';

interface S3Request {
  method: 'GET' | 'PUT';
  key?: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  /** The file to send. */
  body?: string;
}

/** The one address that is ever called. A name with dots does not fit AWS's certificate, so it goes in the path. */
export function bucketUrl(bucket: string, { endpoint, region = '' }: Omit<StorageOptions, 'path'>): URL {
  const aws = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  if (!endpoint && /^[a-z\d-]+$/.test(bucket)) return new URL(`https://${bucket}.${aws}`);
  const url = new URL(endpoint || `https://${aws}`);
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/${bucket}`;
  return url;
}

const escaped = (text: string): string =>
  encodeURIComponent(text.toWellFormed()).replace(
    /[!'()*]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`,
  );

/** Signs and sends requests to one bucket. `fetch` would not do: it rewrites paths, and unpacks what is stored packed. */
export class S3Client {
  /** How far the server's clock was behind at its last answer, at most. */
  lag = 0;
  readonly url: URL;
  /** The one that requests are signed for. */
  readonly region: string;
  private readonly agent: HttpAgent;

  constructor(
    bucket: string,
    private readonly options: StorageOptions,
  ) {
    this.url = bucketUrl(bucket, options);
    this.region = options.region || 'us-east-1';
    this.agent = new (this.url.protocol === 'https:' ? HttpsAgent : HttpAgent)({ keepAlive: true });
  }

  /** The caller reads the answer with `bodyOf`, or destroys it. Redirects are not followed. */
  send(request: S3Request, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, agent } = this;
    const options = { ...this.signed(request), method: request.method, agent, signal, timeout: LONGEST_SILENCE };
    return new Promise((resolve, reject) => {
      let answer: IncomingMessage | undefined;
      const sent = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, (response) => {
        const time = Date.parse(response.headers.date ?? '');
        if (time) this.lag = Date.now() - time;
        resolve((answer = response));
      });
      sent.on('error', (error) => reject(this.faultOf(error)));
      sent.on('timeout', () =>
        (answer ?? sent).destroy(new Interrupted(`${url.host} was silent for ${spanInWords(LONGEST_SILENCE)}`)),
      );
      if (!request.body) return void sent.end();
      const body = createReadStream(request.body).on('error', (error) => (reject(error), sent.destroy()));
      body.pipe(sent.on('close', () => body.destroy()));
    });
  }

  /** Throws if the connection ends before the answer does. */
  async *bodyOf(response: IncomingMessage): AsyncGenerator<Buffer> {
    try {
      yield* response as AsyncIterable<Buffer>;
    } catch (error) {
      throw this.faultOf(error);
    }
  }

  close(): void {
    this.agent.destroy();
  }

  private signed({ method, key, query = {}, headers = {} }: S3Request): Pick<aws4.Request, 'path' | 'headers'> {
    const { accessKey: accessKeyId, secretKey: secretAccessKey, sessionToken } = this.options;
    const { pathname, host } = this.url;
    const resource =
      key === undefined ? pathname : `${pathname.replace(/\/$/, '')}/${key.split('/').map(escaped).join('/')}`;
    const search = Object.entries(query).map((pair) => pair.map(escaped).join('='));
    const path = search.length ? `${resource}?${search.join('&')}` : resource;
    if (!accessKeyId || !secretAccessKey) return { path, headers };
    const request = { service: 's3', region: this.region, method, host, path, headers };
    return { path, headers: aws4.sign(request, { accessKeyId, secretAccessKey, sessionToken }).headers };
  }

  private faultOf(error: unknown): Error {
    if (error instanceof Interrupted) return error;
    if (codeOf(error) === 'EPROTO')
      return new Unusable(`${this.url.host} does not speak TLS. Check whether "endpoint" should start with http://.`);
    if (/CERT|_VERIFY_/.test(codeOf(error)))
      return new Unusable(`${messageOf(error)}. Name a private authority's file in NODE_EXTRA_CA_CERTS.`);
    return socketFault(error, this.options.endpoint ? 'endpoint' : 'region');
  }
}
