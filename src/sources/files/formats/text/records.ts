import { escapeRegex } from '../../../../sql/regex.js';
import { MOST_COLUMNS } from '../format.js';
import { LINE_BREAK } from '../grid/cells.js';

export interface Syntax {
  delimiter: string;
  /** Whether a space follows each delimiter. */
  padded: boolean;
}

interface Parsed {
  cells: string[];
  /** Where the next record starts. */
  end: number;
}

/** Splits text as RFC 4180 does, but takes any line end and spaces around a quoted cell, and keeps a quote that stands where none should. */
export class RecordParser {
  private readonly cellEnd: RegExp;
  private readonly lineEnd = /\r\n?|\n|$/g;
  private readonly takesSpaces: boolean;

  constructor({ delimiter, padded }: Syntax) {
    this.cellEnd = new RegExp(`${escapeRegex(delimiter)}${padded ? ' ?' : ''}|${this.lineEnd.source}`, 'g');
    this.takesSpaces = !delimiter.startsWith(' ');
  }

  /** Undefined if the record opens a quote that the text does not close. `spans` gets where each cell is written. */
  at(text: string, start: number, spans?: [start: number, end: number][]): Parsed | undefined {
    const cells: string[] = [];
    for (let position = start; ;) {
      if (text[position] === ' ') position = this.afterSpaces(text, position);
      const isQuoted = text[position] === '"';
      const afterQuote = isQuoted ? closingQuote(text, position) + 1 : position;
      if (isQuoted && !afterQuote) return undefined;
      // A row of nothing but delimiters would fill memory with cells.
      const ending = cells.length > MOST_COLUMNS ? this.lineEnd : this.cellEnd;
      ending.lastIndex = afterQuote;
      const { index, 0: mark } = ending.exec(text) as RegExpExecArray;
      const rest = text.slice(afterQuote, index);
      const inner = isQuoted ? text.slice(position + 1, afterQuote - 1).replaceAll('""', '"') : '';
      cells.push(isQuoted && /[^ ]/.test(rest) ? `"${inner}"${rest}` : isQuoted ? inner : rest);
      spans?.push([position, isQuoted && !/[^ ]/.test(rest) ? afterQuote : index]);
      position = index + mark.length;
      if (!mark || mark[0] === '\n' || mark[0] === '\r') return { cells, end: position };
    }
  }

  /** Where the quote stands, if the cell is a quoted one on one line. Any other keeps its spaces. */
  private afterSpaces(text: string, start: number): number {
    const quote = this.takesSpaces ? pastSpaces(text, start) : start;
    const end = text[quote] === '"' ? closingQuote(text, quote) : -1;
    if (end < 0 || LINE_BREAK.test(text.slice(quote, end))) return start;
    this.cellEnd.lastIndex = end + 1;
    return this.cellEnd.exec(text)?.index === pastSpaces(text, end + 1) ? quote : start;
  }

  /** The first records, as far as they can be read. */
  first(text: string, count: number): string[][] {
    const records: string[][] = [];
    for (let end = 0; end < text.length && records.length < count;) {
      const parsed = this.at(text, end);
      if (!parsed) break;
      records.push(parsed.cells);
      end = parsed.end;
    }
    return records;
  }
}

function closingQuote(text: string, opening: number): number {
  let quote = text.indexOf('"', opening + 1);
  while (quote >= 0 && text[quote + 1] === '"') quote = text.indexOf('"', quote + 2);
  return quote;
}

function pastSpaces(text: string, start: number): number {
  let end = start;
  while (text[end] === ' ') end++;
  return end;
}
