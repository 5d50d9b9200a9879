import { getBOMEncoding, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { bytesOf } from '../../sources/files/formats/text.js';
import { attemptNow, UserError } from '../../support/errors.js';
import type { Rewrite } from './rewriter.js';

const MULTIBYTE = /^(big5|euc-|gb|iso-2022|shift)/;

function encoderOf(encoding: string): (text: string) => Uint8Array {
  if (encoding === 'utf-8') return (text) => Buffer.from(text);
  if (encoding === 'utf-16le') return (text) => Buffer.from(text, 'utf16le');
  if (encoding === 'utf-16be') return (text) => Buffer.from(text, 'utf16le').swap16();
  return (MULTIBYTE.test(encoding) ? createMultibyteEncoder : createSinglebyteEncoder)(encoding);
}

/** Text in the file's own encoding, after its byte-order mark if it has one. */
export async function* encodedAs({ file, options }: Rewrite, texts: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  let marked: string | null = null;
  for await (const head of bytesOf(file) as AsyncIterable<Buffer>) {
    marked = getBOMEncoding(head);
    break;
  }
  const encoding = marked ?? String(normalizeEncoding(options.encoding ?? 'utf-8'));
  const encode = encoderOf(encoding);
  if (marked) yield encode('\ufeff');
  for await (const text of texts) {
    const bytes = attemptNow(() => encode(text));
    if (!bytes.ok)
      throw new UserError(
        `A proposed value cannot be written in ${encoding}, as ${file.name} is. Save that as UTF-8 first.`,
      );
    yield bytes.value;
  }
}
