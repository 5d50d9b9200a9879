export type Cells = readonly (string | null)[];
type Cell = string | null | undefined;

export type CellKind = 'blank' | 'number' | 'time' | 'text';

export const LINE_BREAK = /\r\n|\n|\r/;
/** What `trim` removes within a line, for a character class. Only a plain class repeats without using up the stack. */
export const SPACES = ' \\t\\v\\f\\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff';

const TIME = /^\d{1,4}(?:([-/.])\d{1,2}\1\d{1,4}(?:[ T][\d\s.:Z+-]*)?|:\d\d[\d\s.:Z+-]*)$/;
const NUMBER = /^[-+(]?\p{Sc}? ?[-+]?[.,]?\d[\d\s.,:/+-]*(?:e[-+]?\d+)?[%\p{Sc})]?$/iu;
const NO_VALUE = /^(-|\?|n\/?a|nan|null|nil|none|unknown|tbd|\\N|#[\w/]+[!?]?)$/i;

/** A rough guess, for telling data from what surrounds it. Rules convert values with more care. */
export function kindOf(cell: Cell): CellKind {
  const text = cell?.trim();
  if (!text) return 'blank';
  if (TIME.test(text)) return 'time';
  return NUMBER.test(text) ? 'number' : 'text';
}

export const isValueKind = (kind: CellKind | undefined): boolean => kind === 'number' || kind === 'time';
export const trimmed = (cell: Cell): string => cell?.trim() ?? '';
export const firstCell = (row: Cells): string => row[0] ?? '';
export const isFilled = (cell: Cell): cell is string => !!cell?.trim();
export const isValue = (cell: Cell): boolean => isValueKind(kindOf(cell));
export const isBlankRow = (row: Cells): boolean => !row.some(isFilled);
export const filledCount = (row: Cells): number => row.filter(isFilled).length;

/** Text other than what people write for a missing value. */
export const isWord = (cell: Cell): boolean => kindOf(cell) === 'text' && !NO_VALUE.test(trimmed(cell));

export const looseText = (cell: Cell): string => trimmed(cell).normalize().toLowerCase();

export const isFence = (row: Cells): boolean => /^```\w*\s*$/.test(firstCell(row)) && isBlankRow(row.slice(1));
export const isComment = (row: Cells): boolean => /^\s*(#(?!\d| of )|\/\/|-- )/.test(firstCell(row));

/** Whether a space follows most delimiters, as it follows the commas of a sentence. */
export function isSpaced(row: Cells): boolean {
  const later = row.slice(1).filter(isFilled);
  return later.filter((cell) => cell?.startsWith(' ')).length > later.length / 2;
}

/** The kind of most of the filled cells of each column. */
export function columnKinds(rows: Cells[], width: number): CellKind[] {
  return Array.from({ length: width }, (_, index) => {
    const kinds = rows.map((row) => kindOf(row[index])).filter((kind) => kind !== 'blank');
    const isUsual = (kind: CellKind): boolean => kinds.filter((other) => other === kind).length > kinds.length / 2;
    return kinds.find(isUsual) ?? (kinds.length ? 'text' : 'blank');
  });
}

export function lineBreaksIn(row: Cells): number {
  let breaks = 0;
  for (const cell of row) if (cell?.includes('\n') || cell?.includes('\r')) breaks += cell.split(LINE_BREAK).length - 1;
  return breaks;
}
