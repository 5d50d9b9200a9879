import { closeSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { UserError } from '../../../support/errors.js';
import { roomFor, writeRow, type HashedRow } from './chunk.js';

export const BUCKETS = 1024;
const PAGE = 16_384;
const LARGEST_BUCKET = 2 ** 24;

interface Bucket {
  page: Buffer;
  used: number;
  /** Where its earlier pages are in the file. */
  spilled: { position: number; length: number }[];
  size: number;
}

/**
 * Sorts rows into buckets by way of a file, so that memory does not grow with the table. Its reads and writes are so
 * small that handing them to another thread would cost more than waiting.
 */
export class Buckets {
  private readonly buckets = new Array<Bucket | undefined>(BUCKETS).fill(undefined);
  private written = 0;
  private readonly file: number;

  constructor(private readonly path: string) {
    this.file = openSync(path, 'w+', 0o600);
  }

  add(number: number, row: HashedRow): void {
    const bucket = (this.buckets[number] ??= { page: Buffer.allocUnsafe(PAGE), used: 0, spilled: [], size: 0 });
    const room = roomFor(row);
    if (bucket.used + room > bucket.page.length) this.spill(bucket);
    if (room > bucket.page.length) bucket.page = Buffer.allocUnsafe(room);
    bucket.used = writeRow(row, bucket.page, bucket.used);
  }

  read(number: number): Buffer {
    const bucket = this.buckets[number];
    if (!bucket) return Buffer.alloc(0);
    const bytes = Buffer.allocUnsafe(bucket.size + bucket.used);
    let at = bucket.page.copy(bytes, 0, 0, bucket.used);
    for (const { position, length } of bucket.spilled) at += readSync(this.file, bytes, at, length, position);
    return bytes;
  }

  close(): void {
    closeSync(this.file);
    rmSync(this.path, { force: true });
  }

  private spill(bucket: Bucket): void {
    const { page, used } = bucket;
    if (bucket.size > LARGEST_BUCKET)
      throw new UserError(
        'Too many rows have the same key, or none, to be compared. Give the task a "key" that tells them apart.',
      );
    writeFileSync(this.file, page.subarray(0, used));
    bucket.spilled.push({ position: this.written, length: used });
    this.written += used;
    bucket.size += used;
    bucket.used = 0;
  }
}
