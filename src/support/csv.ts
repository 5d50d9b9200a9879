import { createHash } from 'node:crypto';
import { stringify } from 'csv-stringify/sync';

const PLAIN_NUMBER = /^[-+]?[\d.,]*\d(?:e[-+]?\d+)?$/i;

/** A spreadsheet would run text that starts like a formula. An apostrophe keeps it text; numbers need none. */
function inert(cell: string | number | null | undefined): string {
  const text = String(cell ?? '');
  return /^(\s*[-+=@＝＋－＠].|[\t\r])/s.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
}

export function csvLines(rows: (string | number | null | undefined)[][]): string {
  // Quoted, a cell stays whole where the spreadsheet splits on semicolons or tabs.
  return stringify(
    rows.map((row) => row.map(inert)),
    { quoted_match: /[;\t\r]/ },
  );
}

/** Text as part of a file or table name. If it has to change, a hash keeps different texts apart. */
export function safeName(text: string, unsafe: RegExp, mostBytes: number): string {
  const cleaned = text.replace(unsafe, '_');
  if (cleaned === text && Buffer.byteLength(text) <= mostBytes) return text;
  const kept = Buffer.from(cleaned)
    .subarray(0, mostBytes - 9)
    .toString()
    .replace(/\ufffd+$/, '');
  return `${kept}_${createHash('sha256').update(text).digest('hex').slice(0, 8)}`;
}

export const safeFileName = (text: string, mostBytes = 100): string =>
  safeName(text, /[^\p{L}\p{N}_. -]|^\./gu, mostBytes);
