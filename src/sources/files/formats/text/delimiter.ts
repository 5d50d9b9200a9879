import { isBlankRow, LINE_BREAK } from '../grid/cells.js';
import { findHeader, HEAD_ROWS } from '../grid/header.js';
import { RecordParser } from './records.js';

export const DELIMITERS = ['\t', ';', '|', ','];

/** The delimiter under which the most rows are as wide as their header. */
export function findDelimiter(head: string, headerRow?: number): string {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(head)?.[1];
  if (declared) return declared;

  const [best] = DELIMITERS.filter((delimiter) => head.includes(delimiter))
    .flatMap((delimiter) => scored(head, delimiter, headerRow) ?? [])
    .sort((a, b) => Math.round(4 * b.share) - Math.round(4 * a.share) || b.width - a.width);
  return best?.delimiter ?? (hasOnlyDecimalCommas(head) ? ';' : ',');
}

function scored(
  head: string,
  delimiter: string,
  headerRow?: number,
): { delimiter: string; width: number; share: number } | undefined {
  const fromHeader = headerRow
    ? head
        .split(LINE_BREAK)
        .slice(headerRow - 1)
        .join('\n')
    : head;
  const rows = new RecordParser({ delimiter, padded: false }).first(fromHeader, HEAD_ROWS);
  const above = headerRow === undefined ? findHeader(rows) : 0;
  const [header = [], ...body] = rows.slice(above).filter((row) => !isBlankRow(row));
  const fitting = body.filter(
    (row) => row.length === header.length || (row.length === header.length + 1 && !row.at(-1)),
  ).length;
  const share = (fitting + 1) / (body.length + 1);
  // A delimiter that turns up in one cell would make that row the header, and everything above it a title.
  const isStray = above > 0 && (share <= 0.5 || above > 2 + 10 * fitting);
  return header.length > 1 && !isStray ? { delimiter, width: header.length, share } : undefined;
}

function hasOnlyDecimalCommas(head: string): boolean {
  const withCommas = head.split(/[\r\n]+/).filter((line) => line.includes(','));
  return withCommas.length > 0 && withCommas.every((line) => /^\s*[-+]?[\d. \u00a0]*,\d*\s*$/.test(line));
}
