import { createHash } from 'node:crypto';
import { comparable, type FieldSql } from '../fields/field-sql.js';
import type { AggregateQuery, Values } from '../sources/scan.js';
import type { Column } from '../sql/column.js';
import { when } from '../sql/dialect.js';
import { distinct, sum } from '../support/collections.js';
import { aliased, ordinals, rowsIn, type TableRowSet } from './row-set.js';

/** Numbers as evenly spaced quantiles, or categories as shares by a hash of their value. */
export type Distribution = { count: number } & ({ quantiles: number[] } | { shares: Record<string, number> });

const STEPS = 50;
const steps = Array.from({ length: STEPS }, (_, index) => index + 1);

export interface DistributionPlan {
  query: AggregateQuery;
  read(values: Values): Distribution | undefined;
}

export function planDistribution(
  rows: TableRowSet,
  value: FieldSql,
  asNumbers: boolean,
  column: Column,
): DistributionPlan {
  const { source, groups, mostGroups } = rows;
  const labels = groups.map((_, index) => `g${index}`);
  const partition = labels.length ? `partition by ${labels.join(', ')}` : '';
  const cells = [
    ...aliased(
      groups.map(({ sql }) => sql),
      'g',
    ),
    `${comparable(source.dialect, value)} as k`,
  ];
  const counted = `(select ${cells.join(', ')}, min(${value.sql}) as v, count(*) as n from ${rowsIn(rows, `${value.sql} is not null`)} group by ${ordinals(cells.length)}) _c`;
  const queryOf = (ranks: string, aggregates: [string, string][]): AggregateQuery => ({
    source,
    from: `(select _c.*, ${ranks} from ${counted}) _d`,
    groups: labels,
    mostGroups,
    aggregates: { rows: 'sum(n)', ...Object.fromEntries(aggregates) },
  });

  if (asNumbers) {
    const ranks = `sum(n) over (${partition} order by v) as reached, sum(n) over (${partition}) as total`;
    return {
      query: queryOf(
        ranks,
        steps.map((step) => [`q${step}`, `min(${when(`${2 * STEPS} * reached >= ${2 * step - 1} * total`, 'v')})`]),
      ),
      read: (values) =>
        Number(values.rows)
          ? { count: Number(values.rows), quantiles: steps.map((step) => Number(values[`q${step}`])) }
          : undefined,
    };
  }
  // Stored distributions know a PostgreSQL address by its spelling with a mask.
  const spelled = (text: string): string =>
    column.fullType === 'inet' && !text.includes('/') ? `${text}/${text.includes(':') ? 128 : 32}` : text;
  const aggregates = steps.flatMap((step): [string, string][] => [
    [`v${step}`, `min(${when(`place = ${step}`, 'v')})`],
    [`n${step}`, `sum(${when(`place = ${step}`, 'n')})`],
  ]);
  return {
    query: queryOf(`row_number() over (${partition} order by n desc, v) as place`, aggregates),
    read(values) {
      const count = Number(values.rows);
      const hashOf = (step: number): string =>
        createHash('sha256')
          .update(spelled(values[`v${step}`] ?? ''))
          .digest('base64url')
          .slice(0, 8);
      const shares = steps
        .filter((step) => values[`n${step}`])
        .map((step) => [hashOf(step), Number(values[`n${step}`]) / count] as const);
      return count
        ? {
            count,
            shares: { ...Object.fromEntries(shares), others: Math.max(0, 1 - sum(shares.map(([, share]) => share))) },
          }
        : undefined;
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
    return {
      distance: Math.max(
        ...[...now.quantiles, ...before].map((limit) => Math.abs(upTo(now.quantiles, limit) - upTo(before, limit))),
      ),
      chance: 2 * noise,
    };
  }
  const earlier = past.flatMap((one) => ('shares' in one ? [one.shares] : []));
  const usual = (category: string): number => sum(earlier.map((shares) => shares[category] ?? 0)) / earlier.length;
  const categories = distinct([now.shares, ...earlier].flatMap((shares) => Object.keys(shares)));
  return {
    distance: sum(categories.map((category) => Math.abs((now.shares[category] ?? 0) - usual(category)))) / 2,
    chance: noise * (1 + 0.4 * sum(categories.map((category) => Math.sqrt(usual(category))))),
  };
}
