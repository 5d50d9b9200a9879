import { BoundTable, ROW } from '../fields/bound-table.js';
import { canonical, comparable, isNumeric, isTemporal, type FieldSql } from '../fields/field-sql.js';
import type { AggregateQuery, Values } from '../sources/scan.js';
import { isNull, not, oneOrZero, or, when } from '../sql/predicate.js';
import { subquery, type Named } from '../sql/select.js';
import { bare, joined, predicate, relation, sql, type Relation, type Sql } from '../sql/sql.js';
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
  type RowSet,
} from './row-set.js';

/** A metric whose fields have been looked up: how to measure it, and read the number off the measurement. */
export interface Metric {
  queryOn(rows: RowSet): AggregateQuery;
  /** Null where the metric is undefined, as the mean of no rows is. `values.invalid` counts what was left out. */
  read(values: Values): string | null;
  isTime?: boolean;
  columns: string[];
  /** Whether the number gives a sensitive value away. */
  sensitive: boolean;
  advice?: string;
  term?: Term;
}

/** For a metric that is the sum or the mean of a value of each row, so that its parts can be added up. */
interface Term {
  sql: Sql;
  isMean: boolean;
}

interface FieldMetric {
  resolve(table: BoundTable, field: string): Promise<FieldSql>;
  /** `at` is for a percentile. */
  queryOn(rows: RowSet, value: FieldSql, at: Exact): AggregateQuery;
  /** The default is the aggregate `value`, as it is. */
  read?(values: Values, at: Exact): string | null;
  /** Whether it only counts, and so gives no value away. */
  isCount?: boolean;
  termOf?(value: FieldSql): Term;
}

const SIGNIFICANT_DIGITS = 15;

function ratio(part?: string | null, whole?: string | null): string | null {
  if (!part || !whole || !Number(whole)) return null;
  return new Exact(part)
    .div(whole)
    .toSignificantDigits(Math.max(SIGNIFICANT_DIGITS, part.length + 6))
    .toFixed();
}

const meanOf: Metric['read'] = ({ sum, count }) => ratio(sum, count);

const asNumber: FieldMetric['resolve'] = (table, field) =>
  table.value(field, table.declaredType(field) === 'integer' ? 'integer' : 'number', true);

const asOrdered: FieldMetric['resolve'] = async (table, field) => {
  const likely = await table.likelyType(field);
  return table.value(field, isTemporal(likely) || isNumeric(likely) ? likely : 'number', isTemporal(likely));
};

const invalidIn = (rows: RowSet, { invalid }: FieldSql): Named => ({ invalid: countIn(rows, invalid) });

function inSharedScan(aggregate: string): (rows: RowSet, value: FieldSql) => AggregateQuery {
  return (rows, value) =>
    sharedQuery(rows, { value: aggregateIn(rows, aggregate, value.sql), ...invalidIn(rows, value) });
}

const NULL_COUNT: FieldMetric = {
  resolve: (table, field) => table.value(field, 'text'),
  queryOn: (rows, { missing }) => sharedQuery(rows, { value: countIn(rows, missing) }),
  isCount: true,
  termOf: ({ missing }) => ({ sql: oneOrZero(missing), isMean: false }),
};

const FIELD_METRICS: Record<string, FieldMetric> = {
  null_count: NULL_COUNT,
  null_percent: {
    ...NULL_COUNT,
    read: ({ value, rows }) => ratio(`${Number(value) * 100}`, rows),
    termOf: ({ missing }) => ({ sql: sql`100 * ${oneOrZero(missing)}`, isMean: true }),
  },
  distinct_count: {
    resolve: (table, field) => table.value(field),
    // Apart from the shared scan, which would lose its parallel plan.
    queryOn(rows, value) {
      const apart = { ...rowsIn(rows), from: relation`${rows.from} /* distinct values */` };
      const count = sql`count(distinct ${comparable(rows.source.dialect, value)})`;
      return ownQuery(rows, apart, { value: count, ...invalidIn(rows, value) });
    },
    isCount: true,
  },
  min: { resolve: asOrdered, queryOn: inSharedScan('min') },
  max: { resolve: asOrdered, queryOn: inSharedScan('max') },
  sum: { resolve: asNumber, queryOn: inSharedScan('sum'), termOf: ({ sql }) => ({ sql, isMean: false }) },
  mean: {
    resolve: asNumber,
    queryOn(rows, value) {
      const sum = aggregateIn(rows, 'sum', value.sql);
      // Making a float exact is slow, and a server would do it again only to count it.
      const count = value.isDouble
        ? countIn(rows, not(value.missing), not(value.invalid))
        : aggregateIn(rows, 'count', value.sql);
      return sharedQuery(rows, { sum, count, ...invalidIn(rows, value) });
    },
    read: meanOf,
    termOf: ({ sql }) => ({ sql, isMean: true }),
  },
  median: { resolve: asNumber, queryOn: middleValues, read: meanOf },
  percentile: { resolve: asNumber, queryOn: valuesAround, read: interpolated },
  stddev: {
    resolve: asNumber,
    queryOn: (rows, value) =>
      inSharedScan('stddev_samp')(rows, { ...value, sql: rows.source.dialect.toDouble(value.sql) }),
    // The last digits of a floating-point sum depend on the order of the rows.
    read: ({ value }) => (value && NUMBER.test(value) ? new Exact(value).toSignificantDigits(12).toFixed() : null),
  },
};

/** Medians and percentiles go by rank, because the sources' own are floating point, or estimates. */
function ranked(rows: RowSet, value: FieldSql): Relation {
  const partition = sql`partition by ${joined([...expressionsOf(rows.groups), isNull(value.sql)])}`;
  const rank = sql`row_number() over (${partition} order by ${value.sql})`;
  const columns = { assay_rank: rank, assay_count: sql`count(*) over (${partition})` };
  return subquery(selectFrom(rows, { allOf: ROW, columns }), ROW);
}

function middleValues(rows: RowSet, value: FieldSql): AggregateQuery {
  const middle = when(predicate`2 * assay_rank between assay_count and assay_count + 2`, value.sql);
  const aggregates = { sum: sql`sum(${middle})`, count: sql`count(${middle})`, ...invalidIn(rows, value) };
  return ownQuery(rows, { from: ranked(rows, value) }, aggregates);
}

/** The values on either side of the place where `percentile_cont` looks. */
function valuesAround(rows: RowSet, value: FieldSql, at: Exact): AggregateQuery {
  const place = sql`1 + ${bare(at.toFixed())} * (assay_count - 1)`;
  const aggregates = {
    low: sql`max(${when(predicate`assay_rank <= ${place}`, value.sql)})`,
    high: sql`min(${when(predicate`assay_rank >= ${place}`, value.sql)})`,
    count: sql`count(${value.sql})`,
  };
  return ownQuery(rows, { from: ranked(rows, value) }, { ...aggregates, ...invalidIn(rows, value) });
}

function interpolated({ low, high, count }: Values, at: Exact): string | null {
  if (!low || !high) return null;
  const share = at.times(Number(count) - 1).mod(1);
  return new Exact(high).minus(low).times(share).plus(low).toFixed();
}

const ROWS: Metric = {
  queryOn: (rows) => sharedQuery(rows, {}),
  read: ({ rows = null }) => rows,
  columns: [],
  sensitive: false,
  term: { sql: sql`1`, isMean: false },
};

export const BUILT_IN_METRICS = ['row_count', ...Object.keys(FIELD_METRICS)];

export const takesField = (metric: string): boolean => Object.hasOwn(FIELD_METRICS, metric);

export async function builtInMetric(table: BoundTable, name: string, field?: string, at = '0'): Promise<Metric> {
  const metric = FIELD_METRICS[name];
  if (!metric || field === undefined) return ROWS;
  const value = await metric.resolve(table, field);
  const type = metric.isCount ? 'number' : value.type;
  return {
    queryOn: (rows) => metric.queryOn(rows, value, new Exact(at)),
    read: (values) =>
      metric.read
        ? metric.read(values, new Exact(at))
        : canonical(values.value ?? null, type, table.source.settings.timezone),
    isTime: isTemporal(type),
    columns: value.columns,
    sensitive: !metric.isCount && value.sensitive,
    advice: value.advice,
    term: metric.termOf?.(value),
  };
}

/** A count gives no value of its column away. */
export const isPlainCount = (text: string): boolean => /^\s*count\s*\([^()]*\)\s*$/i.test(text);

export async function customMetric(table: BoundTable, name: string, text: string): Promise<Metric> {
  const { sql: aggregate, values, columns, sensitive } = await table.expand(text);
  const isInvalid = or(...values.map(({ invalid }) => invalid));
  return {
    // A filter cannot be put inside a user's aggregate, so it goes in WHERE. Without one, this is the shared scan.
    queryOn: (rows) => ownQuery(rows, rowsIn(rows), { value: aggregate, invalid: countIn(rows, isInvalid) }),
    read({ value = null }) {
      if (value !== null && !NUMBER.test(value))
        throw new UserError(`The metric "${name}" does not give a number. Check its "sql".`);
      return canonical(value, 'number', 'utc');
    },
    columns,
    sensitive: sensitive && !isPlainCount(text),
  };
}
