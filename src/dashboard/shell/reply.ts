import { Readable } from 'node:stream';
import { StreamableFile } from '@nestjs/common';
import { textOf } from '../../support/input.js';

/** What a controller returns. The interceptor turns it into a response. */
export class Page {
  status = 200;
  /** It asks before a change, so the audit log has nothing to record yet. */
  isQuestion = false;

  constructor(
    readonly template: URL,
    readonly title: string,
    readonly data: object = {},
  ) {}

  withStatus(status: number): this {
    return Object.assign(this, { status });
  }

  asQuestion(): this {
    return Object.assign(this, { isQuestion: true });
  }
}

export class Redirect {
  constructor(
    readonly path: string,
    /** Shown once, on the next page. */
    readonly notice?: string,
  ) {}
}

export function download(
  name: string,
  type: string,
  content: AsyncIterable<string> | Iterable<string>,
): StreamableFile {
  return new StreamableFile(Readable.from(content), {
    type: `${type}; charset=utf-8`,
    disposition: `attachment; filename="${name}"`,
  });
}

/** A path on this site to go back to. */
export function localPath(value: unknown, fallback = '/'): string {
  return /^\/(?![/\\])[!-~]*$/.test(textOf(value)) ? textOf(value) : fallback;
}
