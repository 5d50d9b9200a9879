import { ROW } from '../fields/bound-table.js';
import { canonical, comparable, isNumeric, isTemporal, type FieldSql } from '../fields/field-sql.js';
import type { AggregateQuery, Values } from '../sources/scan.js';
import type { FieldType } from '../sql/column.js';
import { subquery, type Named } from '../sql/select.js';
import { isNull, joined, or, predicate, relation, sql, when, type Sql } from '../sql/sql.js';
import { UserError } from '../support/errors.js';
import { Exact, NUMBER } from '../support/exact.js';
import {
  aggregateIn,
  countIn,
  expressionsOf,
  ownQuery,
  rowsIn,
  selectFrom,
  sharedQuery,
  type TableRowSet,
} from './row-set.js';

/** How to measure one metric, and read the number off the measurement. */
export interface MetricPlan {
  query: AggregateQuery;
  /** Null where the metric is undefined, as the mean of no rows is. `values.invalid` counts what was left out. */
  read(values: Values): string | null;
  type: FieldType;
  columns: string[];
  /** Whether the number gives a sensitive value away. */
  sensitive: boolean;
  advice?: string;
}

type FieldMetric = (rows: TableRowSet, field: string) => Promise<MetricPlan>;

const SIGNIFICANT_DIGITS = 15;
const ratio = (part?: string | null, whole?: string | null): string | null =>
  part && Number(whole)
    ? new Exact(part)
        .div(whole ?? 1)
        .toSignificantDigits(Math.max(SIGNIFICANT_DIGITS, part.length + 6))
        .toFixed()
    : null;

function plan(
  value: FieldSql,
  query: AggregateQuery,
  read: MetricPlan['read'],
  reveals: boolean,
  type: FieldType = 'number',
): MetricPlan {
  return { query, read, type, columns: value.columns, sensitive: reveals && value.sensitive, advice: value.advice };
}

function ofNumbers(aggregates: (rows: TableRowSet, value: Sql) => Named, read: MetricPlan['read']): FieldMetric {
  return async (rows, field) => {
    const value = await numberOf(rows, field);
    return plan(
      value,
      sharedQuery(rows, { ...aggregates(rows, value.sql), invalid: countIn(rows, value.invalid) }),
      read,
      true,
    );
  };
}

function numberOf({ table }: TableRowSet, field: string): Promise<FieldSql> {
  return table.value(field, table.declaredType(field) === 'integer' ? 'integer' : 'number', true);
}

function extreme(aggregate: 'min' | 'max'): FieldMetric {
  return async (rows, field) => {
    const likely = await rows.table.likelyType(field);
    const value = await rows.table.value(
      field,
      isTemporal(likely) || isNumeric(likely) ? likely : 'number',
      isTemporal(likely),
    );
    const query = sharedQuery(rows, {
      value: aggregateIn(rows, aggregate, value.sql),
      invalid: countIn(rows, value.invalid),
    });
    const zone = rows.table.source.settings.timezone;
    return plan(value, query, (values) => canonical(values.value ?? null, value.type, zone), true, value.type);
  };
}

function ofMissing(read: MetricPlan['read']): FieldMetric {
  return async (rows, field) => {
    const value = await rows.table.value(field, 'text');
    return plan(value, sharedQuery(rows, { missing: countIn(rows, value.missing) }), read, false);
  };
}

const exactValue: MetricPlan['read'] = ({ value = null }) => canonical(value, 'number', 'utc');

const FIELD_METRICS: Record<string, FieldMetric> = {
  null_count: ofMissing(({ missing = null }) => missing),
  null_percent: ofMissing(({ missing, rows }) => ratio(`${Number(missing) * 100}`, rows)),
  // Apart from the shared scan, which would lose its parallel plan.
  async distinct_count(rows, field) {
    const value = await rows.table.value(field);

    const aggregates = {
      value: sql`count(distinct ${comparable(rows.source.dialect, value)})`,
      invalid: countIn(rows, value.invalid),
    };
    return plan(
      value,
      ownQuery(rows, { ...rowsIn(rows), from: relation`${rows.from} /* distinct values */` }, aggregates),
      exactValue,
      false,
    );
  },
  min: extreme('min'),
  max: extreme('max'),
  sum: ofNumbers((rows, sql) => ({ value: aggregateIn(rows, 'sum', sql) }), exactValue),
  mean: ofNumbers(
    (rows, sql) => ({ sum: aggregateIn(rows, 'sum', sql), count: aggregateIn(rows, 'count', sql) }),
    ({ sum, count }) => ratio(sum, count),
  ),
  // By rank, because the sources' own medians are floating point.
  async median(rows, field) {
    const value = await numberOf(rows, field);
    const partition = sql`partition by ${joined([...expressionsOf(rows.groups), isNull(value.sql)])}`;
    const columns = {
      assay_rank: sql`row_number() over (${partition} order by ${value.sql})`,
      assay_count: sql`count(*) over (${partition})`,
    };
    const ranked = { from: subquery(selectFrom(rows, { allOf: ROW, columns }), ROW) };
    const middle = when(predicate`2 * assay_rank between assay_count and assay_count + 2`, value.sql);
    const aggregates = {
      sum: sql`sum(${middle})`,
      count: sql`count(${middle})`,
      invalid: countIn(rows, value.invalid),
    };
    return plan(value, ownQuery(rows, ranked, aggregates), ({ sum, count }) => ratio(sum, count), true);
  },
  stddev: ofNumbers(
    (rows, sql) => ({ value: aggregateIn(rows, 'stddev_samp', rows.table.source.dialect.toDouble(sql)) }),
    // The last digits of a floating-point sum depend on the order of the rows.
    ({ value }) => (value && NUMBER.test(value) ? new Exact(value).toSignificantDigits(12).toFixed() : null),
  ),
};

export const BUILT_IN_METRICS = ['row_count', ...Object.keys(FIELD_METRICS)];
export const takesField = (metric: string): boolean => Object.hasOwn(FIELD_METRICS, metric);

export interface MetricChoice {
  metric: string;
  field?: string;
  /** The SQL of a custom metric. */
  sql?: string;
}

export async function planMetric(rowSet: TableRowSet, { metric, field = '', sql }: MetricChoice): Promise<MetricPlan> {
  if (sql) return planCustom(rowSet, metric, sql);
  const ofField = FIELD_METRICS[metric];
  if (ofField) return ofField(rowSet, field);
  return {
    query: sharedQuery(rowSet, {}),
    read: ({ rows = null }) => rows,
    type: 'number',
    columns: [],
    sensitive: false,
  };
}

/** A count gives no value of its column away. */
export const isPlainCount = (sql: string): boolean => /^\s*count\s*\([^()]*\)\s*$/i.test(sql);

async function planCustom(rows: TableRowSet, name: string, written: string): Promise<MetricPlan> {
  const { table } = rows;
  const { sql, values } = await table.expand(written);
  const columns = [...new Set([...values.flatMap((value) => value.columns), ...table.columnsIn(written)])];
  const invalid = countIn(rows, or(...values.map((value) => value.invalid)));
  return {
    // A filter cannot be put inside a user's aggregate, so it goes in WHERE. Without one, this is the shared scan.
    query: ownQuery(rows, rowsIn(rows), { value: sql, invalid }),
    read({ value = null }) {
      if (value !== null && !NUMBER.test(value))
        throw new UserError(`The metric "${name}" does not give a number. Check its "sql".`);
      return canonical(value, 'number', 'utc');
    },
    type: 'number',
    columns,
    sensitive:
      !isPlainCount(written) &&
      (values.some((value) => value.sensitive) || columns.some((column) => table.isSensitive(column))),
  };
}
