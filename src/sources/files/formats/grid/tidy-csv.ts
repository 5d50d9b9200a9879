import { BLANKS } from '../../../../sql/dialect.js';
import type { Layout, Piece } from './layout.js';
import { spellingOf, widened, type Spelling } from './spelling.js';

const BLANK = new RegExp(`^[${BLANKS}]*$`);
/** `="00120"` is how a text file tells a spreadsheet to keep the zeros. */
const GUARDED = /^="([^"]*)"$/;
/** Each spelling makes the pattern of a plain row longer. */
const MOST_SPELLED = 200;

const withLineFeeds = (text: string): string => (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);

/** Writes rows as CSV that a strict reader takes, and learns how each column is spelled. A blank cell becomes an empty one. */
export class TidyCsv {
  /** A new list whenever one of them has widened. */
  spellings: readonly Spelling[];
  /** Whether a cell has had a line break. */
  hasBreaks = false;
  /** No row has been longer than this. */
  longest = 0;
  readonly length: number;
  private written = '';

  constructor(
    { names, usualLength }: Layout,
    readonly separator: string,
  ) {
    this.length = usualLength;
    // A separator that is part of some numbers or times would let their patterns run over the end of a cell.
    const spelled = /^[\d\s.:+TZ-]/.test(separator) && !separator.startsWith('\t') ? 0 : MOST_SPELLED;
    this.spellings = names.map((_, column) => (column < spelled ? 'blank' : 'text'));
  }

  add(piece: Piece, missing: number): void {
    const text = 'text' in piece ? withLineFeeds(piece.text) : this.lineOf(piece.cells);
    this.longest = Math.max(this.longest, text.length);
    this.written += (missing ? this.lineOf([]).repeat(missing) : '') + text;
  }

  /** What has been written since the last call. */
  drain(): string {
    const { written } = this;
    this.written = '';
    return written;
  }

  private lineOf(cells: (string | null)[]): string {
    const written = this.spellings.map((_, column) => this.cellOf(cells[column] ?? '', column));
    const surplus = this.separator.repeat(this.length - written.length);
    return `${written.join(this.separator) + surplus || '""'}\n`;
  }

  private cellOf(given: string, column: number): string {
    const cell = given.startsWith('="') ? given.replace(GUARDED, '$1') : given;
    if (BLANK.test(cell)) return '';
    const known = this.spellings[column] as Spelling;
    const spelling = known === 'text' ? known : widened(known, spellingOf(cell));
    if (spelling !== known) this.spellings = this.spellings.with(column, spelling);
    const hasBreak = cell.includes('\n') || cell.includes('\r');
    this.hasBreaks ||= hasBreak;
    const needsQuotes = hasBreak || cell.includes('"') || cell.includes(this.separator.charAt(0));
    return needsQuotes ? `"${cell.replaceAll('"', '""')}"` : cell;
  }
}
