import { sum } from '../../../../support/collections.js';
import type { Span } from '../lines.js';
import { filledCount, isSpaced, isValueKind, kindOf, LINE_BREAK, type CellKind, type Cells } from './cells.js';

/** What the rows of a delimited file look like. */
export interface RowShape {
  delimiter: string;
  kinds: CellKind[];
  /** Whether the rows themselves have a space after each delimiter. */
  isSpaced: boolean;
}

/** One line of a quoted cell, held against the columns that it would fill if the quote were not there. */
interface Reading {
  /** Whether it has about the right number of cells, and is not prose. */
  couldBeRow: boolean;
  /** Whether it is enough by itself, as when its numbers and dates fall where the other rows have theirs. */
  isPlainlyRow: boolean;
  /** Whether it has just the right number of cells, set off as those of the rows are. */
  isWhole: boolean;
  /** Its cells that are not the number or date that their column holds. */
  misfits: number;
}

/**
 * Whether a cell of several lines is rows that lie between two stray quotes, rather than a note. Both are valid CSV,
 * so only the look of the lines can tell.
 */
export function swallowsRows(row: Cells, shape: RowShape): boolean {
  return row.some((cell, column) => {
    if (!cell || !LINE_BREAK.test(cell)) return false;
    // With one column, any line at all is a whole row.
    if (shape.kinds.length === 1) return true;
    if (!cell.startsWith('"') && isOnlyProse(cell, shape)) return false;
    const lines = cell.split(LINE_BREAK);
    return endsInNextQuote(lines, shape) || areRows(lines, column, shape);
  });
}

/** A quick way out for most notes: a space follows each delimiter in them, if they have any. */
const isOnlyProse = (cell: string, { delimiter, isSpaced }: RowShape): boolean =>
  !(isSpaced ? cell : cell.replaceAll(`${delimiter} `, '')).includes(delimiter);

export function runawayQuote({ lastLine }: Span): string {
  return (
    `opens a quote that runs on to line ${lastLine}, over what look like rows: ` +
    'double the stray quote, or set "multilineCells: accept" if that is one cell'
  );
}

/** A cell that lost its closing quote ends at the next cell that has both, and the reader then keeps all three. */
function endsInNextQuote(lines: string[], { delimiter }: RowShape): boolean {
  const [before = '', , after, ...others] = lines.at(-1)?.split('"') ?? [];
  const startsCell = !before || before.endsWith(delimiter);
  return startsCell && after === '' && !others.length && lines.slice(0, -1).join('').lastIndexOf('"') === 0;
}

function areRows(lines: string[], column: number, shape: RowShape): boolean {
  const readings = readingsOf(lines, column, shape);
  if (readings.some(({ isPlainlyRow }) => isPlainlyRow)) return true;
  // Without its quotes, the file would be a whole table. Whatever the cells say, that is too close to call.
  const loneCell = column === 0 ? lines.at(-1) : column === shape.kinds.length - 1 ? lines[0] : '';
  if (readings.length > 0 && readings.every(({ isWhole }) => isWhole) && !loneCell?.includes(shape.delimiter))
    return true;
  const possible = readings.filter(({ couldBeRow }) => couldBeRow);
  if (possible.filter(({ misfits }) => !misfits).length > 1) return true;
  // The rows may hold a bad value, which is the very thing that must not be lost.
  return possible.length > 0 && possible.length === readings.length && sum(possible.map(({ misfits }) => misfits)) <= 1;
}

/** The first line would be the end of a row, and the last one the start of another. */
function readingsOf(lines: string[], column: number, shape: RowShape): Reading[] {
  return lines.flatMap((line, index) => {
    const [isFirst, isLast] = [index === 0, index === lines.length - 1];
    const kinds = shape.kinds.slice(isFirst ? column : 0, isLast ? column + 1 : undefined);
    const isGap = !isFirst && !isLast && !line.trim();
    return kinds.length > 1 && !isGap ? readingOf(line, kinds, shape) : [];
  });
}

function readingOf(line: string, kinds: CellKind[], shape: RowShape): Reading {
  const cells = cellsOf(line, kinds.length, shape);
  const overValues = cells
    .map((cell, index) => ({ cell: cell.replaceAll('"', '').trim(), kind: kinds[index] }))
    .filter(({ cell, kind }) => cell && isValueKind(kind));
  const misfits = overValues.filter(({ cell, kind }) => kindOf(cell) !== kind);
  const hasFit = misfits.length < overValues.length;

  const isWordy = misfits.some(({ cell }) => cell.includes(' '));
  const isSentence = isSpaced(cells) && !shape.isSpaced;
  const isProse = isSentence || (!hasFit && (endsClause(cells) || (splitsOnlyNumbers(cells) && isWordy)));
  const lacking = kinds.length - cells.length;
  const isOneShort = lacking === 1 && cells.length > 1 && !shape.isSpaced;
  const couldBeRow = (lacking === 0 || isOneShort) && !isProse;
  // Among columns of text, the sign is a full count of delimiters that no space follows.
  const isTight =
    lacking === 0 && !shape.isSpaced && filledCount(cells) > 1 && !cells.some((cell) => cell.startsWith(' '));
  const hasRowSigns = hasFit ? misfits.length <= 1 : isTight && !misfits.length;
  return {
    couldBeRow: couldBeRow && (lacking === 0 || !splitsOnlyNumbers(cells)),
    isPlainlyRow: couldBeRow && hasRowSigns && !splitsOnlyNumbers(cells),
    isWhole: lacking === 0 && !isSentence && !(endsClause(cells) && misfits.length),
    misfits: misfits.length,
  };
}

function cellsOf(line: string, wanted: number, { delimiter, isSpaced }: RowShape): string[] {
  const cells = line.split(delimiter);
  // A line may end in the delimiter that some programs put after each row.
  if (cells.length === wanted + 1 && !cells.at(-1)) return cells.slice(0, -1);
  if (cells.length <= wanted || isSpaced) return cells;
  // A cell that lost one of its quotes may have had them for a delimiter of its own, as in "Box, red".
  const rejoined = line.replaceAll(`${delimiter} `, ' ').split(delimiter);
  return rejoined.length === wanted ? rejoined : cells;
}

/** As in "Dear Ann,". */
const endsClause = (cells: string[]): boolean => cells.length === 2 && !cells[1]?.trim();

/** As in "1,200 paid" and "12,50 each". */
const splitsOnlyNumbers = (cells: string[]): boolean =>
  cells.slice(1).every((cell) => /^\d{2,3}(?![\d-])/.test(cell)) &&
  cells.slice(0, -1).every((cell) => /(^|[\s(\p{Sc}])-?[\d.]+$/u.test(cell));
