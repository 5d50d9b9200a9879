import { comparable, isNumeric, type FieldSql } from '../../fields/field-sql.js';
import { ownQuery, readFrom, rowsIn, type RowSet } from '../../metrics/row-set.js';
import { measure, valuesOf, type Values } from '../../sources/scan.js';
import type { Row } from '../../sources/source.js';
import { and, NEVER, not, or, when } from '../../sql/predicate.js';
import { ROW_COUNT, sql, type Sql } from '../../sql/sql.js';
import { cached, chunks, collect } from '../../support/collections.js';

/** Up to this many different values, the source counts each of them. */
const MOST_VALUES = 20_000;
export const LISTED = 10;
/** Columns are counted in one statement while the sample has no more combinations of their values than this. */
const MOST_COMBINATIONS = 1000;
/** Each takes a key in a GROUP BY, or a table of its own in memory. */
const COLUMNS_PER_SCAN = 8;

/** A column as it stands, and as the type that it looks like. */
export interface Subject {
  own: FieldSql;
  typed: FieldSql;
  nativeType: string;
}

export interface Sampled extends Subject {
  measured: Values;
  /** Its own and its typed value in some rows. */
  sample: Row[];
}

interface ValueCount {
  value: string;
  converted: string | null;
  count: number;
}

/** Every value, of which one may be listed in several parts, or else how many there are and the commonest. */
export type ValueCounts = { all?: ValueCount[]; distinct?: number; top?: ValueCount[] };

/** Counts the values of all columns in few scans. Only one with many values, some of them repeated, takes its own. */
export async function countValues(
  rows: RowSet,
  columns: Sampled[],
  { isBrief, onProgress }: { isBrief?: boolean; onProgress?(step: string): void },
): Promise<Map<Sampled, ValueCounts>> {
  const counts = new Map<Sampled, ValueCounts>();
  for (const pack of packsOf(columns)) {
    onProgress?.(pack.map(({ own }) => own.name).join(', '));
    const found = await combinations(rows, pack, MOST_VALUES + 1);
    if (found.count <= MOST_VALUES) for (const column of pack) counts.set(column, { all: found.of(column) });
  }
  const others = columns.filter((column) => !counts.has(column));
  if (isBrief) return new Map([...others.map((column) => [column, {}] as const), ...counts]);
  for (const some of chunks(others, COLUMNS_PER_SCAN)) {
    const queries = some.map(({ own }) =>
      ownQuery(rows, rowsIn(rows), { n: sql`count(distinct ${keyOf(rows, own)})` }),
    );
    const answerTo = await measure(queries);
    const distincts = queries.map((query) => Number(valuesOf(answerTo(query)).n));
    for (const [index, column] of some.entries()) {
      onProgress?.(column.own.name);
      counts.set(column, await countedAlone(rows, column, distincts[index] as number));
    }
  }
  return counts;
}

/** Groups of columns with few values. Left out are those whose equal values may be printed in different ways. */
function packsOf(columns: Sampled[]): Sampled[][] {
  const packs: { columns: Sampled[]; codes: number[] }[] = [];
  for (const column of columns.filter(({ own }) => !own.identity && !own.ownType)) {
    const last = packs.at(-1);
    const joint = last && last.columns.length < COLUMNS_PER_SCAN ? combined(last.codes, column.sample) : undefined;
    const alone = joint ? undefined : combined([], column.sample);
    if (last && joint) Object.assign(last, { columns: [...last.columns, column], codes: joint });
    if (alone) packs.push({ columns: [column], codes: alone });
  }
  return packs.map((pack) => pack.columns);
}

/** Numbers the combinations of earlier codes with a column's values. Undefined if there are too many. */
function combined(codes: number[], sample: Row[]): number[] | undefined {
  const numbers = new Map<string, number>();
  const joint: number[] = [];
  for (const [row, [value]] of sample.entries()) {
    joint.push(cached(numbers, `${codes[row]} ${value}`, () => numbers.size));
    if (numbers.size > MOST_COMBINATIONS) return undefined;
  }
  return joint;
}

async function countedAlone(rows: RowSet, column: Sampled, distinct: number): Promise<ValueCounts> {
  const isFew = distinct <= MOST_VALUES;
  if (!isFew && distinct === Number(column.measured.rows) - Number(column.measured.missing)) return { distinct };
  const present = { ...rows, filter: and(rows.filter, not(or(column.own.missing, column.own.unfit?.condition))) };
  const found = (await combinations(present, [column], isFew ? MOST_VALUES : LISTED, isFew)).of(column);
  return isFew ? { distinct, all: found } : { distinct, top: found };
}

const presentOf = (own: FieldSql): Sql => when(not(own.missing), own.present);
const keyOf = ({ source }: RowSet, own: FieldSql): Sql => comparable(source.dialect, { ...own, sql: presentOf(own) });

/** The commonest combinations of the columns' values. */
async function combinations(
  rows: RowSet,
  pack: Sampled[],
  limit: number,
  converts = true,
): Promise<{ count: number; of(column: Sampled): ValueCount[] }> {
  const cells = pack.flatMap(({ own, typed }) => [
    presentOf(own) === keyOf(rows, own) ? presentOf(own) : sql`min(${presentOf(own)})`,
    converts && isNumeric(typed.type) ? sql`min(${typed.sql})` : when(NEVER, 1),
  ]);
  const groupBy = pack.map(({ own }) => keyOf(rows, own));
  const select = { columns: [...cells, ROW_COUNT], groupBy, orderBy: [sql`count(*) desc`], limit };
  const found = await collect(readFrom(rows, select));
  return {
    count: found.length,
    of(column) {
      const position = 2 * pack.indexOf(column);
      return found.flatMap((row) => {
        const [value = null, converted = null] = row.slice(position, position + 2);
        return value === null ? [] : { value, converted, count: Number(row.at(-1)) };
      });
    },
  };
}
