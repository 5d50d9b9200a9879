import { DateTime } from 'luxon';
import type { WindowOptions } from '../../definitions/options.js';
import type { Partition } from '../../definitions/partition.js';
import { type FieldSql, isNumeric, isTemporal, literalOf } from '../../fields/field-sql.js';
import { inStretches, type TableRowSet } from '../../metrics/row-set.js';
import { and, or } from '../../sql/predicate.js';
import { type Predicate, type Sql, predicate } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';

/** The highest value that a task with a window of the size run has covered. */
export interface Watermark {
  /** What it is the highest value of. It says nothing of another table, filter or field. */
  of: string;
  /** The columns that it is read from. */
  columns: string[];
  value: string;
  /** How many rows had that very value. */
  ties: number;
  /** When it was set. */
  at: string;
}

/** The rows that a run covers: those past a value, or from it on. */
export interface Increment {
  partition: Partition;
  /** Undefined for all rows. */
  after?: { value: string; withTies: boolean };
  /** The highest value in the table when the run began. */
  top?: string;
  isTableEmpty: boolean;
  /** Where the next run takes up. */
  next?: Watermark;
}

/** It goes by the time of the run that it follows, so that rows which are covered again keep their partition. */
export function partitionAfter(watermark?: Watermark): Partition {
  const label = watermark?.at ?? new Date(0).toISOString();
  return { label, start: DateTime.fromISO(label) };
}

export async function risingValueOf({ table }: TableRowSet, { field }: WindowOptions): Promise<FieldSql> {
  const value = await table.value(field, await table.likelyType(field));
  if (!isNumeric(value.type) && !isTemporal(value.type))
    throw new UserError(
      `A window of the size run needs a number, date or timestamp, and "${field}" is of type ${value.type}.`,
    );
  if (value.sensitive)
    throw new UserError(`"${field}" is sensitive, so its highest value cannot be kept for the next run.`);
  return value;
}

/** Literals stop at milliseconds, so all times within one count as the same. */
export function edgesAt(
  { source }: TableRowSet,
  field: FieldSql,
  value: string,
): Record<'from' | 'past' | 'upTo', Predicate> {
  const literal = (text: string): Sql => literalOf(source.dialect, text, field.type, source.settings.timezone) as Sql;
  const from = predicate`${field.sql} >= ${literal(value)}`;
  if (field.type !== 'timestamp')
    return {
      from,
      past: predicate`${field.sql} > ${literal(value)}`,
      upTo: predicate`${field.sql} <= ${literal(value)}`,
    };
  const next = literal(new Date(Date.parse(value) + 1).toISOString());
  return { from, past: predicate`${field.sql} >= ${next}`, upTo: predicate`${field.sql} < ${next}` };
}

/** At least the rows from a value on. */
export function nearAndPast(rows: TableRowSet, field: FieldSql, value: string): TableRowSet {
  if (!isTemporal(field.type)) return inStretches(rows, field, [{ start: value }]);
  const time = DateTime.fromISO(value, { zone: rows.source.settings.timezone });
  const start = time.minus({ days: Number(field.type !== field.rawType) });
  return time.isValid ? inStretches(rows, field, [{ start }]) : rows;
}

export async function withinIncrement(
  rows: TableRowSet,
  window: WindowOptions,
  { after, top }: Increment,
): Promise<TableRowSet> {
  const field = await risingValueOf(rows, window);
  const where = and(rows.where, after && edgesAt(rows, field, after.value)[after.withTies ? 'from' : 'past']);
  // Whoever looks at this run's rows later must not get those that have come since. A first run also has those without a value.
  const whereIn = (): Predicate =>
    top === undefined
      ? where
      : and(where, or(edgesAt(rows, field, top).upTo, after ? undefined : or(field.missing, field.invalid)));
  return { ...(after ? nearAndPast(rows, field, after.value) : rows), where, whereIn };
}
