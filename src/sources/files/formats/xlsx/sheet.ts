import { batched } from '../../../../support/collections.js';
import type { Scratch } from '../../../duckdb/scratch.js';
import type { ReadOptions } from '../../read-options.js';
import { NOTHING, type DataFile, type FileTable } from '../format.js';
import { isBlankRow, isFilled } from '../grid/cells.js';
import { loadGrid } from '../grid/grid.js';
import { headOf, layoutOf, type GridRow, type Layout } from '../grid/layout.js';
import { totalOf } from '../lines.js';
import { FormulaSurvey } from './formulas.js';
import { filledAcross, filledDown, mergesIn, type MergedRow } from './merges.js';
import { accountForSheets } from './other-sheets.js';
import type { XlsxPackage } from './package.js';
import { rowsOf } from './rows.js';
import { chooseSheet, readWorkbook, type Sheet, type Workbook } from './workbook.js';

/** The columns of a sheet that its table takes up. */
interface Extent {
  indent: number;
  width: number;
}

interface OpenSheet {
  workbook: Workbook;
  sheet: Sheet;
  /** Undefined for a sheet with nothing in it. */
  layout?: Layout;
  /** How many columns are to the left of the table. */
  indent: number;
  /** The rows under the header, with the cells of the table alone. */
  body(layout: Layout): AsyncIterable<MergedRow>;
}

export async function openSheet(zip: XlsxPackage, file: DataFile, options: ReadOptions): Promise<OpenSheet> {
  const workbook = await readWorkbook(zip);
  const sheet = chooseSheet(workbook, file, options.sheet);
  if (!zip.has(sheet.part)) throw new Error('The sheet has no part');
  const merges = await mergesIn(zip.text(sheet.part), file);
  const rows = (): AsyncIterable<MergedRow> => filledDown(rowsOf(zip, workbook, sheet), merges);

  const head = await headOf(rows(), options);
  const extent = extentOf(head.filter(({ line }) => line >= (options.headerRow ?? 0)));
  const squaredHead = head.map((row) => (row.line < (options.headerRow ?? 0) ? row : squared(row, extent)));
  async function* body({ bodyLine, names }: Layout): AsyncGenerator<MergedRow> {
    for await (const row of rows())
      if (row.line >= bodyLine)
        yield squared({ ...row, cells: filledAcross(row, extent.indent + names.length) }, extent);
  }
  return { workbook, sheet, layout: layoutOf(file, squaredHead, options), indent: extent.indent, body };
}

export async function readSheet(
  zip: XlsxPackage,
  file: DataFile,
  options: ReadOptions,
  scratch: Scratch,
): Promise<FileTable> {
  const { workbook, sheet, layout, body } = await openSheet(zip, file, options);
  const others = options.sheet === undefined ? workbook.sheets.filter((other) => other !== sheet) : [];
  const otherSheets = await accountForSheets(zip, workbook, others, layout?.header ?? []);
  if (!layout) return { ...NOTHING, ...otherSheets };

  const formulas = new FormulaSurvey(workbook);
  async function* surveyed(rows: AsyncIterable<MergedRow>): AsyncGenerator<GridRow[]> {
    for await (const batch of batched(rows)) {
      for (const row of batch) formulas.add(row);
      yield batch;
    }
  }
  const table = await loadGrid(surveyed(body(layout)), layout, options, scratch);
  if (workbook.awaitsCalculation) formulas.requireComputed(file, table.footerLine);
  return { ...table, ...totalOf([table, otherSheets]) };
}

/** A table need not start in the first column. */
function extentOf(head: GridRow[]): Extent {
  const starts = head.map(({ cells }) => cells.findIndex(isFilled)).filter((index) => index >= 0);
  const indent = starts.length ? Math.min(...starts) : 0;
  return { indent, width: Math.max(0, ...head.map(({ cells }) => cells.length - indent)) };
}

/** In a sheet, a row simply ends at its last filled cell. */
function squared({ cells, fault, ...rest }: MergedRow, { indent, width }: Extent): MergedRow {
  return {
    ...rest,
    cells: Array.from({ length: Math.max(width, cells.length - indent) }, (_, index) => cells[indent + index] ?? null),
    fault: fault ?? (isBlankRow(cells.slice(0, indent)) ? undefined : 'has a cell to the left of the table'),
  };
}
