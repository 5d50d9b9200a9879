import { UserError } from '../../../../support/errors.js';
import { grouped } from '../../../../support/wording.js';
import type { Row } from '../../../source.js';
import type { DataFile } from '../format.js';
import { filledCount, isBlankRow, isFilled } from '../grid/cells.js';
import { columnIndex } from './cells.js';
import type { SheetRow } from './rows.js';

/** A range of merged cells. The sheet stores its value in the top left cell alone. */
interface Merge {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export interface MergedRow extends SheetRow {
  merges?: Merge[];
}

const MOST_MERGES = 1_000_000;
const LONGEST_TAG = 200;
const MERGE = /<(?:\w+:)?mergeCell\s+ref\s*=\s*["']([A-Z]+)(\d+):([A-Z]+)(\d+)["']/g;

/** They are listed after the rows. A search of the text finds them in a fraction of the time that parsing takes. */
export async function mergesIn(xml: AsyncIterable<string>, file: DataFile): Promise<Merge[]> {
  const merges: Merge[] = [];
  let rest = '';
  for await (const chunk of xml) {
    const text = rest + chunk;
    let end = 0;
    for (const { 0: tag, 1: left = '', 2: top, 3: right = '', 4: bottom, index } of text.matchAll(MERGE)) {
      merges.push({ top: Number(top), bottom: Number(bottom), left: columnIndex(left), right: columnIndex(right) });
      end = index + tag.length;
    }
    if (merges.length > MOST_MERGES)
      throw new UserError(`${file.name} has more than ${grouped(MOST_MERGES)} merged ranges, which is the limit.`);
    rest = text.slice(end).slice(-LONGEST_TAG);
  }
  return merges.sort((a, b) => a.top - b.top);
}

/** Repeats each merged value down its first column. Spreading it across must wait until the header is known. */
export async function* filledDown(rows: AsyncIterable<SheetRow>, merges: Merge[]): AsyncGenerator<MergedRow> {
  let open: (Merge & { value: string | null })[] = [];
  let previous: SheetRow = { line: 0, lastLine: 0, cells: [] };
  let next = 0;

  function filled(row: SheetRow): MergedRow {
    open = open.filter(({ bottom }) => bottom >= row.line);
    // Where the whole of a row is merged with the one below, the two are one record.
    const carried = open.filter(({ value }) => isFilled(value)).length;
    const isSameRecord = isBlankRow(row.cells) && carried > 1 && carried === filledCount(previous.cells);
    for (let merge = merges[next]; merge && merge.top <= row.line; merge = merges[++next])
      if (merge.top === row.line) open.push({ ...merge, value: row.cells[merge.left] ?? null });

    const cells = [...row.cells];
    for (const { left, value } of open) if (value !== null) cells[left] = value;
    previous = { ...row, cells: Array.from(cells, (cell) => cell ?? null) };
    return isSameRecord ? row : { ...previous, merges: open };
  }

  for await (const row of rows) {
    const isCovered = (line: number): boolean => line < row.line && open.some(({ bottom }) => bottom >= line);
    for (let line = previous.line + 1; isCovered(line); line++) yield filled({ line, lastLine: line, cells: [] });
    yield merges.length ? filled(row) : row;
  }
}

/** Repeats each merged value across its row, in the columns before `end`. */
export function filledAcross({ cells, merges = [] }: MergedRow, end: number): Row {
  const spread = [...cells];
  for (const { left, right } of merges)
    for (let index = left + 1; index <= right && index < end; index++) spread[index] = cells[left] ?? null;
  return spread;
}
