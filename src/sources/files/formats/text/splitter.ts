import { UserError } from '../../../../support/errors.js';
import { LONGEST_LINE, type DataFile } from '../format.js';
import { lineBreaksIn } from '../grid/cells.js';
import type { GridRow, Piece } from '../grid/layout.js';
import { lineTooLong, textOf } from '../text.js';
import { RecordParser, type Syntax } from './records.js';

/** Compiling a pattern takes about as long as splitting this many rows. */
const ROWS_PER_PATTERN = 200;

/** Gives the sticky pattern of a plain row from that line on, by what is known of the rows so far. */
type PlainRow = (line: number) => RegExp | undefined;

/** Cuts delimited text into rows. Those that match the pattern of a plain row pass as runs, without being split into cells. */
export class Splitter {
  private readonly parser: RecordParser;
  private line = 1;
  private rowsSplit = 0;
  private pattern?: RegExp;
  /** The start of a row whose end has not been read. */
  private rest = '';

  constructor(
    private readonly file: DataFile,
    syntax: Syntax,
    private readonly encoding?: string,
  ) {
    this.parser = new RecordParser(syntax);
  }

  async *rows(): AsyncGenerator<GridRow> {
    for await (const pieces of this.pieces(() => undefined)) yield* pieces as Iterable<GridRow>;
  }

  /** A batch is cut while it is being read, so that its first rows can teach the pattern for the rest. Read it before asking for another. */
  async *pieces(plainRow: PlainRow): AsyncGenerator<Iterable<Piece>> {
    let tried = 0;
    for await (const text of textOf(this.file, this.encoding)) {
      this.rest += text;
      // Trying a long row again for each further chunk would take quadratic time.
      if (this.rest.length < Math.min(2 * tried, LONGEST_LINE)) continue;
      yield this.cut(plainRow, false);
      tried = this.rest.length;
      if (tried > LONGEST_LINE) throw lineTooLong(this.file);
    }
    yield this.cut(plainRow, true);
    if (this.rest)
      throw new UserError(
        `Line ${this.line} of ${this.file.name} opens a quote that is never closed. Close it, or double it.`,
      );
  }

  private *cut(plainRow: PlainRow, isWhole: boolean): Generator<Piece> {
    const text = this.rest;
    let start = 0;
    while (start < text.length) {
      const { line } = this;
      const { count, end } = matchesFrom(text, start, this.pattern);
      if (count) {
        this.line += count;
        yield this.runOf(text.slice(start, end), line, count);
        start = end;
        continue;
      }
      const record = this.parser.at(text, start);
      if (!record || (record.end === text.length && !isWhole)) break;
      if (record.end - start > LONGEST_LINE) throw lineTooLong(this.file);
      this.line += 1 + lineBreaksIn(record.cells);
      yield { line, lastLine: this.line - 1, cells: record.cells };
      start = record.end;
      if (++this.rowsSplit % ROWS_PER_PATTERN === 0) this.pattern = plainRow(this.line);
    }
    this.rest = text.slice(start);
  }

  private runOf(text: string, line: number, count: number): Piece {
    const rows = (): GridRow[] =>
      this.parser.first(text, count).map((cells, index) => ({ line: line + index, lastLine: line + index, cells }));
    return { line, lastLine: line + count - 1, text, rows };
  }
}

/** How often a sticky pattern matches in a row, and where it stops. */
function matchesFrom(text: string, start: number, pattern: RegExp | undefined): { count: number; end: number } {
  let [count, end] = [0, start];
  if (pattern) for (pattern.lastIndex = start; pattern.test(text); end = pattern.lastIndex) count++;
  return { count, end };
}
