import { measureOne, type AggregateQuery, type Measured } from '../sources/scan.js';
import { NEVER } from '../sql/predicate.js';
import type { Sql, Statement } from '../sql/sql.js';
import { selectFrom, type RowSet } from './row-set.js';

/** How rows are read while rules are prepared. */
export interface RowAccess {
  /** The statement that gives a copy its rows. */
  selectToCopy(rows: RowSet, columns: Sql[]): Statement;
  measure(query: AggregateQuery): Promise<Measured[]>;
}

export const ALL_ROWS: RowAccess = {
  selectToCopy: (rows, columns) => selectFrom(rows, { columns }),
  measure: measureOne,
};

/** For a plan that is only to be looked at. */
export const NO_ROWS: RowAccess = {
  selectToCopy: (rows, columns) => selectFrom(rows, { columns, where: NEVER, limit: 0 }),
  measure: async () => [],
};
