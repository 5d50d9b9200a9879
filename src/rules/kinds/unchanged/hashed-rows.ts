import { setImmediate } from 'node:timers/promises';
import { hasHiddenName, looseName, shownName } from '../../../fields/columns.js';
import { expressionsOf, readFrom, type RowSet, type TableRowSet } from '../../../metrics/row-set.js';
import type { Row } from '../../../sources/source.js';
import type { FieldType } from '../../../sql/column.js';
import { isNull, when } from '../../../sql/predicate.js';
import type { Sql } from '../../../sql/sql.js';
import { distinct } from '../../../support/collections.js';
import { MASK_MARK, type Mask } from '../../../support/mask.js';
import { BUCKETS, type Buckets } from './buckets.js';
import { keyedHash } from './cell-hash.js';
import { keyText, type HashedRow } from './chunk.js';
import { cellSpellerOf, spellerOf } from './spelling.js';

/** A field that is compared. */
export interface Watched {
  /** What snapshots know it by. */
  id: string;
  shown: string;
  columns: string[];
  type: FieldType;
  sql: Sql;
  /** For a field that is converted: the value as it is written, where that gives none. */
  otherwise?: Sql;
}

/** A field that is given a type hashes anew, so its id has that too. This is the id without. */
export const untypedId = (id: string): string => id.replace(/\t\w+$/, '');

/** The named fields, or else every column beside the key. They are sorted, so that the table's order does not count. */
export async function watchedFields({ table, key }: TableRowSet, names?: string[], mask?: Mask): Promise<Watched[]> {
  async function read(from: typeof table, name: string): Promise<Omit<Watched, 'id' | 'shown'>> {
    const [declared, own] = [from.declaredType(name), await from.unconverted(name, true)];
    // As it is held, so that NULL, empty text and each spelling of "missing" stay apart. MariaDB prints only six
    // digits of a single float.
    if (!declared || declared === 'text' || declared === own.type)
      return {
        columns: own.columns,
        type: own.type,
        sql: (await from.columnOf(name)).float === 'single' ? from.source.dialect.toDouble(own.raw) : own.raw,
      };
    const { columns, type, sql, raw } = await from.value(name, declared, true);
    return { columns, type, sql, otherwise: when(isNull(sql), raw) };
  }
  const columns = table.table.columns.filter((column) => !expressionsOf(key).includes(table.columnSql(column)));
  const wanted = names
    ? distinct(names).map((name) => ({ name, from: table, shown: name, isHidden: false }))
    : columns.map((one) => ({
        name: one.name,
        from: table.unbound(one.name),
        shown: shownName(one),
        isHidden: hasHiddenName(one),
      }));
  const fields = wanted.map(async ({ name, from, shown, isHidden }) => {
    const hasNamesake = wanted.some((other) => other.name !== name && looseName(other.name) === looseName(name));
    const id = hasNamesake ? name : looseName(name);
    const declared = from.declaredType(name) ?? 'text';
    return {
      ...(await read(from, name)),
      shown,
      id: (isHidden && mask ? mask(id) : id) + (declared === 'text' ? '' : `\t${declared}`),
      ...(isHidden && { columns: [] }),
    };
  });
  return (await Promise.all(fields)).sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Keys that count up stay together by the thousand, so that a day's new rows touch few buckets. */
function neighbourhoodOf(key: string): string {
  const last = key.endsWith('"]') ? key.length - 2 : key.length;
  let end = last;
  while (end > last - 3 && key.charCodeAt(end - 1) >= 48 && key.charCodeAt(end - 1) <= 57) end--;
  return key.slice(0, end);
}

/**
 * Reads every row into its bucket. A cell's hash is salted with the store's secret, its field and its row's key, so
 * equal values do not show as such. The secret never goes to the source.
 */
export async function hashRows(rows: RowSet, fields: Watched[], mask: Mask, into: Buckets): Promise<void> {
  const saltOf = (purpose: string): number =>
    parseInt(mask(`unchanged\0${purpose}`).slice(MASK_MARK.length, MASK_MARK.length + 8), 16) | 0;
  const [k0, k1] = [saltOf('0'), saltOf('1')];
  const columns = distinct([
    ...expressionsOf(rows.key),
    ...fields.flatMap(({ sql, otherwise }) => (otherwise ? [sql, otherwise] : sql)),
  ]);
  const parts = rows.key.map(({ sql, type }) => ({
    place: columns.indexOf(sql),
    spell: spellerOf(type, rows.source.settings.timezone),
  }));
  const cells = fields.map(({ id, type, sql, otherwise }) => ({
    place: columns.indexOf(sql),
    fallback: columns.indexOf(otherwise ?? sql),
    spell: cellSpellerOf(type),
    salt: saltOf(`field ${id}`),
  }));
  const isSensitive = rows.key.some(({ sensitive }) => sensitive);
  const hashed: HashedRow = { key: '', hashes: fields.map(() => 0) };
  let [neighbourhood, bucket] = [undefined as string | undefined, 0];
  function add(row: Row): void {
    const values = parts.map(({ place, spell }) => (row[place] ?? null) && spell(row[place] as string));
    const key = keyText(values);
    const ofRow = k0 ^ keyedHash(key, k0, k1);
    let index = 0;
    for (const { place, fallback, spell, salt } of cells) {
      const text = row[place] ?? null;
      hashed.hashes[index++] = keyedHash(text === null ? (row[fallback] ?? null) : spell(text), ofRow, salt);
    }
    hashed.key = isSensitive
      ? keyText(values.map((value, part) => (value !== null && rows.key[part]?.sensitive ? mask(value) : value)))
      : key;
    const near = neighbourhoodOf(key);
    if (near !== neighbourhood) [neighbourhood, bucket] = [near, (keyedHash(near, k1, k0) >>> 0) % BUCKETS];
    into.add(bucket, hashed);
  }
  for await (const batch of readFrom(rows, { columns })) {
    // Emptied, so that the source's hold on it does not keep its rows from the collector.
    batch.splice(0).forEach(add);
    // A source that always has more to give would keep pages waiting.
    await setImmediate();
  }
}
