import { createReadStream } from 'node:fs';
import type { DataFile } from '../format.js';

const [LINE_FEED, RETURN] = [10, 13];

interface LineScan {
  count: number;
  /** The numbers of the lines with nothing on them, in order. */
  empty: number[];
}

/** Counts the lines of a UTF-8 file without decoding it. */
export async function scanLines({ path }: DataFile, signal: AbortSignal): Promise<LineScan> {
  const scan: LineScan = { count: 0, empty: [] };
  let previous = LINE_FEED;
  for await (const bytes of createReadStream(path, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
    signal.throwIfAborted();
    countLines(bytes, previous, scan);
    previous = bytes.at(-1) ?? previous;
  }
  if (!endsLine(previous)) scan.count++;
  return scan;
}

const endsLine = (byte: number): boolean => byte === LINE_FEED || byte === RETURN;

/** Leaps from one line end to the next, which is several times faster than a look at each byte. */
function countLines(bytes: Buffer, previous: number, scan: LineScan): void {
  let [feed, carriage] = [bytes.indexOf(LINE_FEED), bytes.indexOf(RETURN)];
  while (feed >= 0 || carriage >= 0) {
    const isFeed = carriage < 0 || (feed >= 0 && feed < carriage);
    const before = bytes[(isFeed ? feed : carriage) - 1] ?? previous;
    if (isFeed) feed = bytes.indexOf(LINE_FEED, feed + 1);
    else carriage = bytes.indexOf(RETURN, carriage + 1);
    if (isFeed && before === RETURN) continue;
    scan.count++;
    if (endsLine(before)) scan.empty.push(scan.count);
  }
}
