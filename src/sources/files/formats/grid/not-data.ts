import { escapeRegex } from '../../../../sql/regex.js';
import { distinct } from '../../../../support/collections.js';
import {
  filledCount,
  isFilled,
  isValue,
  isValueKind,
  isWord,
  kindOf,
  looseText,
  SPACES,
  trimmed,
  type CellKind,
  type Cells,
} from './cells.js';

const TOTAL = /^\s*(grand |sub ?)?(totals?|totale|totaal|sum|summe|summa|suma|gesamt|celkem|razem)\s*:?\s*$/i;

/** A label such as "Total", and nothing else but numbers. A merged label fills several cells. */
export function isTotalsRow(row: Cells): boolean {
  const [label, ...others] = row.filter(isFilled);
  const rest = others.filter((cell) => cell !== label);
  return (
    !!label && TOTAL.test(label) && rest.length > 0 && rest.every((cell) => /^[^\p{L}\d]*\d[^\p{L}]*$/u.test(cell))
  );
}

const MEASURE =
  '[kmcµ]?m[23²³]?|[kmµ]?g|t|lbs?|oz|ft|mi|m?l|m?s|sec|min|h|hrs?|hours|days|years|[kM]?Wh?|[kh]?Pa|bar|V|k?Hz|ppm|rpm|mph|[kMG]B';
const UNIT_FORMS = [
  /^([[(].+[\])]|[%‰\p{Sc}]|°.?)$/u,
  new RegExp(`^(in )?(${MEASURE})(/(${MEASURE}))?$`),
  /^(in )?(pcs|units|percent|count|thousands|millions|[ymd]{2,4}([-/.][ymd]{2,4}){2})$/i,
];
const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

export function isUnit(cell: string | null | undefined): boolean {
  const text = trimmed(cell);
  return isWord(text) && (CURRENCIES.has(text) || UNIT_FORMS.some((form) => form.test(text)));
}

/** Whether a row has a number or date where the table has them. */
export function isLikeData(row: Cells, kinds: CellKind[]): boolean {
  return row.some((cell, index) => isValue(cell) && kindOf(cell) === kinds[index]);
}

/** The words of a row that stand over columns of numbers or dates. */
export function wordsOverValues(row: Cells, kinds: CellKind[]): Cells {
  return row.filter((cell, index) => isValueKind(kinds[index]) && isWord(cell));
}

/** Whether the row under a header says more about the columns. One odd word in a row of data is only a bad value. */
export function isUnitsRow(row: Cells, kinds: CellKind[]): boolean {
  // Nothing but dashes says that no column has a unit.
  if (kinds.length > 2 && /^[\s-]*-[\s-]*$/.test(row.join(''))) return true;
  const words = wordsOverValues(row, kinds);
  if (!words.length || row.some(isValue)) return false;
  const standsAlone = filledCount(row) === 1 && kinds.length > 2;
  return words.some(isUnit) || new Set(words).size > 1 || standsAlone;
}

/** Whether a row is the same header again, or one that names other columns or has them in another order. */
export function headerLikeness(row: Cells, header: Cells, kinds: CellKind[]): 'same' | 'other' | undefined {
  const [cells, names] = [row.map(looseText), row.map((_, index) => looseText(header[index]))];
  // Under names such as 0, 1 and 2, data may well repeat them.
  if (!names.some(isWord)) return undefined;
  if (cells.every((cell, index) => cell === names[index])) return 'same';
  const isReordered = String(cells.toSorted()) === String(names.toSorted());
  const hasNameAmongValues = cells.some(
    (cell, index) => isValueKind(kinds[index]) && isWord(cell) && names.includes(cell),
  );
  return isReordered || (hasNameAmongValues && !row.some(isValue)) ? 'other' : undefined;
}

const MOST_NAMES = 200;
/** The start of a name will do. Whole questions of a survey would take a minute to compile. */
const NAME_START = /^[^"]{0,16}/;

/**
 * Where to look for a header among the rows, and a regular expression for a cell that may hold a column's name. It is
 * quickest to look among numbers and dates, and a header shows in any column. `cellEnd` matches what follows a cell.
 */
export function headerProbes(
  { header, kinds }: { header: Cells; kinds: CellKind[] },
  cellEnd: string,
): {
  columns: number[];
  name: string;
} {
  const named = [...kinds.keys()].filter((column) => isWord(header[column]));
  const ofValues = named.filter((column) => isValueKind(kinds[column]));
  const columns = ofValues.length ? ofValues.slice(0, 2) : named.slice(0, 1);
  const around = `[${SPACES}"]*`;
  const names = [...columns, ...named.slice(0, MOST_NAMES)].map((column) => {
    const name = trimmed(header[column]).replace(/^"+/, '');
    const start = NAME_START.exec(name)?.[0] ?? '';
    return inEitherCase(start) + (start === name ? around + cellEnd : '');
  });
  return { columns, name: `${around}(?:${distinct(names).join('|')})` };
}

function inEitherCase(word: string): string {
  const either = (letter: string): string => distinct([letter, letter.toLowerCase(), letter.toUpperCase()]).join('|');
  return escapeRegex(word).replace(/(?<!\\)[\p{Lu}\p{Ll}]/gu, (letter) => `(?:${either(letter)})`);
}
