import type { RecordColumn } from '../../actions/records.js';
import { canonical } from '../../fields/field-sql.js';
import { isOfType } from '../../rules/plain-values.js';
import type { Scratch } from '../../sources/duckdb/scratch.js';
import type { Row } from '../../sources/source.js';
import type { MergeSql } from '../../sql/changes.js';
import type { FieldType } from '../../sql/column.js';
import { and, isNotNull } from '../../sql/predicate.js';
import { joined, predicate, relation, sql, type Sql } from '../../sql/sql.js';
import type { Merged } from '../best-records.js';

export interface KeyedRecords {
  columns: RecordColumn[];
  /** The places of the key's columns. */
  key: number[];
  batches: AsyncIterable<Merged[]>;
}

/** All the records, read to their end before anything is written. */
export interface HeldRecords {
  count: number;
  /** For each column: the types that can take all its values. */
  types: Set<FieldType>[];
  /** Those that have a whole key, which no other has. */
  rows(): AsyncIterable<Row[]>;
  /** The keys of records that have gone into one of those. */
  absorbed(): AsyncIterable<Row[]>;
}

const LARGEST_INTEGER = 2n ** 63n - 1n;

function fits(value: string, type: FieldType, keepsNumber: MergeSql['keepsNumber']): boolean {
  if (type === 'number' && keepsNumber?.(value) === false) return false;
  if (type !== 'integer' || !/^[-+]?\d{19,}$/.test(value)) return isOfType(value, type);
  return BigInt(value.replace(/^[-+]/, '')) <= LARGEST_INTEGER;
}

/** `limits` has, for each column that is still to be made, the test of a number for it. */
export async function held(
  { columns, key, batches }: KeyedRecords,
  scratch: Scratch,
  wanted: FieldType[],
  limits: MergeSql['keepsNumber'][],
): Promise<HeldRecords> {
  const types = wanted.map(
    (type) => new Set<FieldType>([type, 'text', ...(type === 'integer' ? (['number'] as const) : [])]),
  );
  const { timezone } = scratch.settings;
  const keyOf = (row: Row): Row => key.map((place) => canonical(row[place] ?? null, wanted[place] ?? 'text', timezone));
  let count = 0;
  async function* lines(): AsyncGenerator<Row[]> {
    for await (const batch of batches)
      yield batch.flatMap(({ row, from }) => {
        count++;
        row.forEach((value, place) => {
          for (const type of value === null ? [] : (types[place] ?? []))
            if (!fits(value as string, type, limits[place])) types[place]?.delete(type);
        });
        // In place of its cells, an absorbed record has the key of the one that it has gone into.
        const others = from.length > 1 ? from.map((record) => [null, ...keyOf(record), ...keyOf(row)]) : [];
        return [['1', ...keyOf(row), ...row], ...others];
      });
  }
  const from = await scratch.load(1 + key.length + columns.length, lines());
  const keyCells = key.map((_, index) => sql`c${1 + index}`);
  const cells = columns.map((_, index) => sql`c${1 + key.length + index}`);
  const { select } = scratch.dialect;
  const tallies = select({
    columns: { ...Object.fromEntries(keyCells.map((cell) => [cell, cell])), records: sql`count(c0)` },
    from,
    where: and(...keyCells.map(isNotNull)),
    groupBy: keyCells,
  });
  const isHeir = and(...keyCells.map((cell, index) => predicate`_h.${cell} = _r.${cells[index] as Sql}`));
  return {
    count,
    types,
    rows: () =>
      scratch.query(
        select({
          columns: cells,
          from,
          joins: [sql`join (${tallies}) _k using (${joined(keyCells)})`],
          where: predicate`c0 is not null and records = 1`,
        }),
      ),
    absorbed: () =>
      scratch.query(
        select({
          columns: keyCells.map((cell) => sql`_r.${cell}`),
          isDistinct: true,
          from: relation`${from} _r`,
          joins: [sql`join (${tallies}) _k using (${joined(keyCells)})`, sql`join (${tallies}) _h on ${isHeir}`],
          where: predicate`_k.records = 0 and _h.records = 1`,
        }),
      ),
  };
}
