import type { Values } from '../../sources/scan.js';
import type { PlainSpelling } from '../../sql/column.js';
import type { Dialect } from '../../sql/dialect.js';
import type { Named } from '../../sql/select.js';
import type { Sql } from '../../sql/sql.js';

/** A column of text whose spelling of numbers or dates is to be found. */
export interface Survey {
  name: string;
  dialect: Dialect;
  /** The text, which is NULL or blank where the value is missing. */
  text: Sql;
  /** The aggregate that counts the values that are not missing. */
  present: Sql;
  /** Whether the data stays as it is for the whole run, so that what the survey finds needs no guard later. */
  isSnapshot: boolean;
  /** What the reader of a file has seen of it, with the quickest way to each value. */
  known?: PlainSpelling & { value: Sql };
  /** Whether `text` has been rid of full-width digits and the like. */
  isPlain?: boolean;
  /** Measures over the whole table. Calls that are made together share a scan. */
  measure(aggregates: Named): Promise<Values>;
}

/** How to read one column. */
export interface Reading {
  /** The converted value, NULL where it is missing or does not convert. */
  sql: Sql;
  /** Whether every value is known to convert. */
  allFit: boolean;
  /** How many values fit the spelling, out of how many. */
  fitting: number;
  present: number;
}

/** For a column with a `known` spelling. It has values, and all of them fit. */
export const ALL_FIT = { allFit: true, fitting: 1, present: 1 };

/** The spellings that fit the most values, in their given order. */
export async function bestFitting<T extends { shape: string }>(
  survey: Survey,
  spellings: T[],
): Promise<{ best: T[]; fitting: number }> {
  const { dialect, text } = survey;
  const counts = await survey.measure(
    Object.fromEntries(spellings.map(({ shape }, index) => [index, dialect.countIf(dialect.matches(text, shape))])),
  );
  const fitting = Math.max(...Object.values(counts).map(Number));
  return { best: spellings.filter((_, index) => Number(counts[index]) === fitting), fitting };
}
