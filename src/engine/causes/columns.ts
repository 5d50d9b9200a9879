import type { Task } from '../../definitions/config.js';
import { isDerived } from '../../fields/bindings.js';
import type { BoundTable } from '../../fields/bound-table.js';
import { hasHiddenName, leavesOf, namesOf } from '../../fields/columns.js';
import { type FieldSql } from '../../fields/field-sql.js';
import type { Column } from '../../sql/column.js';
import { sql, type Sql } from '../../sql/sql.js';
import { distinctBy } from '../../support/collections.js';
import { BUDGET } from './budget.js';

/** A column whose values may name a segment. */
export interface SegmentColumn extends FieldSql {
  /** Whether the task lists it under `segments`. */
  isListed: boolean;
  /** Whether it is a field that SQL makes, or a part. */
  isDerived?: boolean;
  /** What to read: the value, or `UNNAMED`. */
  cell: Sql;
}

const LONGEST_VALUE = 200;
/** Stands for values that name no segment. No real one is blank, since that counts as missing. */
export const UNNAMED = '';

const mayNameSegments = (column: Column): boolean =>
  !column.fault &&
  !column.float &&
  !hasHiddenName(column) &&
  !['json', 'list', 'binary'].some((type) => type === column.ownType);

/** In a table that is too wide, these go first. */
const LIKELIEST = ['text', 'boolean', 'timestamp', 'date', 'integer', 'number'];

/** The task's `segments`, and as many other columns as the budget allows. Looking them up reads no rows. */
export async function segmentColumnsOf(table: BoundTable, { options }: Task): Promise<SegmentColumn[]> {
  const { dialect } = table.source;
  const described = (value: FieldSql, name: string, isListed: boolean): SegmentColumn => {
    const short = sql`case when ${dialect.length(value.sql)} > ${LONGEST_VALUE} then ${dialect.text(UNNAMED)} else ${value.sql} end`;
    return { ...value, name, isListed, cell: value.type === 'text' ? short : value.sql };
  };
  // One that the table lacks must not cost the others their turn.
  const found = await Promise.allSettled(
    options.segments.map(async (field) => {
      const { name, type, float } = await table.columnOf(field);
      const value = described(await table.value(field, float ? 'text' : type), name, true);
      return { ...value, isDerived: Object.hasOwn(options.bind, field) && isDerived(options.bind[field]) };
    }),
  );
  const listed = found.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []));
  const others = leavesOf(table.table.columns)
    .filter((column) => mayNameSegments(column) && !namesOf(listed).includes(column.name))
    .sort((a, b) => LIKELIEST.indexOf(a.type) - LIKELIEST.indexOf(b.type))
    .slice(0, Math.max(0, BUDGET.columns - listed.length))
    .map(async ({ name, type }) => described(await table.unbound(name).value(name, type), name, false));
  const [key, ...moreOfKey] = options.key;
  const keyColumn = key === undefined || moreOfKey.length ? undefined : (await table.columnOf(key)).name;
  const unlisted = (await Promise.all(others)).filter(({ name }) => name !== keyColumn);
  return distinctBy([...listed, ...unlisted], ({ name }) => name);
}

/** Among columns that mark the same rows, the higher is the better name for them. */
export function plainnessOf({ isListed, sensitive }: SegmentColumn, values: Iterable<string | null>): number {
  const isCode = [...values].some((value) => value !== null && /\d{3}|^.{40}/.test(value));
  return 2 * Number(isListed) - Number(sensitive) - Number(isCode) / 2;
}
