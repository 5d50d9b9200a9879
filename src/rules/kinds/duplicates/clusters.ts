import { ROW } from '../../../fields/bound-table.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import type { RowSet, TableRowSet } from '../../../metrics/row-set.js';
import { and, bracketed, not, or } from '../../../sql/predicate.js';
import { subquery } from '../../../sql/select.js';
import { relation, sql, type Predicate } from '../../../sql/sql.js';
import { batched } from '../../../support/collections.js';
import type { PrepareContext } from '../../kind.js';
import { matchedByCodes } from './by-codes.js';
import { matchedByLikeness } from './by-likeness.js';
import { copyOf, type Reading } from './copy.js';
import { listsOf, type DuplicatesOptions, type Match } from './options.js';

export interface Clustered {
  /** A copy of the rows, in which `assay_cluster` and `assay_why` are set for those that have a duplicate. */
  rows: RowSet;
  values: FieldSql[];
  /** True for a row that has enough values to be matched. */
  isComparable: Predicate;
}

export const CLUSTER = sql`${ROW}.assay_cluster`;
export const WHY = sql`${ROW}.assay_why`;

export async function clustered(
  options: DuplicatesOptions,
  all: TableRowSet,
  context: PrepareContext,
): Promise<Clustered> {
  const { similar, sensitivity } = options;
  const lists = listsOf(options);
  const copy = await copyOf(lists.flat(), all, context);
  const { scratch, table, rows, values } = copy;
  const matched = similar ? matchedByLikeness(copy, similar, sensitivity) : matchedByCodes(copy, lists, sensitivity);
  const members = await scratch.load(3, batched(matched));
  const numberedRows = scratch.dialect.select({
    allOf: sql`r`,
    columns: { assay_row: sql`r.rowid`, assay_cluster: sql`cast(c.c1 as bigint)`, assay_why: sql`c.c2` },
    from: relation`${table} r`,
    joins: [sql`left join ${members} c on cast(c.c0 as bigint) = r.rowid`],
  });
  const isPresent = (match: Match): Predicate =>
    not((values[(copy.readings.get(match) as Reading).place] as FieldSql).missing);
  return {
    rows: { ...rows, from: subquery(numberedRows, ROW) },
    values,
    isComparable: or(...(similar?.map(isPresent) ?? lists.map((list) => bracketed(and(...list.map(isPresent)))))),
  };
}
