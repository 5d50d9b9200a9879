import { LONGEST_LINE } from '../format.js';
import type { GridRow } from '../grid/layout.js';
import { columnIndex, numberAsText } from './cells.js';
import type { XlsxPackage, XmlHandlers } from './package.js';
import { richText, type Sheet, type Workbook } from './workbook.js';

const WIDEST_SHEET = 16_384;
const LONGEST_SHEET = 1_048_576;

export interface SheetRow extends GridRow {
  /** The result that is stored with each formula, by column. */
  formulas?: Map<number, string>;
}

export async function* rowsOf(
  zip: XlsxPackage,
  { strings, meanings, epoch }: Workbook,
  sheet: Sheet,
): AsyncGenerator<SheetRow> {
  const ready: SheetRow[] = [];
  let row: SheetRow = { line: 0, lastLine: 0, cells: [] };
  let cell: { index: number; type?: string; style?: string; stored?: string; hasFormula?: boolean } = { index: -1 };
  const inline = richText('is', (text) => (cell.stored = text));

  function sharedText(number: string): string {
    const text = strings[Number(number)];
    if (text === undefined) throw new Error(`A cell refers to text ${number}, which the workbook does not hold`);
    return text;
  }

  function textOfCell({ type = 'n', style = '0', stored = '' }: typeof cell): string {
    if (type === 's') return stored && sharedText(stored);
    if (type === 'b') return stored && String(stored === '1' || stored === 'true');
    return type === 'n' ? numberAsText(stored, meanings[Number(style)], epoch) : stored;
  }

  function endCell(): void {
    if (cell.index >= WIDEST_SHEET) return;
    if (cell.hasFormula) (row.formulas ??= new Map()).set(cell.index, cell.stored ?? '');
    if (cell.stored) {
      while (row.cells.length < cell.index) row.cells.push(null);
      row.cells[cell.index] = textOfCell(cell);
    } else if (cell.hasFormula && cell.type !== 'str')
      row.fault = 'has a formula without a value: open the workbook and save it';
  }

  const handlers: XmlHandlers = {
    open(tag, attributes) {
      const { r: reference, t: type, s: style } = attributes;
      if (tag === 'row') {
        const line = Number(reference ?? row.line + 1);
        if (!(line > row.line && line <= row.line + LONGEST_SHEET)) throw new Error('The rows are out of order');
        if (line > row.line + 1) ready.push({ line: line - 1, lastLine: line - 1, cells: [] });
        [row, cell] = [{ line, lastLine: line, cells: [] }, { index: -1 }];
      } else if (tag === 'c') cell = { index: reference ? columnIndex(reference) : cell.index + 1, type, style };
      else inline.open(tag, attributes);
    },
    close(tag, text) {
      if (tag === 'v') cell.stored = text;
      else if (tag === 'f') cell.hasFormula = true;
      else if (tag === 'row') ready.push(row);
      else if (tag !== 'c') inline.close(tag, text);
      else endCell();
    },
  };
  for await (const _ of zip.stream(sheet.part, handlers, LONGEST_LINE)) yield* ready.splice(0);
}
