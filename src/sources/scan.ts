import { numbered, type Named, type Rows } from '../sql/select.js';
import { ALWAYS, type Sql, type Statement } from '../sql/sql.js';
import { collect, distinct, groupBy } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { grouped } from '../support/wording.js';
import { NoAnswer } from './faults.js';
import type { Row, Source } from './source.js';

/** Aggregates that someone wants from a relation. Queries with the same relation and groups share one scan. */
export interface AggregateQuery extends Rows {
  source: Source;
  groups: Sql[];
  aggregates: Named;
  /** The most groups that may come back. */
  mostGroups?: number;
}

export type Values = Record<string, string | null>;

export interface Measured {
  labels: Row;
  values: Values;
}

export const MOST_GROUPS = 1000;

export const tooManyGroups = (): UserError =>
  new UserError(`There are more than ${grouped(MOST_GROUPS)} groups, which is the limit. Group by something coarser.`);

const scanKey = ({ from, joins = [], where = ALWAYS, groups }: AggregateQuery): string =>
  JSON.stringify([from, joins, where, groups]);

/** The queries that can share a statement. */
export function planScans(queries: AggregateQuery[]): AggregateQuery[][] {
  return [...groupBy(queries, ({ source }) => source).values()]
    .flatMap((ofSource) => [...groupBy(ofSource, scanKey).values()])
    .flatMap(withinColumnLimit);
}

// PostgreSQL takes 1,664 expressions in a select list.
const MOST_AGGREGATES = 1000;

function withinColumnLimit(scan: AggregateQuery[]): AggregateQuery[][] {
  if (scan.length === 1 || aggregatesOf(scan).length <= MOST_AGGREGATES) return [scan];
  return halves(scan).flatMap(withinColumnLimit);
}

const halves = (scan: AggregateQuery[]): AggregateQuery[][] => [
  scan.slice(0, scan.length >> 1),
  scan.slice(scan.length >> 1),
];
const aggregatesOf = (scan: AggregateQuery[]): Sql[] =>
  distinct(scan.flatMap(({ aggregates }) => Object.values(aggregates)));

export function scanSql(scan: AggregateQuery[]): Statement {
  const { source, from, joins, where, groups, mostGroups = MOST_GROUPS } = scan[0] as AggregateQuery;
  const columns = numbered('m', [...groups, ...aggregatesOf(scan)]);
  const limit = groups.length ? mostGroups + 1 : undefined;
  return source.dialect.select({ columns, from, joins, where, groupBy: groups, limit });
}

/** Measures every query. One that cannot be measured gets its own error and spoils no other. */
export async function measure(queries: readonly AggregateQuery[]): Promise<(Measured[] | Error)[]> {
  const outcomes = new Map<AggregateQuery, Measured[] | Error>();

  async function run(scan: AggregateQuery[]): Promise<void> {
    try {
      const { source, groups, mostGroups = MOST_GROUPS } = scan[0] as AggregateQuery;
      const rows = await collect(source.query(scanSql(scan)));
      const positions = new Map(aggregatesOf(scan).map((sql, index) => [sql, groups.length + index]));
      for (const query of scan) {
        const valuesOf = (row: Row): Values =>
          Object.fromEntries(
            Object.entries(query.aggregates).map(([name, sql]) => [name, row[positions.get(sql) ?? -1] ?? null]),
          );
        outcomes.set(
          query,
          rows.length > mostGroups
            ? tooManyGroups()
            : rows.map((row) => ({ labels: row.slice(0, groups.length), values: valuesOf(row) })),
        );
      }
    } catch (error) {
      const isFaultOfOne = error instanceof UserError && !(error instanceof NoAnswer);
      if (isFaultOfOne && scan.length > 1) for (const half of halves(scan)) await run(half);
      else for (const query of scan) outcomes.set(query, error as Error);
    }
  }

  await Promise.all(planScans([...queries]).map(run));
  return queries.map((query) => outcomes.get(query) ?? []);
}

export async function measureOne(query: AggregateQuery): Promise<Measured[]> {
  const [outcome = []] = await measure([query]);
  if (outcome instanceof Error) throw outcome;
  return outcome;
}
