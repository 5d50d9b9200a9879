import type { BoundTable } from '../../../fields/bound-table.js';
import { literalOf, type FieldSql } from '../../../fields/field-sql.js';
import { expressionsOf, type SelectedColumn } from '../../../metrics/row-set.js';
import type { Row, Source } from '../../../sources/source.js';
import { and, isIn, or } from '../../../sql/predicate.js';
import type { Predicate } from '../../../sql/sql.js';
import { distinct } from '../../../support/collections.js';
import { hasValue } from '../columns.js';
import type { Suspect } from '../suspects.js';

/** Some fields of some rows, by which to find those again. */
export interface Marks {
  values: FieldSql[];
  cells: Row[];
}

const SHORT_LIST = 20;

/** For rows that start with the labels of the plan's groups. */
export const isOf =
  ({ place }: Suspect) =>
  (row: Row): boolean =>
    place.every((label, index) => label === row[index]);

/** These fields of the failing rows, if the run has listed them all and each has a literal. It costs no statement. */
export async function knownMarks(
  suspect: Suspect,
  fields: SelectedColumn[],
  table: BoundTable,
): Promise<Marks | undefined> {
  const evidence = suspect.findings.evidence.get(suspect.check);
  const printed = evidence?.ok ? evidence.value.printed : undefined;
  if (!printed || fields.some(({ type }) => type !== 'text' && type !== 'integer')) return undefined;
  const positions = fields.map(({ sql }) => expressionsOf(printed.columns).lastIndexOf(sql));
  const cells = printed.rows.filter(isOf(suspect)).map((row) => positions.map((position) => row[position] ?? null));
  const columns = await Promise.all(fields.map(({ name }) => table.columnOf(name)));
  if (!cells.flat().every((cell) => cell?.trim()) || columns.some((one) => one.ownType ?? one.needsCast))
    return undefined;
  return { cells, values: await Promise.all(fields.map(({ name, type }) => table.value(name, type))) };
}

export function isAmong(source: Source, { values, cells }: Marks): Predicate {
  const inLists = values.map(({ present, type }, index) => {
    const texts = distinct(cells.flatMap((row) => row[index] ?? []));
    const literals = texts.flatMap((text) => literalOf(source.dialect, text, type, source.settings.timezone) ?? []);
    return (
      (literals.length > SHORT_LIST ? source.dialect.isInMany?.(present, literals) : undefined) ??
      isIn(present, literals)
    );
  });
  if (values.length === 1) return and(...inLists);
  // The lists turn most rows away, and far more quickly.
  const each = cells.map((row) => and(...values.map((value, index) => hasValue(source, value, row[index] ?? null))));
  return and(...inLists, or(...each));
}
