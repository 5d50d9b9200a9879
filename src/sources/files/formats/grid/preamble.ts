import { DELIMITERS } from '../text/delimiter.js';
import {
  filledCount,
  firstCell,
  isComment,
  isFence,
  isFilled,
  isSpaced,
  isValue,
  isValueKind,
  kindOf,
  looseText,
  trimmed,
  type CellKind,
  type Cells,
} from './cells.js';
import type { Layout } from './layout.js';
import { isLikeData } from './not-data.js';

type Table = Pick<Layout, 'header' | 'kinds' | 'delimiter'>;

/** More rows of one width than this are a list, whatever they hold. */
const MOST_DETAILS = 12;
/** A statement may open with a few figures, such as its account and balances. */
const MOST_FIGURES = 4;
/** The label of a detail of an export, such as "Printed on". */
const LABEL =
  /^(\s*(report|source|from|to|start|end|period|date|time|year|quarter|month|week|printed|exported|created|generated|updated|version|rows|records|currency|filters?|at|on|by)\b)+\s*$/i;

/** What each row above the header is, where its form says so. */
export function marksOf(above: Cells[]): (string | undefined)[] {
  /** The number of cells in the row before, unless it has a mark. */
  let tableLength = 0;
  return above.map((row) => {
    // "#" may head a column, and a value such as "#ff0000" may start a row.
    const first = firstCell(row);
    const isRow = filledCount(row) > 1 && (first === '#' || (/^#\S+$/.test(first) && row.length === tableLength));
    const mark = isRow ? undefined : markOf(row);
    tableLength = mark ? 0 : row.length;
    return mark;
  });
}

function markOf(row: Cells): string | undefined {
  if (isFence(row)) return 'code fence';
  if (/^sep=.?$/i.test(firstCell(row))) return 'sep= line';
  return isComment(row) ? 'comment' : undefined;
}

/**
 * Whether the filled rows above a guessed header hold data, rather than titles and export details. In a file with a
 * `delimiter`, they may be an export that was saved with another.
 */
export function holdsData(above: Cells[], { header, kinds, delimiter }: Table): boolean {
  const others = DELIMITERS.filter((other) => delimiter && other !== delimiter);
  const splitAt = (other: string): Cells[] =>
    above
      .map((row) => row.join(delimiter).split(other))
      .filter((row) => row.length > 1 && !isSpaced(row))
      .map((row) => row.map((cell) => cell.replaceAll('"', '')));
  return [above, ...others.map(splitAt)].some((rows) => holdsRows(rows, header, kinds));
}

function holdsRows(above: Cells[], header: Cells, kinds: CellKind[]): boolean {
  // "Account:" labels a detail.
  const rows = above.filter((row) => !row[0]?.trim().endsWith(':'));
  const names = header.map(looseText);
  const isDetail = (row: Cells): boolean =>
    filledCount(row) === 2 && isFilled(row[0]) && (LABEL.test(row[0]) || names.includes(looseText(row[0])));
  const isWholeRow = (row: Cells): boolean => isRowOf(row, header, kinds) && (isValue(row[0]) || !isDetail(row));
  const mayBeData = rows.map((row) => !isDetail(row));
  const under = (index: number): Cells[] => rows.filter((_, other) => other > index && mayBeData[other]);
  return rows.some(isWholeRow) || rows.some((row, index) => startsTable(row, under(index), names));
}

/** Whether a single row could be one of the table's own, sound or damaged. */
function isRowOf(row: Cells, header: Cells, kinds: CellKind[]): boolean {
  const surplus = row.length - header.length;
  if (filledCount(row) < 2 || Math.abs(surplus) > 1) return false;
  const fits = (cell: Cells[number] | undefined, kind?: CellKind): boolean =>
    isValueKind(kind) && kindOf(cell) === kind;
  const misfits = kinds.filter((kind, index) => isValueKind(kind) && !fits(row[index], kind)).length;
  const hasFit = isLikeData(row, kinds);
  if (isSpaced(row) && !isSpaced(header)) return !surplus && fits(row[0], kinds[0]) && !misfits;
  // A cell more or fewer shifts the rest, so only the ends can be compared.
  if (surplus) return fits(row[0], kinds[0]) || (surplus > 0 && (hasFit || fits(row.at(-1), kinds.at(-1))));
  return hasFit || (misfits <= 1 && (isValue(row[0]) || filledCount(row) >= Math.max(3, header.length)));
}

function startsTable(first: Cells, rest: Cells[], names: string[]): boolean {
  const width = filledCount(first);
  const isHeading = !first.some(isValue);
  const shared = first
    .filter(isFilled)
    .map(looseText)
    .filter((cell) => names.includes(cell));
  const hasCells = (row: Cells): boolean => filledCount(row) > 1 || row.length === width || shared.length > 1;
  // Rows under one of the table's own names are what a rule would have checked, however few or damaged they are.
  const isLabel = width === 2 && shared.join() === looseText(first[0]) && shared[0] !== names[0];
  const isUnderName = shared.length > (isHeading ? 0 : 1) && !(isLabel && !rest.flat().some(isValue));
  if (width > 1 && isUnderName && rest.some(hasCells)) return true;

  const end = rest.findIndex((row) => row.length !== first.length || filledCount(row) > width);
  const body = end < 0 ? rest : rest.slice(0, end);
  const full = body.filter((row) => filledCount(row) === width);
  if (width === 1) return startsList(full, isHeading ? names.findIndex((name) => name === shared[0]) : -1);
  if (full.length >= MOST_DETAILS) return true;

  // Details come as a label and its value, and are seldom numbers twice running, or dates three times.
  const hasKeyedRow = body.some((row) => isValue(row[0]) && filledCount(row) > 1 && !isSpaced(row));
  const hasColumnOf = (kind: CellKind, count: number): boolean =>
    full.length >= count && first.some((_, index) => full.slice(0, count).every((row) => kindOf(row[index]) === kind));
  const mayBeDetails = !isHeading && width === 2 && names.length > 2 && full.length < MOST_FIGURES;
  return hasKeyedRow || (!mayBeDetails && (hasColumnOf('number', 2) || hasColumnOf('time', 3)));
}

/**
 * A table of one column, as against a paragraph or a title of several lines. `column` is the place of its heading in
 * the header, or -1. A title often names what a table counts, and seldom its first column.
 */
function startsList(rows: Cells[], column: number): boolean {
  const cells = rows.map((row) => trimmed(row.find(isFilled)));
  const entries = cells.filter((cell) => cell.split(/\s+/, 4).length < 4);
  const values = cells.filter(isValue).length;
  if (new Set(entries).size >= MOST_DETAILS) return true;
  if (column === 0) return values > 0 || entries.length > 1;
  return column > 0 ? values > 1 || (values === 1 && cells.length === 1) : values > 2;
}
