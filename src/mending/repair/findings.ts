import { ROW, BoundTable, type FieldSpec } from '../../fields/bound-table.js';
import { isTemporal } from '../../fields/field-sql.js';
import { allRowsOf, selectFrom, type SelectedColumn, type TableRowSet } from '../../metrics/row-set.js';
import type { FailingRows, PrepareContext } from '../../rules/kind.js';
import { columnOf } from '../../sources/duckdb/columns.js';
import type { Column } from '../../sql/column.js';
import { and, isNull, NEVER, not, or, when } from '../../sql/predicate.js';
import { numbered, subquery, type Select } from '../../sql/select.js';
import { predicate, relation, sql, type Predicate, type Relation, type Sql } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import type { Draft } from './draft.js';
import { columnBehind, type Mender } from './menders.js';
import { isJudged, windowGroupsOf } from './source-copy.js';

/** The columns whose changes the rule sees. */
export const columnsSeenBy = (mender: Mender): Column[] =>
  distinct([
    ...mender.fields.flatMap(({ raw }) => columnBehind(mender.rows.table, raw) ?? []),
    ...columnsBehindVotes(mender),
  ]);

/**
 * Those from which a rule that compares rows takes a part, or computes a field. Once one has changed, that field is out of
 * date, and the row would be counted and corrected among the wrong rows.
 */
function columnsBehindVotes({ check, fields, rows: { table } }: Mender): Column[] {
  if (!check.kind.comparesRows) return [];
  const names = fields.flatMap(({ raw, columns }) => (columnBehind(table, raw) ? [] : columns));
  return table.table.columns.filter(({ name }) => names.includes(name));
}

const isUnread = ({ column, unread }: Mender['fields'][number], draft: Draft): Predicate =>
  unread === NEVER ? NEVER : and(draft.copy.holds(unread), isNull(draft.newValue(column)));

/** Whether the row fails at the source for a value that it still has, and that passes as text. */
function failsUnread(mender: Mender, draft: Draft, number: Sql): Predicate {
  const judged = mender.fields.filter(({ name }) => !mender.check.options.groupBy?.includes(name));
  if (judged.every(({ unread }) => unread === NEVER)) return NEVER;
  const gaps = judged.map(({ column, missing }) => and(draft.copy.holds(missing), isNull(draft.newValue(column))));
  const where = and(or(...judged.map((field) => isUnread(field, draft))), not(or(...gaps)));
  return predicate`${number} in (${draft.select({ columns: [draft.copy.number], where }, columnsSeenBy(mender))})`;
}

/** Puts a rule to the draft. Gives a table with the number `n` of each failing row, and the `value` that is proposed for it. */
export async function findingsOf(mender: Mender, draft: Draft, context: PrepareContext): Promise<Relation> {
  const { kind, options } = mender.check;
  const { scratch } = draft;
  const rows = await rowsInDraft(mender, draft);
  // The row's number is its only column, and so goes with it into any further copy.
  const prepared = await kind.prepare(options, rows, { ...context, wholeRows: true, scratch: async () => scratch });
  const failing = kind.plan(options, prepared, rows).failing as FailingRows;
  const [proposed, number] = [failing.proposed, failing.rows.columns[0]] as [SelectedColumn, SelectedColumn];
  const columns = { n: sql`cast(${number.sql} as bigint)`, value: printed(proposed.sql, proposed) };
  const where = or(failing.condition, failsUnread(mender, draft, columns.n));
  const found = selectFrom(failing.rows, { columns, joins: failing.joins, where });
  const spelled = await inSpellingOfColumn(subquery(found, sql`_f`), proposed, mender, rows);
  return scratch.keep(scratch.dialect.select(spelled));
}

const printed = (value: Sql, { type }: SelectedColumn): Sql =>
  sql`cast(${type === 'boolean' ? sql`cast(${value} as boolean)` : value} as varchar)`;

/** A number or a date is written as the column has it in other rows, which may be `1,5` or `31.12.2026`. */
async function inSpellingOfColumn(
  from: Relation,
  proposed: SelectedColumn,
  { target, failing, rows: { source } }: Mender,
  rows: TableRowSet,
): Promise<Select> {
  const { dialect } = rows.source;
  const given = sql`_f.value`;
  if (proposed.type === 'text') {
    // A time that a person has written may be in any form, and one from another row is as the source printed it.
    if (target.type !== 'timestamp' || failing.proposed?.type !== 'text') return { from };
    const instant = dialect.toTimestamp(given, 'text');
    const isZoned = source.dialect.client?.isZoned(target) ?? /zone|tz/.test(target.nativeType);
    const value = sql`cast(${isZoned ? instant : sql`cast(${instant} as timestamp)`} as varchar)`;
    return { from, columns: { n: sql`_f.n`, value } };
  }
  const own = await rows.table.value(proposed.name, proposed.type);
  const value = printed(own.sql, proposed);
  const spellings = selectFrom(rows, {
    columns: { value, spelling: sql`arg_min(${own.raw}, (length(${own.raw}), ${own.raw}))` },
    where: predicate`${value} in (${dialect.select({ columns: [given], from })})`,
    groupBy: [value],
  });
  const joins = [sql`left join (${spellings}) _s on _s.value = ${given}`];
  return { from, joins, columns: { n: sql`_f.n`, value: sql`coalesce(_s.spelling, ${given})` } };
}

/** The rule's rows as a table of text, with a column for each of its fields. */
async function rowsInDraft(mender: Mender, draft: Draft): Promise<TableRowSet> {
  const { copy, scratch } = draft;
  const { fields, rows, check } = mender;
  const values = fields.map((field) => {
    const { column, raw, missing } = field;
    // What cannot be read equals nothing else, and so never becomes the usual value.
    const unique = when(isUnread(field, draft), sql`concat('unread ', ${copy.number})`);
    const value = sql`coalesce(${draft.newValue(column)}, ${unique}, ${when(not(copy.holds(missing)), copy.cell(column, raw))})`;
    // It holds 1.0 and 1.00 as they were given.
    return column.fullType === 'numeric' ? scratch.dialect.replace(value, '(\\.\\d*[1-9])0+$|\\.0+$', '$1') : value;
  });
  const keyCells = rows.key.map((part) => copy.here(part.sql));
  const windows = windowGroupsOf(mender).map((group) => scratch.dialect.toInteger(copy.here(group.sql)));
  const columns = { n: copy.number, ...numbered('f', values), ...numbered('k', [...keyCells, ...windows]) };
  const where = and(
    copy.holds(isJudged(mender)),
    ...columnsBehindVotes(mender).map((one) => not(draft.isChanged(one))),
  );
  const from = relation`(${draft.select({ columns, where }, columnsSeenBy(mender))})`;

  const { table: original, naming, date } = rows.table;
  const { decimal, dotMayGroup, missing = rows.source.settings.missing } = original;
  const described = fields.map((_, index) => columnOf(`f${index}`, 'varchar'));
  const table = new BoundTable(
    scratch,
    { from, columns: described, decimal, dotMayGroup, missing, isSnapshot: true },
    {
      fields: Object.fromEntries(fields.map(({ name, column }) => [name, specOfText(naming.fields[name], column)])),
      bind: Object.fromEntries(fields.map(({ name }, index) => [name, { column: `f${index}` }])),
      sensitiveColumns: [],
    },
    date,
  );
  const moved = [...rows.key, ...windowGroupsOf(mender)].map((column, index) => ({
    ...column,
    sql: sql`${ROW}.k${index}`,
    size: undefined,
    hasLiterals: false,
  }));
  const key = moved.splice(0, rows.key.length);
  const groups = [...moved, ...(await table.values(check.options.groupBy ?? []))];
  const number: SelectedColumn = { name: 'n', sql: sql`${ROW}.n`, type: 'integer', sensitive: false };
  return { ...allRowsOf(scratch, table.from, [number]), table, key, groups };
}

/** The source prints a value of its own types in one way, so that only a change of meaning is still to be made. */
function specOfText(spec: FieldSpec = {}, { type }: Column): FieldSpec {
  if (type === 'text') return spec;
  return {
    missing: spec.missing,
    type: isTemporal(spec.type) && spec.type !== type ? spec.type : undefined,
    format: isTemporal(type) ? undefined : spec.format,
  };
}
