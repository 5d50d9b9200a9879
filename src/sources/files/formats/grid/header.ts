import { groupBy } from '../../../../support/collections.js';
import {
  columnKinds,
  filledCount,
  firstCell,
  isBlankRow,
  isComment,
  isFilled,
  isSpaced,
  isValue,
  isWord,
  looseText,
  type Cells,
} from './cells.js';
import { isLikeData, isUnit, wordsOverValues } from './not-data.js';

/** How many rows at the top of a file are searched for the header. */
export const HEAD_ROWS = 100;
const MOST_BROAD_TITLES = 20;

// An exported index column has no name.
const breadth = (row: Cells): number => row.filter(isFilled).length + (!isFilled(row[0]) && isFilled(row[1]) ? 1 : 0);

export function commonestLength(rows: Cells[]): number {
  const filledRows = rows.filter((row) => !isBlankRow(row));
  const lengths = [...groupBy(filledRows, (row) => row.length)];
  return lengths.sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? 0;
}

/** The index of the row that names the columns: the first one, unless titles or export details stand above it. */
export function findHeader(rows: Cells[]): number {
  const broad = firstBroadRow(rows);
  return namesUnderTitle(rows, broad) ?? broad;
}

/** Most titles fill fewer cells than the table does. */
function firstBroadRow(rows: Cells[]): number {
  const first = Math.max(
    0,
    rows.findIndex((row) => !isBlankRow(row)),
  );
  const usualLength = commonestLength(rows.slice(first + 1).length ? rows.slice(first + 1) : rows);
  const full = Math.max(0, ...rows.filter((row) => row.length === usualLength).map(breadth));
  const isPreamble = (row: Cells): boolean =>
    isBlankRow(row) ||
    (/^(#|```)/.test(firstCell(row)) && row.length !== usualLength) ||
    (breadth(row) < full && (breadth(row) <= 2 || row.filter(isFilled).length <= full / 2));

  const candidate = rows.findIndex((row) => !isPreamble(row));
  const row = rows[candidate];
  if (!row) return first;
  if (!row.some(isValue)) return candidate;

  // Export details are as wide as a table of two columns, but an empty row sets them apart.
  const afterGap = rows.findIndex(
    (next, index) => index > candidate && !isBlankRow(next) && isBlankRow(rows[index - 1] ?? []),
  );
  const names = rows[afterGap];
  if (names && full <= 2 && afterGap < 12 && breadth(names) === full && !names.some(isValue)) return afterGap;

  // Names such as years are values too. They are a header only under a title that is set apart from them.
  const isUnderTitle = rows.slice(0, candidate).every((above) => breadth(above) <= 1) && !isValue(row[0]);
  const isUnderDetails = isBlankRow(rows[candidate - 1] ?? []) && namesYears(row);
  return isUnderTitle || isUnderDetails ? candidate : first;
}

/** As statistical offices publish: a few names, and then a column for each year. */
function namesYears(row: Cells): boolean {
  const values = row.filter(isFilled).filter(isValue);
  const areYears = values.every((cell) => /^(19|20)\d\d$/.test(cell.trim()));
  return isWord(row[0]) && areYears && values.length > 1 && new Set(values).size === values.length;
}

/** A title's own commas can make it as broad as the table. It gives way only on clear signs. */
function namesUnderTitle(rows: Cells[], start: number): number | undefined {
  const filled = [...rows.keys()].filter((index) => index >= start && !isBlankRow(rows[index] ?? []));
  return filled.slice(1, MOST_BROAD_TITLES + 1).find((index) => {
    const names = rows[index] ?? [];
    const body = rows.slice(index + 1).filter((row) => !isBlankRow(row));
    if (!couldBeHeader(names, body)) return false;
    const areWords = areDistinctWords(names);
    const kinds = areWords ? columnKinds(body, names.length) : [];
    const standsOverValues = areWords && wordsOverValues(names, kinds).length > 0;

    function isTitle(above: number): boolean {
      const row = rows[above] ?? [];
      const hasOtherLength = row.length !== names.length;
      if (isPlainlyTitle(row, names)) return areWords || (hasOtherLength && filledCount(row) > 1);
      if (!standsOverValues || (!hasOtherLength && !isSpaced(row) && isLikeData(row, kinds))) return false;
      return differsInForm(row, names) || isSetApart(rows, above, index);
    }
    return filled.filter((other) => other < index).every(isTitle);
  });
}

function couldBeHeader(row: Cells, body: Cells[]): boolean {
  const covered = body.filter((other) => other.length === row.length && filledCount(other) <= breadth(row));
  const isLikeTitle = isComment(row) || (isSpaced(row) && !body.some(isSpaced));
  return !isLikeTitle && covered.length >= body.length / 2;
}

function areDistinctWords(row: Cells): boolean {
  const names = row.filter(isFilled);
  return names.every(isWord) && !names.every(isUnit) && new Set(names.map(looseText)).size === names.length;
}

/** Some programs comment out the header itself, but they do not space it like a sentence. */
function isPlainlyTitle(row: Cells, names: Cells): boolean {
  const isProse = isSpaced(row) && !isSpaced(names);
  const hasOtherLength = row.length !== names.length;
  const isRemark = isComment(row) && (hasOtherLength || isProse || /^\S+ \S+ \S/.test(firstCell(row)));
  return isRemark || (isProse && hasOtherLength) || (filledCount(row) === 1 && filledCount(names) > 1);
}

function differsInForm(row: Cells, names: Cells): boolean {
  const hasOtherWidth = row.length !== names.length && filledCount(row) !== filledCount(names);
  const isProse = isSpaced(row) && !isSpaced(names);
  return hasOtherWidth || isProse || breadth(row) < breadth(names) || isComment(row) || row.some(isValue);
}

/** An empty line says nothing where one follows every row, or in one column, where it is a missing value. */
function isSetApart(rows: Cells[], title: number, header: number): boolean {
  const hasGap = isBlankRow(rows[title + 1] ?? []);
  return hasGap && !isBlankRow(rows[header + 1] ?? []) && filledCount(rows[header] ?? []) > 1;
}

export function columnNames(header: Cells, width: number): string[] {
  return Array.from({ length: width }, (_, index) => header[index]?.trim().normalize() || `column${index + 1}`);
}

/** Cells past the last name belong to the table only if rows commonly fill them. */
export function namedWidth(header: Cells, rows: Cells[]): number {
  const isUsed = (index: number): boolean =>
    isFilled(header[index]) || rows.filter((row) => isFilled(row[index])).length > rows.length / 2;
  return header.findLastIndex((_, index) => isUsed(index)) + 1;
}
