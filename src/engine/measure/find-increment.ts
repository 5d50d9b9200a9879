import { DateTime } from 'luxon';
import type { Task } from '../../definitions/config.js';
import type { WindowOptions } from '../../definitions/options.js';
import { canonical, isIsoTime, isNumeric, isTemporal } from '../../fields/field-sql.js';
import { type TableRowSet, readFrom } from '../../metrics/row-set.js';
import { compare } from '../../rules/bounds.js';
import { and, not } from '../../sql/predicate.js';
import { withDate } from '../../sql/run-date.js';
import { type Sql, type Predicate, sql, ROW_COUNT } from '../../sql/sql.js';
import { collect } from '../../support/collections.js';
import { NUMBER } from '../../support/exact.js';
import {
  type Watermark,
  type Increment,
  risingValueOf,
  edgesAt,
  nearAndPast,
  partitionAfter,
} from '../prepare/increment.js';

/** Each is a statement of its own, so that an index can answer it. */
async function aggregateOf(whole: TableRowSet, aggregate: Sql, condition?: Predicate): Promise<string | null> {
  const [row] = await collect(readFrom(whole, { columns: [aggregate], where: condition }));
  return row?.[0] ?? null;
}

/** Finds the rows that have come since the watermark, and the next one. */
export async function findIncrement(
  task: Task,
  whole: TableRowSet,
  stored: Watermark | undefined,
  now: Date,
): Promise<Increment> {
  const field = await risingValueOf(whole, task.options.window as WindowOptions);
  const { timezone } = whole.source.settings;
  const { source, table, query, where } = task.options;
  const dated = table && withDate(table, whole.table.date);
  const of = JSON.stringify([source, dated, query, where, field.columns, field.type]);
  const known = stored?.of === of ? stored : undefined;
  // A source that fetches its rows is first asked for those from the mark on. If there are any, the answers are among them.
  const recent = known ? nearAndPast(whole, field, known.value) : whole;
  const highest = async (condition?: Predicate): Promise<string | null> => {
    const among = async (rows: TableRowSet): Promise<string | null> =>
      canonical(await aggregateOf(rows, sql`max(${field.sql})`, condition), field.type, timezone);
    return (await among(recent)) ?? (recent === whole ? null : among(whole));
  };
  const top = await highest();
  // Numbers that have begun again, as after a truncate, would otherwise go unchecked until they had caught up.
  const hasRestarted = !!known && top !== null && isNumeric(field.type) && compare(top, known.value) < 0;
  const mark = hasRestarted ? undefined : known;
  // Among the rows that the run checks. One that a later fetch has would be taken for covered.
  const tiesAt = async (value: string): Promise<number> => {
    const { from, past } = edgesAt(whole, field, value);
    return Number(await aggregateOf(mark ? recent : whole, ROW_COUNT, and(from, not(past))));
  };
  const after = mark && { value: mark.value, withTies: (await tiesAt(mark.value)) > mark.ties };

  // One mistyped year must not hide every row until then. Rows from the future are covered again instead.
  const present = now.toISOString();
  const isAhead = (value?: string | null): boolean =>
    !!value && isTemporal(field.type) && compare(value, present, timezone) > 0;
  const today = field.type === 'date' ? String(DateTime.fromJSDate(now, { zone: timezone }).toISODate()) : present;
  const sound = isAhead(top) && !isAhead(mark?.value) ? await highest(not(edgesAt(whole, field, today).past)) : top;
  const value = [sound ?? mark?.value ?? top, mark?.value]
    .flatMap((one) => one ?? [])
    .sort((a, b) => compare(b, a, timezone))[0];
  const isSame = value === mark?.value && !after?.withTies;
  return {
    partition: partitionAfter(stored),
    after,
    // An infinity is no limit.
    top: top !== null && (NUMBER.test(top) || isIsoTime(top)) ? top : undefined,
    isTableEmpty: top === null,
    next:
      value === undefined || isSame
        ? known
        : { of, columns: field.columns, value, ties: await tiesAt(value), at: present },
  };
}
