import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { posix } from 'node:path';
import { UserError } from '../../../../../support/errors.js';
import { Denied } from '../../../../faults.js';
import { FileChanged, type Version } from '../../storage.js';
import { startOf, type S3Address } from '../address.js';
import type { StorageOptions } from '../options.js';
import { Interrupted, requireFewEnough, Unusable, type Copy, type FileServer, type RemoteEntry } from '../server.js';
import { S3Client } from './client.js';
import { pageOf, withoutMarkers, type Page } from './listing.js';
import { faultOfRefusal, type Attempted } from './refusal.js';

const LARGEST_UPLOAD = 5 * 1024 ** 3;
const LONGEST_ANSWER = 16 * 1024 ** 2;

/** A bucket, in which a folder is the keys that start with its name and a slash. */
export class Bucket implements FileServer {
  readonly isAtomic = true;
  readonly origin: string;
  private readonly client: S3Client;

  constructor(
    { bucket }: S3Address,
    private readonly options: StorageOptions,
  ) {
    this.origin = `s3://${bucket}/`;
    this.client = new S3Client(bucket, options);
  }

  get lag(): number {
    return this.client.lag;
  }

  /** One that holds nothing yet is as good as any. */
  async enter(folder: string, signal: AbortSignal): Promise<string> {
    const first = await this.firstFrom(startOf(folder), signal).catch((error: unknown) =>
      Promise.reject(error instanceof Denied ? new Unusable(error.message) : error),
    );
    if (first || !folder) return folder;
    const namesake = await this.firstFrom(folder, signal).catch(() => undefined);
    if (namesake?.path !== folder || !namesake.version?.size) return folder;
    const above = this.origin + posix.dirname(`/${folder}`).slice(1);
    throw new Unusable(
      `${this.origin}${folder} is not a folder. Set "path" to ${above}, and name the file in "table".`,
    );
  }

  /** By a listing, so that a file has the same version however it was found. */
  async stat(path: string, signal: AbortSignal): Promise<RemoteEntry | undefined> {
    const first = await this.firstFrom(path, signal);
    const object = first?.path === path ? first : undefined;
    if (!first || object?.version?.size) return object;
    return (await this.firstFrom(`${path}/`, signal)) ? { path } : object;
  }

  async realPath(path: string): Promise<string> {
    return path;
  }

  children(folder: string, prefix: string, enough: number, signal: AbortSignal): Promise<RemoteEntry[]> {
    return this.list({ prefix: startOf(folder) + prefix, delimiter: '/' }, signal, enough);
  }

  descendants(folder: string, signal: AbortSignal): Promise<RemoteEntry[]> {
    return this.list({ prefix: startOf(folder) }, signal);
  }

  /** Goes on after a break only with bytes that the server vouches are of the same version. */
  async download(key: string, { size }: Version, copy: Copy, signal: AbortSignal): Promise<void> {
    const rest = copy.size < size && copy.tag ? { range: `bytes=${copy.size}-`, 'if-match': copy.tag } : undefined;
    const response = await this.client.send({ method: 'GET', key, headers: rest }, signal);
    try {
      const { statusCode: status = 0, headers } = response;
      if ([404, 412, 416].includes(status)) throw new FileChanged(key);
      await this.requireSuccess(response, 'read', key);
      if (status === 206) {
        if (headers.etag !== copy.tag || headers['content-range'] !== `bytes ${copy.size}-${size - 1}/${size}`)
          throw new FileChanged(key);
      } else {
        if (Number(headers['content-length'] ?? size) !== size) throw new FileChanged(key);
        await copy.clear();
        // A weak tag makes no promise about bytes.
        copy.tag = headers.etag?.startsWith('W/') ? undefined : headers.etag;
      }
      for await (const bytes of this.client.bodyOf(response)) {
        if (copy.size + bytes.length > size) throw new FileChanged(key);
        await copy.append(bytes);
      }
      if (copy.size < size) throw new Interrupted(`the download of ${key} was cut short`);
    } finally {
      if (!response.complete) response.destroy();
    }
  }

  async upload(from: string, key: string, signal: AbortSignal): Promise<void> {
    const [sha256, md5] = [createHash('sha256'), createHash('md5')];
    let size = 0;
    for await (const bytes of createReadStream(from, { signal }) as AsyncIterable<Buffer>) {
      for (const hash of [sha256, md5]) hash.update(bytes);
      size += bytes.length;
    }
    if (size > LARGEST_UPLOAD)
      throw new UserError(`${this.origin}${key} would be over 5 GB, which is the limit. Set "limit" or "columns".`);
    const headers = {
      'content-length': String(size),
      'content-md5': md5.digest('base64'),
      'content-type': /\.csv$/i.test(key) ? 'text/csv; charset=utf-8' : 'application/x-ndjson',
      'x-amz-content-sha256': sha256.digest('hex'),
    };
    const response = await this.client.send({ method: 'PUT', key, headers, body: from }, signal);
    await this.requireSuccess(response, 'write', key);
    await this.textOf(response);
  }

  close(): void {
    this.client.close();
  }

  private async firstFrom(prefix: string, signal: AbortSignal): Promise<RemoteEntry | undefined> {
    for await (const { objects } of this.pages({ prefix, 'max-keys': '1' }, signal)) if (objects[0]) return objects[0];
    return undefined;
  }

  private async list(
    query: { prefix: string; delimiter?: string },
    signal: AbortSignal,
    enough = Infinity,
  ): Promise<RemoteEntry[]> {
    const [objects, prefixes] = [new Map<string, Page['objects'][number]>(), new Set<string>()];
    for await (const page of this.pages(query, signal)) {
      for (const object of page.objects) objects.set(object.path, object);
      for (const prefix of page.prefixes) prefixes.add(prefix);
      if (objects.size + prefixes.size >= enough) break;
      requireFewEnough(objects.size + prefixes.size);
    }
    const folders = [...prefixes].map((prefix) => ({ path: prefix.slice(0, -1) }));
    return [...withoutMarkers([...objects.values()], [...prefixes]), ...folders];
  }

  private async *pages(query: { prefix: string } & Record<string, string>, signal: AbortSignal): AsyncGenerator<Page> {
    let token: string | undefined;
    do {
      const all = { 'list-type': '2', 'encoding-type': 'url', ...query, ...(token && { 'continuation-token': token }) };
      const response = await this.client.send({ method: 'GET', query: all }, signal);
      await this.requireSuccess(response, 'list', query.prefix);
      const page = pageOf(await this.textOf(response));
      if (page.next && page.next === token)
        throw new Unusable('the server gives one page of a listing again and again.');
      yield page;
      token = page.next;
    } while (token);
  }

  private async requireSuccess(response: IncomingMessage, verb: Attempted['verb'], key: string): Promise<void> {
    const { statusCode: status = 0, headers } = response;
    if (status < 300) return;
    const { region, url } = this.client;
    throw faultOfRefusal(
      { status, body: await this.textOf(response), region: headers['x-amz-bucket-region']?.toString() },
      { verb, what: this.origin + key, host: url.host, region, isSigned: !!this.options.accessKey },
    );
  }

  private async textOf(response: IncomingMessage): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const bytes of this.client.bodyOf(response)) {
      if ((size += bytes.length) > LONGEST_ANSWER)
        throw new Unusable('the answer is too long for S3. Check "endpoint".');
      chunks.push(bytes);
    }
    return Buffer.concat(chunks).toString();
  }
}
