import { singleQuoted } from '../../../../sql/dialect.js';
import { or } from '../../../../sql/predicate.js';
import { escapeRegex } from '../../../../sql/regex.js';
import { predicate, sql, type Predicate, type Sql } from '../../../../sql/sql.js';
import { isValueKind, isWord, trimmed, type CellKind, type Cells } from './cells.js';
import type { RowShape } from './stray-quote.js';

// Cheap SQL conditions on the columns c0, c1 and so on. Each lets through more rows than are finally taken.

const MOST_NAMES = 200;

export const spansLines = (cell: Sql): Predicate =>
  predicate`(contains(${cell}, chr(10)) or contains(${cell}, chr(13)))`;

/** A cell of several lines, with a delimiter that is not followed by a space, or with its opening quote still on. */
export function maySwallowRows(columns: number[], { delimiter, kinds, isSpaced }: RowShape): Predicate {
  const mark = singleQuoted(delimiter);
  const conditions = columns.map((column) => {
    const cell = sql`c${column}`;
    const lessProse = isSpaced ? cell : sql`replace(${cell}, ${mark} || ' ', '')`;
    const isSuspect = or(predicate`contains(${lessProse}, ${mark})`, predicate`starts_with(${cell}, '"')`);
    return kinds.length === 1 ? spansLines(cell) : predicate`if(${spansLines(cell)}, ${isSuspect}, false)`;
  });
  return or(...conditions);
}

/** A column's name in a cell. It is quickest to look among numbers and dates, and a header shows in any column. */
export function mayBeHeader(header: Cells, kinds: CellKind[]): Predicate {
  const named = [...kinds.keys()].filter((column) => isWord(header[column]));
  const ofValues = named.filter((column) => isValueKind(kinds[column]));
  const probes = ofValues.length ? ofValues.slice(0, 2) : named.slice(0, 1);
  const names = [...probes, ...named.slice(0, MOST_NAMES)].map((column) => escapeRegex(trimmed(header[column])));
  const pattern = singleQuoted(`^[\\s"\ufeff]*(${names.join('|')})[\\s"]*$`);
  const conditions = probes.map((column) => {
    const isName = predicate`regexp_matches(c${column}, ${pattern}, 'i')`;
    return /^\d/.test(header[column] ?? '') ? isName : predicate`if(c${column} between '0' and '9~', false, ${isName})`;
  });
  return or(...conditions);
}
