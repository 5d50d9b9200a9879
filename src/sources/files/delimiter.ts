import { parse } from 'csv-parse/sync';
import { findHeader, HEAD_ROWS, isBlankRow } from './header.js';

const CANDIDATES = ['\t', ';', '|', ','];
export const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: ['\r\n', '\n', '\r'] };

/** The delimiter under which the most rows are as wide as their header. */
export function findDelimiter(head: string, headerRow?: number): string {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(head)?.[1];
  if (declared) return declared;

  const scored = CANDIDATES.filter((delimiter) => head.includes(delimiter)).map((delimiter) => {
    const options = { ...LENIENT, delimiter, to: HEAD_ROWS, from_line: headerRow || 1, skip_records_with_error: true };
    const rows = parse(head, options);
    const [header = [], ...body] = rows
      .slice(headerRow === undefined ? findHeader(rows) : 0)
      .filter((row) => !isBlankRow(row));
    const fitting = body.filter(
      (row) => row.length === header.length || (row.length === header.length + 1 && !row.at(-1)),
    );
    return { delimiter, width: header.length, share: (fitting.length + 1) / (body.length + 1), rows: body.length };
  });
  // A delimiter that turns up in one cell would make that row the header, and everything above it a title.
  const mostRows = Math.max(...scored.map(({ rows }) => rows));
  const [best] = scored
    .filter(({ width, rows }) => width > 1 && rows >= mostRows / 2)
    .sort((a, b) => Math.round(4 * b.share) - Math.round(4 * a.share) || b.width - a.width);
  return best?.delimiter ?? (hasOnlyDecimalCommas(head) ? ';' : ',');
}

function hasOnlyDecimalCommas(head: string): boolean {
  const withCommas = head.split(/[\r\n]+/).filter((line) => line.includes(','));
  return withCommas.length > 0 && withCommas.every((line) => /^\s*[-+]?[\d. \u00a0]*,\d*\s*$/.test(line));
}
