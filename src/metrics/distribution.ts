import { createHash } from 'node:crypto';
import { comparable, isNumeric, type FieldSql } from '../fields/field-sql.js';
import type { AggregateQuery, Values } from '../sources/scan.js';
import type { Column } from '../sql/column.js';
import { isNotNull, when } from '../sql/predicate.js';
import { numberedNames, subquery, type Named } from '../sql/select.js';
import { joined, predicate, ROW_COUNT, sql, type Predicate, type Sql } from '../sql/sql.js';
import { distinct, sum } from '../support/collections.js';
import { groupColumns, outerQuery, selectFrom, type RowSet } from './row-set.js';

/** Numbers as evenly spaced quantiles, or categories as shares by a hash of their value. */
export type Distribution = { count: number } & ({ quantiles: number[] } | { shares: Record<string, number> });

const STEPS = 50;
const steps = Array.from({ length: STEPS }, (_, index) => index + 1);

const hashOf = (text: string): string => createHash('sha256').update(text).digest('base64url').slice(0, 8);

interface DistributionPlan {
  query: AggregateQuery;
  read(values: Values): Distribution | undefined;
}

export function planDistribution(rows: RowSet, value: FieldSql, column: Column): DistributionPlan {
  const { dialect } = rows.source;
  const partition = rows.groups.length ? sql`partition by ${joined(numberedNames('g', rows.groups))}` : sql``;
  const keys = { ...groupColumns(rows), k: comparable(dialect, value) };
  const columns = { ...keys, v: sql`min(${value.sql})`, n: ROW_COUNT };
  const counted = subquery(
    selectFrom(rows, { columns, where: isNotNull(value.sql), groupBy: Object.values(keys) }),
    sql`_c`,
  );
  const queryOf = (ranks: Named, aggregates: [string, Sql][]): AggregateQuery =>
    outerQuery(rows, dialect.select({ allOf: sql`_c`, columns: ranks, from: counted }), {
      rows: sql`sum(n)`,
      ...Object.fromEntries(aggregates),
    });

  if (isNumeric(value.type)) {
    const ranks = { reached: sql`sum(n) over (${partition} order by v)`, total: sql`sum(n) over (${partition})` };
    const hasReached = (step: number): Predicate => predicate`${2 * STEPS} * reached >= ${2 * step - 1} * total`;
    const quantiles = steps.map((step): [string, Sql] => [`q${step}`, sql`min(${when(hasReached(step), sql`v`)})`]);
    return {
      query: queryOf(ranks, quantiles),
      read: (values) =>
        Number(values.rows)
          ? { count: Number(values.rows), quantiles: steps.map((step) => Number(values[`q${step}`])) }
          : undefined,
    };
  }
  // Stored distributions know a PostgreSQL address by its spelling with a mask.
  const spelled = (text: string): string =>
    column.fullType === 'inet' && !text.includes('/') ? `${text}/${text.includes(':') ? 128 : 32}` : text;
  const aggregates = steps.flatMap((step): [string, Sql][] => [
    [`v${step}`, sql`min(${when(predicate`place = ${step}`, sql`v`)})`],
    [`n${step}`, sql`sum(${when(predicate`place = ${step}`, sql`n`)})`],
  ]);
  return {
    query: queryOf({ place: sql`row_number() over (${partition} order by n desc, v)` }, aggregates),
    read(values) {
      const count = Number(values.rows);
      const shares = steps.flatMap((step) => {
        const [text, times] = [values[`v${step}`], values[`n${step}`]];
        return times && typeof text === 'string' ? [[hashOf(spelled(text)), Number(times) / count] as const] : [];
      });
      const others = Math.max(0, 1 - sum(shares.map(([, share]) => share)));
      return count ? { count, shares: { ...Object.fromEntries(shares), others } } : undefined;
    },
  };
}

/**
 * From 0 to 1: the largest gap between the two cumulative curves for numbers, and the share of rows that would have to
 * change category otherwise. `chance` is about the most that sampling alone would give.
 */
export function distanceFrom(now: Distribution, past: Distribution[]): { distance: number; chance: number } {
  const noise = Math.sqrt(1 / now.count + 1 / sum(past.map(({ count }) => count)));
  if ('quantiles' in now) {
    const before = past.flatMap((one) => ('quantiles' in one ? one.quantiles : []));
    const upTo = (points: number[], limit: number): number =>
      points.filter((point) => point <= limit).length / points.length;
    const gapAt = (limit: number): number => Math.abs(upTo(now.quantiles, limit) - upTo(before, limit));
    return { distance: Math.max(...[...now.quantiles, ...before].map(gapAt)), chance: 2 * noise };
  }
  const earlier = past.flatMap((one) => ('shares' in one ? [one.shares] : []));
  const usual = (category: string): number => sum(earlier.map((shares) => shares[category] ?? 0)) / earlier.length;
  const categories = distinct([now.shares, ...earlier].flatMap((shares) => Object.keys(shares)));
  return {
    distance: sum(categories.map((category) => Math.abs((now.shares[category] ?? 0) - usual(category)))) / 2,
    chance: noise * (1 + 0.4 * sum(categories.map((category) => Math.sqrt(usual(category))))),
  };
}
