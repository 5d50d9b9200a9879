import { Exact, NUMBER } from '../../../support/exact.js';
import { isLong, isWide, type Kind } from '../kinds.js';
import type { Answer, Cell, Description } from './binding.js';
import { unpacked } from './packs.js';

/** How one column is made from the next cells of a row. */
export interface Reading {
  kind: Kind;
  /** If it comes in pieces, their number. The last must be empty. */
  pieces?: number;
}

export interface ColumnTally {
  /** How many values are not NULL. */
  present: number;
  /** The most digits that a number has before its point, and after it. */
  whole: number;
  scale: number;
  /** Whether a number is NaN or infinite. */
  hasNonFinite: boolean;
  /** Whether a value has filled the driver's buffer. The `odbc` package cuts what does not fit, and says nothing. */
  overflow?: 'possible' | 'certain';
}

export interface Tally {
  rows: number;
  /** The characters of the longest line. */
  longest: number;
  columns: ColumnTally[];
  hasBrokenPack?: boolean;
}

/** Whether fetching ends early, since it must be done again in another way. */
export const isCutOff = ({ columns, hasBrokenPack }: Tally): boolean =>
  !!hasBrokenPack || columns.some(({ overflow }) => overflow === 'certain');

type Reader = (row: Cell[]) => string | null;

const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;
const NO_DATE = '0000-00-00';
/** The size that drivers make up for text that has none. */
const GUESSED_SIZE = 255;

export function textOf(cell: Cell | undefined): string | null {
  if (typeof cell === 'string') return cell;
  if (cell === null || cell === undefined) return null;
  return typeof cell === 'object' ? Buffer.from(cell).toString('hex') : String(cell);
}

function noteNumber(printed: string, tally: ColumnTally): string {
  let text = printed;
  if (!PLAIN_NUMBER.test(text)) {
    // A server prints by its locale, but never groups digits in a cast.
    text = text.trim().replace(',', '.');
    if (!NUMBER.test(text)) return ((tally.hasNonFinite = true), text);
    text = new Exact(text).toFixed();
  }
  const point = text.indexOf('.');
  tally.whole = Math.max(tally.whole, (point < 0 ? text.length : point) - Number(text.startsWith('-')));
  if (point >= 0) tally.scale = Math.max(tally.scale, text.length - point - 1);
  return text;
}

function noteLength(text: string, description: Description, tally: ColumnTally): void {
  const size = description.columnSize;
  if (text.length < size - 1) return;
  if (isWide(description)) {
    if (size >= GUESSED_SIZE || /[\ud800-\udfff]/.test(text)) tally.overflow ??= 'possible';
    // The buffer has four bytes for each character, and a driver may end at the last one that fits whole.
  } else if (Buffer.byteLength(text) >= Math.max(4, 4 * size - 3)) tally.overflow = 'certain';
}

/** A value of a pack has no description, and no buffer of its own to overflow. */
function whole(at: number, description: Description | undefined, tally: ColumnTally): Reader {
  if (!description || isLong(description)) return (row) => textOf(row[at]);
  return (row) => {
    const cell = row[at];
    if (typeof cell === 'string') noteLength(cell, description, tally);
    return textOf(cell);
  };
}

const joined =
  (at: number, pieces: number, tally: ColumnTally): Reader =>
  (row) => {
    const texts = row.slice(at, at + pieces).map(textOf);
    if (texts.at(-1)) tally.overflow = 'certain';
    return texts[0] === null ? null : texts.join('');
  };

function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return text.slice(0, end);
}

function tidierOf(kind: Kind, tally: ColumnTally): ((text: string) => string | null) | undefined {
  if (kind === 'integer' || kind === 'decimal') return (text) => noteNumber(text, tally);
  if (kind === 'date' || kind === 'timestamp' || kind === 'instant')
    return (text) => (text.startsWith(NO_DATE) ? null : text);
  return kind === 'padded' ? withoutPadding : undefined;
}

/** Turns the driver's rows into lines of JSON, and keeps count of what it sees. */
export class RowWriter {
  readonly tally: Tally;
  private readers?: Reader[];

  constructor(
    private readonly readings: Reading[],
    private readonly packSizes: number[],
  ) {
    const columns = readings.map(() => ({ present: 0, whole: 0, scale: 0, hasNonFinite: false }));
    this.tally = { rows: 0, longest: 0, columns };
  }

  /** Leaves out the rows beyond the first `most`. */
  lines(batch: Answer, most: number): string {
    const { tally, packSizes } = this;
    const readers = (this.readers ??= this.readersFor(batch.columns.slice(0, batch.columns.length - packSizes.length)));
    let lines = '';
    for (const row of batch.slice(0, most - tally.rows)) {
      const cells = unpacked(row, packSizes);
      if (!cells) {
        tally.hasBrokenPack = true;
        break;
      }
      const line = JSON.stringify(readers.map((read) => read(cells)));
      tally.rows++;
      tally.longest = Math.max(tally.longest, line.length);
      lines += `${line}\n`;
    }
    return lines;
  }

  private readersFor(descriptions: Description[]): Reader[] {
    let next = 0;
    return this.readings.map(({ kind, pieces }, index) => {
      const [at, tally] = [next, this.tally.columns[index] as ColumnTally];
      next += pieces ?? 1;
      const read = pieces ? joined(at, pieces, tally) : whole(at, descriptions[at], tally);
      const tidy = tidierOf(kind, tally);
      return (row) => {
        const raw = read(row);
        const text = raw !== null && tidy ? tidy(raw) : raw;
        if (text !== null) tally.present++;
        return text;
      };
    });
  }
}
