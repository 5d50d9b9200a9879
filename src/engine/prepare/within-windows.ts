import type { DateTime } from 'luxon';
import type { WindowOptions } from '../../definitions/options.js';
import type { Window } from '../../definitions/windows.js';
import { adviceOn, instantFor, isTemporal, type FieldSql } from '../../fields/field-sql.js';
import { countIn, inStretches, sharedQuery, type SelectedColumn, type TableRowSet } from '../../metrics/row-set.js';
import { measureOne, MOST_GROUPS, valuesOf } from '../../sources/scan.js';
import { dateLiteral } from '../../sql/dialect.js';
import { and, NEVER, or } from '../../sql/predicate.js';
import { predicate, type Predicate, type Sql } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import { plural } from '../../support/wording.js';
import { risingValueOf } from './increment.js';

const timeOf = async ({ table }: TableRowSet, field: string): Promise<FieldSql> =>
  table.value(field, await table.likelyType(field, 'temporal'));

/** Joins the windows that follow each other. */
function stretchesOf(windows: Window[]): Pick<Window, 'start' | 'end'>[] {
  const stretches: Pick<Window, 'start' | 'end'>[] = [];
  for (const { start, end } of windows) {
    const last = stretches.at(-1);
    if (last && +last.end === +start) last.end = end;
    else stretches.push({ start, end });
  }
  return stretches;
}

/**
 * Narrows rows to windows, with plain ranges that an index or partition can serve. Several windows
 * become one more grouping, whose label is the window's number, from 1.
 */
export async function withinWindows(
  rows: TableRowSet,
  { field, size }: WindowOptions,
  windows: Window[],
): Promise<TableRowSet> {
  const { table, source } = rows;
  const value = await timeOf(rows, field);
  if (!isTemporal(value.type) || (value.type === 'date' && size === 'hour')) {
    throw new UserError(
      `A window of one ${size} needs a ${size === 'hour' ? '' : 'date or '}timestamp, and "${field}" is of type ${value.type}.`,
    );
  }
  const literal = (time: DateTime): Sql =>
    value.type === 'date' ? dateLiteral(time) : instantFor(source, value, time);
  const between = (sql: Sql, some: Window[], margin = 0): Predicate =>
    or(
      ...stretchesOf(some).map(
        ({ start, end }) =>
          predicate`${sql} >= ${literal(start.minus({ days: margin }))} and ${sql} < ${literal(end.plus({ days: margin }))}`,
      ),
    );
  // Where the column has to be converted first, a wider range on the column itself still lets the index work.
  const isConverted =
    isTemporal(value.rawType) && value.present !== value.raw && !(await table.columnOf(field)).needsCast;
  const within = (some: Window[], hasMargin: boolean): Predicate =>
    and(rows.where, hasMargin ? between(value.raw, some, 1) : undefined, between(value.present, some));
  // A day for the zones to differ by, and one for the part of a day that a date cuts off.
  const spare = { days: value.type === value.rawType ? 0 : 2 };
  const stretches = stretchesOf(windows).map(({ start, end }) => ({ start: start.minus(spare), end: end.plus(spare) }));
  const narrowed: TableRowSet = {
    ...inStretches(rows, value, stretches),
    where: within(windows, isConverted),
    // For a person, a column that keeps its type is compared as it stands.
    whereIn: ({ label }) =>
      within(
        windows.filter((one) => one.label === label),
        isConverted && value.type !== value.rawType,
      ),
  };
  if (windows.length === 1) return narrowed;

  const starts = windows.map(({ start }) =>
    value.type === 'date' ? dateLiteral(start) : source.dialect.instant(start),
  );
  const number = source.dialect.bucket(value.present, starts);
  const bucket: SelectedColumn = { name: field, sql: number, type: 'integer', sensitive: false };
  return { ...narrowed, groups: [bucket], mostGroups: Math.min(windows.length * MOST_GROUPS, 500_000) };
}

/** Says how many rows no window will ever hold, because their time is text that does not convert. */
export async function rowsInNoWindow(whole: TableRowSet, window: WindowOptions): Promise<string | undefined> {
  const { field } = window;
  const value = await (window.size === 'run' ? risingValueOf(whole, window) : timeOf(whole, field));
  if (isTemporal(value.rawType) || value.invalid === NEVER) return undefined;
  const query = sharedQuery(whole, { invalid: countIn(whole, value.invalid) });
  const count = Number(valuesOf(await measureOne(query)).invalid);
  if (!count) return undefined;
  return `no window holds the ${plural(count, 'row')} whose ${field} is not a valid ${value.type}${adviceOn([value])}`;
}
