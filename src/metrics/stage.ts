import type { DateTime } from 'luxon';
import { BoundTable, ROW } from '../fields/bound-table.js';
import { canonical, type FieldSql } from '../fields/field-sql.js';
import { normalForm } from '../fields/own-types.js';
import type { Scratch } from '../sources/duckdb/scratch.js';
import type { Row } from '../sources/source.js';
import { ALWAYS, NEVER, sql, when, type Sql } from '../sql/sql.js';
import { distinct } from '../support/collections.js';
import { movedTo, selectFrom, type RowSet } from './row-set.js';

export interface Staged {
  rows: RowSet;
  values: FieldSql[];
}

// Stands in for a value that did not convert at the source, and will not here either.
const UNCONVERTED = '?';
const HAS_OFFSET = /:.*[-+Z]/;

/** Whether it equals a value from elsewhere only once both have been rewritten, which no source's SQL can do. */
export const needsNormalForm = ({ ownType }: FieldSql): boolean => !!ownType;

/** A value that needs no conversion travels once, however many parts it plays. */
const travelsOnce = (value: FieldSql): boolean =>
  value.present === value.raw && value.invalid === NEVER && value.type !== 'timestamp' && !needsNormalForm(value);

/** Streams rows into the scratch database, where they can be joined with those of another source. */
export async function stage(
  { rows, values }: Staged,
  scratch: Scratch,
  date: DateTime,
  isDryRun = false,
): Promise<Staged> {
  if (rows.source === scratch && !values.some(needsNormalForm))
    return { rows, values: values.map((value) => ({ ...value, identity: undefined })) };
  const { timezone } = rows.source.settings;
  const typed = values.map(({ sql }) => sql);
  const shown = (value: FieldSql): Sql => (travelsOnce(value) ? value.sql : value.raw);
  const carried = distinct([
    ...[...rows.groups, ...rows.key, ...rows.columns].map(({ sql }) => sql),
    ...values.map(shown),
  ]).filter((sql) => !values.some((value) => value.sql === sql && travelsOnce(value)));
  const kept = [...typed, ...carried];
  const ofOwnType = values.flatMap(({ ownType }, index) => (ownType ? { index, ownType } : []));
  const doubtful = values.flatMap(({ invalid }, index) => (invalid === NEVER ? [] : { index, flag: when(invalid, 1) }));
  const zoned =
    timezone === scratch.settings.timezone
      ? []
      : values.flatMap(({ type }, index) => (type === 'timestamp' ? index : []));
  const select = selectFrom(rows, {
    columns: [...kept, ...doubtful.map(({ flag }) => flag)],
    where: isDryRun ? NEVER : ALWAYS,
  });

  async function* converted(): AsyncGenerator<Row[]> {
    for await (const batch of rows.source.query(select)) {
      for (const row of batch) {
        for (const index of zoned)
          if (!HAS_OFFSET.test(row[index] ?? '')) row[index] = canonical(row[index] ?? null, 'timestamp', timezone);
        for (const { index, ownType } of ofOwnType)
          row[index] &&= (normalForm(ownType, row[index]) ?? `${UNCONVERTED}${row[index]}`) || null;
        doubtful.forEach(({ index }, position) => row[kept.length + position] && (row[index] = UNCONVERTED));
        row.length = kept.length;
      }
      yield batch;
    }
  }
  const from = await scratch.load(kept.length, converted());

  const columns = typed.map((_, index) => ({
    name: `c${index}`,
    type: 'text' as const,
    nativeType: 'varchar',
    blankIsNull: true,
  }));
  const table = new BoundTable(
    scratch,
    { from, columns, decimal: '.', missing: [], isSnapshot: true },
    { fields: {}, bind: {}, sensitiveColumns: [] },
    date,
  );
  const here = (value: Sql): Sql => sql`${ROW}.c${kept.lastIndexOf(value)}`;
  return {
    rows: movedTo(rows, scratch, table.from, here),
    values: await Promise.all(
      values.map(async (value, index) => {
        const { sql, present, missing, invalid } = await table.value(`c${index}`, value.type);
        return { ...value, sql, present, missing, invalid, identity: undefined, raw: here(shown(value)) };
      }),
    ),
  };
}
