import { UserError } from '../../../../support/errors.js';
import { grouped } from '../../../../support/wording.js';
import type { Row } from '../../../source.js';
import type { ReadOptions } from '../../read-options.js';
import { MOST_COLUMNS, type DataFile } from '../format.js';
import type { Span } from '../lines.js';
import { columnKinds, isBlankRow, isSpaced, type CellKind, type Cells } from './cells.js';
import { columnNames, commonestLength, findHeader, HEAD_ROWS, namedWidth } from './header.js';
import { isUnitsRow } from './not-data.js';
import type { RowShape } from './stray-quote.js';

/** One row of delimited text, fixed-width text or a sheet. */
export interface GridRow extends Span {
  cells: Row;
  fault?: string;
  /** What it is, if its reader knows that it is not data. */
  takenFor?: string;
}

/** Rows of one line each that need no closer look, as the file has them. */
interface PlainRun extends Span {
  text: string;
  rows(): GridRow[];
}

export type Piece = GridRow | PlainRun;

export interface Layout {
  names: string[];
  /** The cells of the header, as they were written. */
  header: Cells;
  /** The line of the header; 0 if there is none. */
  headerLine: number;
  /** The numbers of cells that a well-formed row may have, and that of most. */
  lengths: number[];
  usualLength: number;
  kinds: CellKind[];
  /** Every row before the data: titles, the header, and units. */
  top: GridRow[];
  /** The first line after those. */
  bodyLine: number;
  /** Present in delimited text. */
  delimiter?: string;
  /** Present where a stray quote could swallow rows. */
  shape?: RowShape;
  /** Whether the header and the rows of units were guessed, or set by the user. */
  isGuessed: { header: boolean; units: boolean };
}

export async function headOf(rows: AsyncIterable<GridRow>, { headerRow = 0 }: ReadOptions): Promise<GridRow[]> {
  const head: GridRow[] = [];
  let searched = 0;
  for await (const row of rows) {
    head.push(row);
    if (row.line >= headerRow && ++searched >= HEAD_ROWS) break;
  }
  return head;
}

/** Undefined for a file with nothing in it. */
export function layoutOf(
  file: DataFile,
  head: GridRow[],
  { headerRow, unitRows, multilineCells }: ReadOptions,
  syntax?: { delimiter: string; padded: boolean },
): Layout | undefined {
  const searched = head.filter(({ line, takenFor }) => line >= (headerRow ?? 0) && !takenFor);
  const rows = searched.map(({ cells }) => cells);
  if (rows.every(isBlankRow)) {
    if (headerRow || head.length >= HEAD_ROWS || head.some(({ takenFor }) => takenFor))
      throw new UserError(`No header was found in ${file.name}. Check "headerRow".`);
    return undefined;
  }
  const index = headerRow === 0 ? -1 : headerRow ? 0 : findHeader(rows);
  const under = searched.slice(index + 1).filter(({ cells }) => !isBlankRow(cells));
  const body = under.map(({ cells }) => cells);
  const usual = commonestLength(body);
  const header = rows[index] ?? Array<string>(usual).fill('');
  const width = index < 0 ? usual : namedWidth(header, body);
  if (!width) throw new UserError(`Line ${headerRow} of ${file.name} holds no column names. Check "headerRow".`);
  if (width > MOST_COLUMNS)
    throw new UserError(`${file.name} has more than ${grouped(MOST_COLUMNS)} columns, which is the limit.`);

  const unitCount = unitRows ?? (index >= 0 && isUnitsRow(body[0] ?? [], columnKinds(body.slice(1), width)) ? 1 : 0);
  const data = body.slice(unitCount);
  const kinds = columnKinds(data, width);
  const bodyLine = ((under.slice(0, unitCount).at(-1) ?? searched[index])?.lastLine ?? 0) + 1;
  const usualLength = usual >= width ? usual : header.length;
  const hasSpacedRows = !!syntax?.padded || data.filter(isSpaced).length > data.length / 2;
  return {
    names: columnNames(header, width),
    header,
    headerLine: searched[index]?.line ?? 0,
    // Some programs end every row with a delimiter, the header or not.
    lengths: [usualLength, header.length, width],
    usualLength,
    kinds,
    top: head.filter(({ line }) => line < bodyLine),
    bodyLine,
    delimiter: syntax?.delimiter,
    shape:
      syntax && multilineCells !== 'accept'
        ? { delimiter: syntax.delimiter, kinds, isSpaced: hasSpacedRows }
        : undefined,
    isGuessed: { header: headerRow === undefined, units: unitRows === undefined },
  };
}
