import { failsInScan } from '../../engine/evidence/failing-rows.js';
import { ROW } from '../../fields/bound-table.js';
import { areOnOneTable, expressionsOf, readFrom, type RowSet, type TableRowSet } from '../../metrics/row-set.js';
import type { Scratch } from '../../sources/duckdb/scratch.js';
import type { Row } from '../../sources/source.js';
import type { Column } from '../../sql/column.js';
import type { Dialect } from '../../sql/dialect.js';
import { and, bracketed, isNotNull, NEVER, or, when } from '../../sql/predicate.js';
import { subquery, type Select } from '../../sql/select.js';
import { predicate, relation, ROW_COUNT, sql, type Predicate, type Relation, type Sql } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import type { Mender } from './menders.js';

/** The alias of the copy. */
const COPY = sql`_c`;

/** What the rules need of the table, as text in the scratch database. Its parts are SQL on `from`. */
export interface SourceCopy {
  from: Relation;
  /** For a file, the row's place in it, from 1. */
  number: Sql;
  /** Where an expression on the source has gone. */
  here(value: Sql): Sql;
  holds(condition: Predicate): Predicate;
  cell(column: Column, value?: Sql): Sql;
  isAccepted(mender: Mender): Predicate;
  /** Whether the row's key does not tell it from all others. */
  isAmbiguous: Predicate;
}

/** The ledger's keys of accepted rows, and the way from a row's key to one of those. */
export interface Acceptances {
  keys: Map<Mender, Set<string>>;
  keyOf(cells: Row): string | null;
}

/** Text of any collation, and binary fractions, are only sure to equal themselves as text. */
export const goesByText = ({ type, float }: Column): boolean => type === 'text' || !!float;

const exactly = (dialect: Dialect, column: Column, value: Sql): Sql =>
  goesByText(column) ? dialect.asText(value, column) : value;

/** The rows that the rule judges. */
export const isJudged = ({ rows }: Mender): Predicate => bracketed(and(rows.where, rows.filter));

/** The number of the window, if there are several. */
export const windowGroupsOf = ({ rows }: Mender): RowSet['groups'] =>
  rows.groups.slice(0, rows.groups.length - rows.groupFields.length);

/** Rules that judge each row by itself never change one that passes them all, so only failing rows need be copied. */
function rowsWanted(whole: RowSet, menders: Mender[], scratch: Scratch): Pick<Select, 'joins' | 'where'> {
  const isPlain = ({ check, failing }: Mender): boolean =>
    !check.kind.comparesRows && areOnOneTable(failing.rows, whole);
  // A file is at hand anyway, and there a plan that is only looked at may join tables that have not been filled.
  if (whole.source === scratch || !menders.every(isPlain)) return { where: or(...menders.map(isJudged)) };
  return {
    joins: distinct(menders.flatMap(({ failing }) => failing.joins)),
    where: or(...menders.map(({ rows, failing }) => bracketed(and(rows.where, failsInScan(failing))))),
  };
}

/** `key` is absent for a file, whose rows go by their place. */
export async function copyOfSource(
  whole: TableRowSet,
  menders: Mender[],
  key: Column[] | undefined,
  accepted: Acceptances,
  scratch: Scratch,
): Promise<SourceCopy> {
  const { table, source } = whole;
  const { dialect } = source;
  const textOf = (column: Column, value = table.columnSql(column)): Sql => exactly(dialect, column, value);
  const flag = (condition: Predicate): Sql => when(condition, 1);
  const place = sql`${ROW}.assay_place`;
  const layout = distinct([
    ...(key ? key.map((column) => textOf(column)) : [place]),
    ...expressionsOf(whole.key),
    ...menders.flatMap((mender) => [
      flag(isJudged(mender)),
      ...expressionsOf(windowGroupsOf(mender)),
      ...mender.grounds.map((column) => textOf(column)),
      ...mender.fields.flatMap(({ column, raw, missing, unread }) => [
        textOf(column, raw),
        flag(missing),
        flag(unread),
      ]),
    ]),
  ]);
  const numbered = (): Relation =>
    subquery(
      dialect.select({ allOf: ROW, columns: { assay_place: sql`row_number() over ()` }, from: whole.from }),
      ROW,
    );
  const rows = key ? whole : { ...whole, from: numbered() };
  const keyPlaces = whole.key.map((part) => layout.indexOf(part.sql));
  const hasAccepted = [...accepted.keys.values()].some(({ size }) => size);

  async function* batches(): AsyncGenerator<Row[]> {
    let count = 0;
    for await (const batch of readFrom(rows, { columns: layout, ...rowsWanted(whole, menders, scratch) }))
      yield batch.map((row) => {
        const cells = keyPlaces.map((index) => row[index] ?? null);
        const known = hasAccepted ? accepted.keyOf(cells) : null;
        const acceptances = menders.map((mender) => (known && accepted.keys.get(mender)?.has(known) ? '1' : null));
        const isKeyless = cells.every((cell) => !cell?.trim());
        return [...row, key ? String(++count) : (row[0] ?? null), isKeyless ? '1' : null, ...acceptances];
      });
  }
  const loaded = await scratch.load(layout.length + 2 + menders.length, batches());
  const at = (index: number): Sql => sql`${COPY}.c${index}`;
  const here = (value: Sql): Sql => at(layout.indexOf(value));
  const cell = (column: Column, value?: Sql): Sql => here(textOf(column, value));

  const repeats = key && (await repeatedKeys(whole, key, scratch));
  const keyCells = key?.map((column) => cell(column)) ?? [];
  const isSame = and(...keyCells.map((part, index) => predicate`_r.c${index} is not distinct from ${part}`));
  const joins = repeats ? [sql`left join ${repeats} _r on ${isSame}`] : [];
  const isRepeated = repeats ? isNotNull(sql`_r.c${keyCells.length}`) : NEVER;
  const isAmbiguous = key ? or(isNotNull(at(layout.length + 1)), isRepeated) : NEVER;
  const columns = { n: sql`cast(${at(layout.length)} as bigint)`, ambiguous: flag(isAmbiguous) };
  return {
    from: subquery(scratch.dialect.select({ allOf: COPY, columns, from: relation`${loaded} ${COPY}`, joins }), COPY),
    number: sql`${COPY}.n`,
    here,
    cell,
    holds: (condition) => isNotNull(here(flag(condition))),
    isAccepted: (mender) => isNotNull(at(layout.length + 2 + menders.indexOf(mender))),
    isAmbiguous: isNotNull(sql`${COPY}.ambiguous`),
  };
}

/** Those of the whole table, since an update knows no filter. Undefined if the database allows none. */
async function repeatedKeys(
  { table, source }: TableRowSet,
  key: Column[],
  scratch: Scratch,
): Promise<Relation | undefined> {
  const isFilled = (name: string): boolean => key.some((column) => column.name === name && column.notNull);
  if (table.table.stored?.keys?.some((unique) => unique.every(isFilled))) return undefined;
  const parts = key.map((column) => exactly(source.dialect, column, table.columnSql(column)));
  const select = { columns: [...parts, ROW_COUNT], from: table.from, groupBy: parts, having: predicate`count(*) > 1` };
  return scratch.load(parts.length + 1, source.query(source.dialect.select(select)));
}
