import { insertRows } from '../../actions/table/writer.js';
import { canonical, TRUE_WORDS } from '../../fields/field-sql.js';
import { isOfType } from '../../rules/plain-values.js';
import type { Row, Writer } from '../../sources/source.js';
import { BEGIN, COMMIT, insertFrom } from '../../sql/changes.js';
import type { Column, FieldType } from '../../sql/column.js';
import { and, isNull, or } from '../../sql/predicate.js';
import type { Rows } from '../../sql/select.js';
import { joined, predicate, relation, ROW_COUNT, sql, type Predicate, type Relation, type Sql } from '../../sql/sql.js';
import type { HeldRecords } from './records.js';

export interface MergeTally {
  added: number;
  changed: number;
  same: number;
  absorbed: number;
  leftOut: number;
}

function spelled(value: string | null, type: FieldType, zone: string): string | null {
  if (value === null || type === 'number') return value;
  if (type !== 'integer') return canonical(type === 'boolean' ? value.toLowerCase() : value, type, zone);
  return /\d/.test(value) ? value : String(Number(TRUE_WORDS.includes(value.toLowerCase())));
}

/** Adds the records whose key is new, updates those that differ and removes the absorbed, in one transaction. */
export async function upsert(
  writer: Writer,
  table: Relation,
  columns: Column[],
  places: number[],
  records: HeldRecords,
  zone: string,
): Promise<MergeTally> {
  const { dialect, merging } = writer;
  const key = places.map((place) => columns[place] as Column);
  const others = columns.filter((column) => !key.includes(column));
  const nameOf = ({ name }: Column): Sql => dialect.name(name);
  const sides = (column: Column): [Sql, Sql] => [sql`_t.${nameOf(column)}`, sql`_s.${nameOf(column)}`];
  const texts = (column: Column): Sql[] => sides(column).map((side) => dialect.asText(side, column));
  const equal = (pair: Sql[]): Predicate => predicate`${joined(pair, sql` = `)}`;
  // The table's collation may take two keys for one.
  const isSameKey = and(
    ...key.flatMap((column) => [equal(sides(column)), column.type === 'text' ? equal(texts(column)) : undefined]),
  );
  const differs = or(
    ...others.map((column) => predicate`not coalesce(${equal(texts(column))}, ${and(...sides(column).map(isNull))})`),
  );

  /** In the table's own types, so that what it would round is rounded before it is compared. */
  async function staged(name: Relation, some: Column[], batches: AsyncIterable<Row[]>): Promise<number> {
    const shape = Object.fromEntries(some.map((column) => [nameOf(column), nameOf(column)]));
    await writer.execute(merging.temporary(name, dialect.select({ columns: shape, from: table, limit: 0 })));
    let count = 0;
    for await (const batch of batches) {
      await insertRows(
        writer,
        name,
        some,
        batch.map((row) => some.map(({ type }, index) => spelled(row[index] ?? null, type, zone))),
      );
      count += batch.length;
    }
    if (merging.analyze) await writer.execute(merging.analyze(name));
    return count;
  }
  const joining = (rows: Relation, kind: Sql, where?: Predicate): Rows => ({
    from: relation`${rows} _s`,
    joins: [sql`${kind} ${table} _t on ${isSameKey}`],
    where,
  });
  const countOf = async (rows: Rows): Promise<number> =>
    Number((await writer.execute(dialect.select({ ...rows, columns: [ROW_COUNT] })))[0]?.[0]);

  const [fresh, gone] = [relation`assay_best_records`, relation`assay_absorbed_keys`];
  for (const opening of [BEGIN, ...merging.lock(table)]) await writer.execute(opening);
  const count = await staged(fresh, columns, records.rows());
  await staged(gone, key, ofTypes(records.absorbed(), key));
  const unknown = joining(fresh, sql`left join`, isNull(sides(key[0] as Column)[0]));
  const added = await countOf(unknown);
  const changed = await countOf(joining(fresh, sql`join`, differs));
  const absorbed = await countOf(joining(gone, sql`join`));
  if (absorbed) await writer.execute(merging.deleteUsing(table, gone, isSameKey));
  if (changed) await writer.execute(merging.updateFrom(table, fresh, others.map(nameOf), and(isSameKey, differs)));
  if (added)
    await writer.execute(
      insertFrom(
        table,
        columns.map(nameOf),
        dialect.select({ ...unknown, columns: columns.map((column) => sides(column)[1]) }),
      ),
    );
  await writer.execute(COMMIT);
  return { added, changed, same: Math.max(0, count - added - changed), absorbed, leftOut: records.count - count };
}

/** A key that its columns cannot take is not in the table. */
async function* ofTypes(batches: AsyncIterable<Row[]>, key: Column[]): AsyncGenerator<Row[]> {
  for await (const batch of batches)
    yield batch.filter((row) => key.every(({ type }, index) => isOfType(row[index] ?? '', type)));
}
