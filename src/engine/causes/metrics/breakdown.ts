import { hasValue } from '../../../fields/among.js';
import type { Metric } from '../../../metrics/metrics.js';
import { median } from '../../../metrics/statistics.js';
import { ownQuery, rowsIn, type RowSet } from '../../../metrics/row-set.js';
import type { AggregateQuery, Measured } from '../../../sources/scan.js';
import type { Row, Source } from '../../../sources/source.js';
import { oneOrZero } from '../../../sql/predicate.js';
import { sql } from '../../../sql/sql.js';
import { groupBy, sum } from '../../../support/collections.js';
import { UNNAMED, type SegmentColumn } from '../columns.js';
import { COMPARED } from './earlier-windows.js';
import { figureOf, NOTHING, plus, type Moments } from './moments.js';
import { FEWEST_WINDOWS, type Breakdown } from './movers.js';

const MOST_CELLS = 50_000;
/** How closely the segments must add up to the metric, for a change in one to speak for it. */
const TOLERANCE = 0.1;

/** A column to group by. */
export interface Grouping extends SegmentColumn {
  /** Set if its cell only tells, by 1 or 0, whether it has this value. */
  marks?: string | null;
}

export const marking = (source: Source, column: SegmentColumn, value: string | null): Grouping => ({
  ...column,
  cell: oneOrZero(hasValue(source, column, value)),
  marks: value,
});

/** The metric for each window and each set of values. The first group of `rows` is the window's number. */
export function breakdownQuery({ term, queryOn }: Metric, rows: RowSet, columns: Grouping[]): AggregateQuery {
  const groups = [...rows.groups, ...columns.map((column) => ({ ...column, sql: column.cell }))];
  const grouped = { ...rows, groups, mostGroups: MOST_CELLS };
  if (!term) return queryOn(grouped);
  const double = rows.source.dialect.toDouble(term.sql);
  const aggregates = {
    count: sql`count(${term.sql})`,
    total: sql`sum(${term.sql})`,
    squares: sql`sum(${double} * ${double})`,
  };
  return ownQuery(grouped, rowsIn(rows), aggregates);
}

function momentsOf({ term, read }: Metric, { values }: Measured, isMean: boolean): Moments {
  if (term) return { count: Number(values.count), total: Number(values.total), squares: Number(values.squares) };
  const [count, value] = [Number(values.rows), read(values)];
  if (!count || value === null) return NOTHING;
  const total = Number(value) * (isMean ? count : 1);
  // The spread of its rows is unknown, and is taken to be as large as their mean.
  return { count, total, squares: (2 * total ** 2) / count };
}

/**
 * Undefined if too few earlier windows are left, or the segments do not make up the judged `value`. A metric that is
 * not built in counts as a total or as a mean, whichever does.
 */
export function breakdownOf(
  metric: Metric,
  columns: Grouping[],
  answer: Measured[],
  value: number,
): Breakdown | undefined {
  const byWindow = groupBy(answer, ({ labels }) => Number(labels[0]));
  const now = byWindow.get(COMPARED + 1) ?? [];
  byWindow.delete(COMPARED + 1);
  const rowsIn = (measured: Measured[]): number => sum(measured.map(({ values }) => Number(values.rows)));
  const usual = median([...byWindow.values()].map(rowsIn));
  // One that is being cleared away, or had a fault of its own, is nothing to go by.
  const earlier = [...byWindow.values()].filter((one) => rowsIn(one) >= usual / 2 && rowsIn(one) <= usual * 2);
  const misfit = (isMean: boolean): number =>
    Math.abs(
      figureOf(
        now.reduce((all, one) => plus(all, momentsOf(metric, one, isMean)), NOTHING),
        isMean,
      ) - value,
    );
  const isMean = metric.term?.isMean ?? misfit(true) < misfit(false);
  if (earlier.length < FEWEST_WINDOWS || !(misfit(isMean) <= TOLERANCE * Math.abs(value))) return undefined;
  const valuesOf = ({ labels: [, ...cells] }: Measured): Row =>
    columns.map(({ marks }, index) =>
      marks === undefined ? (cells[index] ?? null) : cells[index] === '1' ? marks : UNNAMED,
    );
  const cells = [now, ...earlier].flatMap((measured, window) =>
    measured.map((one) => ({ window, values: valuesOf(one), moments: momentsOf(metric, one, isMean) })),
  );
  return { columns, cells, isMean, earlier: earlier.length };
}
