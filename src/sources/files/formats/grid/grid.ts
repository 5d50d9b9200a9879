import type { Relation } from '../../../../sql/sql.js';
import { batched } from '../../../../support/collections.js';
import { plural } from '../../../../support/wording.js';
import type { Scratch } from '../../../duckdb/scratch.js';
import type { Row } from '../../../source.js';
import type { ReadOptions } from '../../read-options.js';
import { lengthOf, type LineTally, type Span } from '../lines.js';
import { isBlankRow, isFence } from './cells.js';
import type { GridRow, Layout } from './layout.js';
import { RowLines } from './row-lines.js';
import { runawayQuote, swallowsRows } from './stray-quote.js';
import { tallyTop } from './top-lines.js';

/** How many rows from the end a row of totals is looked for. */
export const TAIL_ROWS = 4;

export interface FaultyRow extends Span {
  fault: string;
  /** Whether it holds other rows, so that it cannot be part of a footer. */
  holdsRows?: boolean;
}

/** The rows under a header, in a table of text columns. */
export interface Loaded {
  table: Relation;
  rows: number;
  /** Every row of the table is entered as checked. */
  tally: LineTally;
  /** The last few rows that were set aside. They are not yet in the tally, since they may be a footer. */
  lastFaults: FaultyRow[];
  /** The columns in which a cell may take several lines of the file. */
  longColumns: number[];
  rowLines(): Promise<RowLines>;
}

/** Loads the rows under the header, setting aside those with the wrong number of cells. */
export async function loadGrid(
  rows: AsyncIterable<GridRow>,
  layout: Layout,
  { footerRows = TAIL_ROWS }: ReadOptions,
  scratch: Scratch,
): Promise<Loaded> {
  const width = layout.names.length;
  const tally = tallyTop(layout);
  const { census } = tally;
  const rowLines = new RowLines();
  const lastFaults: FaultyRow[] = [];
  let count = 0;

  function setAside(row: FaultyRow): void {
    const oldest = lastFaults.push(row) > footerRows ? lastFaults.shift() : undefined;
    if (oldest) tally.report(oldest, oldest.fault);
  }

  function kept(span: Span, cells: Row): Row {
    rowLines.add(count++, span.line);
    census.checked += lengthOf(span);
    return cells.slice(0, width);
  }

  async function* wellFormed(): AsyncGenerator<Row> {
    census.lines = layout.bodyLine - 1;
    for await (const row of rows) {
      if (row.line < layout.bodyLine) continue;
      // A sheet does not store its empty rows. In one column they are missing values.
      if (width > 1) census.blank += row.line - census.lines - 1;
      else for (let line = census.lines + 1; line < row.line; line++) yield kept({ line, lastLine: line }, []);
      census.lines = row.lastLine;

      const takenFor = row.takenFor ?? (isFence(row.cells) ? 'code fence' : undefined);
      const faulty = faultOf(row, layout);
      if (takenFor) tally.passOver(row, takenFor);
      else if (faulty) setAside(faulty);
      else yield kept(row, row.cells);
    }
  }
  const table = await scratch.load(width, batched(wellFormed()));
  const longColumns = census.checked > count ? [...layout.names.keys()] : [];
  return { table, rows: count, tally, lastFaults, longColumns, rowLines: async () => rowLines };
}

function faultOf(row: GridRow, { names, lengths, shape }: Layout): FaultyRow | undefined {
  const { line, lastLine, cells, fault } = row;
  if (fault) return { line, lastLine, fault };
  const fits = lengths.includes(cells.length) && isBlankRow(cells.slice(names.length));
  if (fits || isBlankRow(cells)) return undefined;
  if (shape && swallowsRows(cells, shape)) return { line, lastLine, fault: runawayQuote(row), holdsRows: true };
  const reach = lastLine > line ? `runs on to line ${lastLine} and ` : '';
  return { line, lastLine, fault: `${reach}has ${plural(cells.length, 'cell')}, not ${names.length}` };
}
