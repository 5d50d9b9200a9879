import type { Column } from '../sql/column.js';
import { withinPatternLimit } from '../sql/pattern-limit.js';
import { ALWAYS, NEVER } from '../sql/predicate.js';
import { numbered, type Named, type Rows } from '../sql/select.js';
import type { Sql, Statement } from '../sql/sql.js';
import { collect, distinct, groupBy } from '../support/collections.js';
import { attempt, unwrap, UserError, type Attempt } from '../support/errors.js';
import { grouped } from '../support/wording.js';
import { isFaultOfStatement } from './faults.js';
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

/** Queries that share one statement. */
type Scan = [AggregateQuery, ...AggregateQuery[]];

const scanKey = ({ from, joins = [], where = ALWAYS, groups }: AggregateQuery): string =>
  JSON.stringify([from, joins, where, groups]);

export function planScans(queries: readonly AggregateQuery[]): Scan[] {
  return [...groupBy(queries, ({ source }) => source).values()]
    .flatMap((ofSource) => [...groupBy(ofSource, scanKey).values()])
    .flatMap((scan) => withinPatternLimit(scan[0].source.dialect, scan, sqlOfQuery))
    .flatMap(withinColumnLimit);
}

const sqlOfQuery = ({ where = ALWAYS, groups, aggregates }: AggregateQuery): Sql[] => [
  where,
  ...groups,
  ...Object.values(aggregates),
];

// PostgreSQL takes 1,664 expressions in a select list.
const MOST_AGGREGATES = 1000;

function withinColumnLimit(scan: Scan): Scan[] {
  if (scan.length === 1 || aggregatesOf(scan).length <= MOST_AGGREGATES) return [scan];
  return halves(scan).flatMap(withinColumnLimit);
}

const halves = (scan: Scan): Scan[] => [scan.slice(0, scan.length >> 1), scan.slice(scan.length >> 1)] as Scan[];
const aggregatesOf = (scan: Scan): Sql[] => distinct(scan.flatMap(({ aggregates }) => Object.values(aggregates)));

function scanSql(scan: Scan): Statement {
  const { source, from, joins, where, groups, mostGroups = MOST_GROUPS } = scan[0];
  const columns = numbered('m', [...groups, ...aggregatesOf(scan)]);
  const limit = groups.length ? mostGroups + 1 : undefined;
  return source.dialect.select({ columns, from, joins, where, groupBy: groups, limit });
}

/** Has the source read the statement, without running it. */
export const describeScan = (scan: Scan): Promise<Column[]> => scan[0].source.columns(scanSql(scan));

/** Gets all the rows of a statement. */
export type Read = (source: Source, select: Statement) => Promise<Row[]>;

const readAll: Read = async (source, select) => collect(source.query(select));

type Answered = { scan: Scan; answer: Attempt<Row[]> };

/** Gives a way to get the answer to each query. It throws for one that could not be measured, which spoils no other. */
export async function measure(
  queries: readonly AggregateQuery[],
  read = readAll,
): Promise<(query: AggregateQuery) => Measured[]> {
  const answers = new Map<AggregateQuery, Answered>();
  async function run(scan: Scan): Promise<void> {
    const answer = await attempt(async () => read(scan[0].source, scanSql(scan)));
    if (!answer.ok && isFaultOfStatement(answer.error) && scan.length > 1)
      for (const half of halves(scan)) await run(half);
    else for (const query of scan) answers.set(query, { scan, answer });
  }
  await Promise.all(planScans(queries).map(run));
  return (query) => shareOf(query, answers.get(query) as Answered);
}

/** One query's part of the answer to a scan. */
function shareOf(query: AggregateQuery, { scan, answer }: Answered): Measured[] {
  const rows = unwrap(answer);
  const all = aggregatesOf(scan);
  const { groups, aggregates, mostGroups = MOST_GROUPS } = query;
  if (rows.length > mostGroups) throw tooManyGroups();
  const places = Object.entries(aggregates).map(([name, value]) => [name, all.indexOf(value)] as const);
  return rows.map((row) => ({
    labels: row.slice(0, groups.length),
    values: Object.fromEntries(places.map(([name, position]) => [name, row[groups.length + position] ?? null])),
  }));
}

export const measureOne = async (query: AggregateQuery): Promise<Measured[]> => (await measure([query]))(query);

/** The one answer to a query without groups. */
export const valuesOf = ([only]: Measured[]): Values => only?.values ?? {};

/** What the aggregates come to in a window or group that a grouped scan finds nothing in. */
export const measureNoRows = (query: AggregateQuery): Promise<Measured[]> =>
  measureOne({ ...query, groups: [], where: NEVER });

export function shownSql(scan: Scan): string {
  const select = scanSql(scan);
  return scan[0].source.shown?.(select) ?? select;
}
