import { plural } from '../../../../support/wording.js';
import type { ReadOptions } from '../../read-options.js';
import { lengthOf, type Account, type LineTally } from '../lines.js';
import { isBlankRow, isFence, isFilled, trimmed, type Cells } from './cells.js';
import type { GridRow, Layout, Piece } from './layout.js';
import { headerLikeness, headerProbes, isTotalsRow } from './not-data.js';
import { runawayQuote, swallowsRows } from './stray-quote.js';
import { tallyTop } from './top-lines.js';

/** How many rows from the end a row of totals is looked for. */
const TAIL_ROWS = 8;
const SAME_HEADER = 'repeats the header, as where exports were joined: remove it, or set "repeatedHeaders: skip"';
const OTHER_HEADER = 'looks like the header of another table: give each table a file of its own';

/** What waits until it is known not to be the footer. */
interface Held<T extends Piece = Piece> {
  piece: T;
  /** It is reported only if the row is no footer, which need not have the header's number of cells. */
  fault?: string;
  /** Whether the tally has it already. */
  isEntered?: boolean;
  /** How many blank rows the table has had before it. */
  blanks: number;
}

/** Takes the data, after so many missing values. */
type Keep = (piece: Piece, missing: number) => void;

const rowsIn = ({ piece }: Held): number => ('text' in piece ? lengthOf(piece) : 1);

/** Tells the data under a header from what is not, and enters each line in the tally. It does no I/O. */
export class Sieve {
  private readonly tally: LineTally;
  private readonly mayBeHeader: (cells: Cells) => boolean;
  private readonly tail: Held[] = [];
  private rowsInTail = 0;
  private readonly blanks = { seen: 0, kept: 0 };

  constructor(
    private readonly layout: Layout,
    private readonly options: ReadOptions,
    private readonly keep: Keep,
  ) {
    this.tally = tallyTop(layout);
    this.tally.census.lines = layout.bodyLine - 1;
    const { columns, name } = headerProbes(layout, '$');
    const isName = new RegExp(`^${name}`);
    this.mayBeHeader = (cells) => columns.some((column) => isName.test(trimmed(cells[column])));
  }

  take(piece: Piece): void {
    const { census } = this.tally;
    if (piece.line < this.layout.bodyLine) return;
    // A sheet does not store its empty rows.
    const gap = piece.line - census.lines - 1;
    census.blank += gap;
    this.blanks.seen += gap;
    census.lines = piece.lastLine;
    const verdict = 'text' in piece ? {} : this.judged(piece);
    if (verdict) this.hold({ piece, ...verdict, blanks: this.blanks.seen });
  }

  /** `footerLine` is the line on which the footer starts, if there is one. */
  close(): Required<Account> & { footerLine?: number } {
    const { footerRows } = this.options;
    const last = this.tail.flatMap(({ piece, ...held }) =>
      ('text' in piece ? piece.rows() : [piece]).map((row) => ({ ...held, piece: row })),
    );
    const footer = footerRows ? last.slice(-footerRows) : [];
    for (const held of footer) {
      if (!held.isEntered) this.tally.passOver(held.piece, 'footer');
      held.isEntered = true;
    }
    const footerLine = footerRows === undefined ? this.takeTotals(last.slice(-TAIL_ROWS)) : footer[0]?.piece.line;
    for (const held of last) this.release(held);
    return { ...this.tally.close(), footerLine };
  }

  /** Undefined for a row that does not count toward a footer. */
  private judged(row: GridRow): Pick<Held, 'fault' | 'isEntered'> | undefined {
    const { cells, line, lastLine } = row;
    const { names, lengths, shape } = this.layout;
    const takenFor = row.takenFor ?? (isFence(cells) ? 'code fence' : undefined);
    if (takenFor) return void this.tally.passOver(row, takenFor);
    if (row.fault) return { fault: row.fault };
    if (shape && lastLine > line && swallowsRows(cells, shape)) return this.reported(row, runawayQuote(row));
    if (isBlankRow(cells)) {
      this.blanks.seen++;
      this.tally.census.blank += lengthOf(row);
      return undefined;
    }
    if (lengths.includes(cells.length) && isBlankRow(cells.slice(names.length)))
      return this.mayBeHeader(cells) ? this.judgedAsHeader(row) : {};
    const reach = lastLine > line ? `runs on to line ${lastLine} and ` : '';
    return { fault: `${reach}has ${plural(cells.length, 'cell')}, not ${names.length}` };
  }

  private judgedAsHeader(row: GridRow): Pick<Held, 'isEntered'> {
    const { header, kinds } = this.layout;
    // A joined export's byte-order mark leaves the quotes of its first name in place.
    const cells = row.cells.slice(0, kinds.length).map((cell) => cell && cell.replace(/^\ufeff?"(.*)"$/, '$1'));
    const likeness = headerLikeness(cells, header, kinds);
    if (!likeness) return {};
    if (likeness === 'other') return this.reported(row, OTHER_HEADER);
    if (this.options.repeatedHeaders !== 'skip') return this.reported(row, SAME_HEADER);
    this.tally.passOver(row, 'repeated header');
    return { isEntered: true };
  }

  private reported(row: GridRow, fault: string): Pick<Held, 'isEntered'> {
    this.tally.report(row, fault);
    return { isEntered: true };
  }

  private hold(held: Held): void {
    const { tail } = this;
    const wanted = this.options.footerRows ?? TAIL_ROWS;
    tail.push(held);
    this.rowsInTail += rowsIn(held);
    while (tail[0] && this.rowsInTail - rowsIn(tail[0]) >= wanted) {
      this.rowsInTail -= rowsIn(tail[0]);
      this.release(tail.shift() as Held);
    }
  }

  private release({ piece, fault, isEntered, blanks }: Held): void {
    if (isEntered) return;
    if (fault) return this.tally.report(piece, fault);
    // With one column, an empty line among the values is how a missing value is written.
    const missing = this.layout.names.length === 1 ? blanks - this.blanks.kept : 0;
    this.blanks.kept = blanks;
    this.tally.census.blank -= missing;
    this.tally.census.checked += lengthOf(piece) + missing;
    this.keep(piece, missing);
  }

  /** Only notes may follow a row of totals. */
  private takeTotals(last: Held<GridRow>[]): number | undefined {
    const isNote = ({ piece, fault }: Held<GridRow>): boolean =>
      !!fault || new Set(piece.cells.filter(isFilled)).size === 1;
    const index = last.findLastIndex((held) => !isNote(held));
    const held = last[index];
    if (!held || held.isEntered || !isTotalsRow(held.piece.cells)) return undefined;
    held.fault = `looks like totals: set "footerRows" to ${last.length - index} to leave it out, or to 0 to check it`;
    return held.piece.line;
  }
}
