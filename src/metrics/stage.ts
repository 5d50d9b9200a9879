import type { DateTime } from 'luxon';
import { BoundTable, ROW } from '../fields/bound-table.js';
import { canonical, type FieldSql } from '../fields/field-sql.js';
import { normalForm } from '../fields/own-types.js';
import { columnOf } from '../sources/duckdb/columns.js';
import type { Scratch } from '../sources/duckdb/scratch.js';
import type { Source, Table } from '../sources/source.js';
import type { Row } from '../sources/source.js';
import { singleQuoted } from '../sql/dialect.js';
import { NEVER, when } from '../sql/predicate.js';
import { predicate, sql, type Relation, type Sql } from '../sql/sql.js';
import { distinct } from '../support/collections.js';
import type { RowAccess } from './row-access.js';
import { expressionsOf, movedTo, type RowSet } from './row-set.js';

export interface Staged {
  rows: RowSet;
  values: FieldSql[];
}

// Stands in for a value that did not convert at the source, and will not here either.
const UNCONVERTED = '?';
// The same for a part that could not be taken. Any other text would do as one, but no value is blank.
const UNTAKEN = ' ';
const HAS_OFFSET = /:.*[-+Z]/;

/** Whether it equals a value from elsewhere only once both have been rewritten, which no source's SQL can do. */
export const needsNormalForm = ({ ownType }: FieldSql): boolean => !!ownType;

/** A value that needs no conversion travels once, however many parts it plays. */
const travelsOnce = (value: FieldSql): boolean =>
  value.present === value.raw && value.invalid === NEVER && value.type !== 'timestamp' && !needsNormalForm(value);

const shown = (value: FieldSql): Sql => (travelsOnce(value) ? value.sql : value.raw);

/** What a copy holds: each value in its type, and then whatever else the rows are shown or grouped by. */
function layoutOf({ rows, values }: Staged): Sql[] {
  const carried = distinct([...expressionsOf([...rows.groups, ...rows.key, ...rows.columns]), ...values.map(shown)]);
  const once = expressionsOf(values.filter(travelsOnce));
  return [...expressionsOf(values), ...carried.filter((expression) => !once.includes(expression))];
}

/** A value's text as the scratch database must get it, to compare it with one from elsewhere. */
function rewritten(text: string | null, { type, ownType }: FieldSql, from: Source, to: Scratch): string | null {
  if (!text) return text;
  if (ownType) return (normalForm(ownType, text) ?? `${UNCONVERTED}${text}`) || null;
  const { timezone } = from.settings;
  const isLocal = type === 'timestamp' && timezone !== to.settings.timezone && !HAS_OFFSET.test(text);
  return isLocal ? canonical(text, type, timezone) : text;
}

async function* copied(
  { rows, values }: Staged,
  layout: Sql[],
  scratch: Scratch,
  access: RowAccess,
): AsyncGenerator<Row[]> {
  const indexed = values.map((value, index) => ({ value, index }));
  const special = indexed.filter(({ value }) => value.ownType ?? value.type === 'timestamp');
  const doubtful = indexed.filter(({ value }) => value.invalid !== NEVER);
  const flags = doubtful.map(({ value }) => when(value.invalid, 1));
  for await (const batch of rows.source.query(access.selectToCopy(rows, [...layout, ...flags]))) {
    for (const row of batch) {
      for (const { value, index } of special) row[index] = rewritten(row[index] ?? null, value, rows.source, scratch);
      for (const [position, { value, index }] of doubtful.entries())
        if (row[layout.length + position]) row[index] = value.type === 'text' ? UNTAKEN : UNCONVERTED;
      row.length = layout.length;
    }
    yield batch;
  }
}

/** The copy as a table of text, whose values are converted as those of a file are. */
function tableOf(from: Relation, { values }: Staged, scratch: Scratch, date: DateTime): BoundTable {
  const columns = values.map((_, index) => ({ ...columnOf(`c${index}`, 'varchar'), blankIsNull: true }));
  const table: Table = { from, columns, decimal: '.', missing: [], isSnapshot: true };
  return new BoundTable(scratch, table, { fields: {}, bind: {}, sensitiveColumns: [] }, date);
}

function withoutUntaken(text: Sql): Pick<FieldSql, 'sql' | 'invalid'> {
  const untaken = singleQuoted(UNTAKEN);
  return { sql: sql`nullif(${text}, ${untaken})`, invalid: predicate`coalesce(${text} = ${untaken}, false)` };
}

/** Streams rows into the scratch database, where they can be joined with those of another source. */
export async function stage(staged: Staged, scratch: Scratch, date: DateTime, access: RowAccess): Promise<Staged> {
  const { rows, values } = staged;
  if (rows.source === scratch && !values.some(needsNormalForm))
    return { rows, values: values.map((value) => ({ ...value, identity: undefined })) };

  const layout = layoutOf(staged);
  const from = await scratch.load(layout.length, copied(staged, layout, scratch, access));
  const table = tableOf(from, staged, scratch, date);
  const here = (value: Sql): Sql => sql`${ROW}.c${layout.lastIndexOf(value)}`;
  const moved = values.map(async (value, index) => {
    const { sql, present, missing, invalid } = await table.value(`c${index}`, value.type);
    return {
      ...value,
      sql,
      present,
      missing,
      invalid,
      ...(value.type === 'text' && value.invalid !== NEVER && withoutUntaken(present)),
      unfit: undefined,
      identity: undefined,
      twin: undefined,
      size: undefined,
      raw: here(shown(value)),
    };
  });
  return { rows: movedTo(rows, scratch, table.from, here), values: await Promise.all(moved) };
}
