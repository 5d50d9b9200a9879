import { comparable, type FieldSql } from '../fields/field-sql.js';
import type { RowSet } from '../metrics/row-set.js';
import type { ClientSql } from '../sql/client-sql.js';
import type { Dialect } from '../sql/dialect.js';
import type { PlainSelect } from '../sql/select.js';
import { joined, predicate, sql, type Predicate, type Sql, type Statement } from '../sql/sql.js';

/** What a kind needs to write the statement that shows a person the failing rows of one result. */
export interface Listing {
  client: ClientSql;
  /** Those of the result's window and group. The group is their `filter`. */
  rows: RowSet;
  /** The same, in all groups. */
  inWindow: RowSet;
  /** Writes it as briefly as it can be written. */
  select(select: PlainSelect): Statement;
  /** Selects those of `rows` that meet a condition. */
  where(condition: Predicate, joins?: Sql[]): Statement;
}

/** What finds equal values among rows that have one. `isShort` spares text its hash. */
export const presentKey = (dialect: Dialect, value: FieldSql, isShort: boolean): Sql =>
  isShort && !value.identity ? value.present : comparable(dialect, { ...value, sql: value.present });

export const isAmongRows = (keys: Sql[], query: Statement): Predicate =>
  predicate`${keys.length > 1 ? sql`(${joined(keys)})` : joined(keys)} in (\n${query})`;

/** Whether no conversion could make a missing value equal one that is there. */
export const isAsStored = ({ type, rawType, present, raw }: FieldSql): boolean => type === rawType || present === raw;
