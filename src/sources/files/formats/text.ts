import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { codeOf, UserError } from '../../../support/errors.js';
import { LONGEST_LINE, type DataFile } from './format.js';

const CHUNK_BYTES = 2 ** 17;

/** A path to the file's own bytes, for formats that cannot be read as a stream. */
export async function unpacked(file: DataFile, copy: string): Promise<string> {
  if (!/\.gz$/i.test(file.path)) return file.path;
  await writeFile(copy, bytesOf(file)).catch((error: unknown) =>
    Promise.reject(codeOf(error).startsWith('Z_') ? notGzip(file) : error),
  );
  return copy;
}

const notGzip = ({ name }: DataFile): UserError => new UserError(`${name} is cut short, or is not a gzip file.`);

export function bytesOf({ path }: DataFile): Readable {
  const bytes = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  return /\.gz$/i.test(path) ? pipeline(bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined) : bytes;
}

export async function* textOf(file: DataFile, encoding = 'utf-8'): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of bytesOf(file) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal: true });
      yield decoder.decode(bytes, { stream: true });
    }
    if (decoder) yield decoder.decode();
  } catch (error) {
    if ((error as Error).name === 'TypeError') throw wrongEncoding(file, decoder?.encoding ?? encoding);
    if (codeOf(error).startsWith('Z_')) throw notGzip(file);
    throw error;
  }
}

export function wrongEncoding({ name }: DataFile, encoding = 'utf-8'): UserError {
  return new UserError(
    `${name} is not ${encoding} text. Set "encoding" on the source or task, for example to windows-1252.`,
  );
}

export async function* linesOf(file: DataFile, encoding?: string): AsyncGenerator<string> {
  let rest = '';
  let afterReturn = false;
  for await (const text of textOf(file, encoding)) {
    const lines = (afterReturn ? text.replace(/^\n/, '') : text).split(/\r\n|\n|\r/);
    afterReturn = text.endsWith('\r');
    lines[0] = rest + lines[0];
    if (lines[0].length > LONGEST_LINE) throw lineTooLong(file);
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest) yield rest;
}

export function lineTooLong({ name }: DataFile): UserError {
  return new UserError(`${name} has a row of more than ${LONGEST_LINE / 1024 / 1024} MB, which is the limit.`);
}
