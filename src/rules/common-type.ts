import type { FieldSql } from '../fields/field-sql.js';
import { UUID } from '../fields/own-types.js';
import type { TableRowSet } from '../metrics/row-set.js';
import type { Column, FieldType, OwnType } from '../sql/column.js';
import { sql } from '../sql/sql.js';

/** A field of one table. */
export type Place = [TableRowSet, string];

/** Where the tables differ, the first of these that any of them has. */
const PRECEDENCE: OwnType[] = ['uuid', 'ip', 'time', 'list', 'json', 'binary'];

/** The first of the columns' types that is not plain text. */
function commonType(columns: Column[]): FieldType {
  const types = columns.map(({ type, ownType }) => (ownType === 'money' || type === 'integer' ? 'number' : type));
  const widest = (['timestamp', 'boolean'] as const).find((type) => types.includes(type));
  return widest ?? types.find((type) => type !== 'text') ?? 'text';
}

/**
 * The same field of several tables, in forms that are equal just when the values are. The first place's declared type
 * holds for all. Values that come back with an `ownType` must still be staged, which gives them their normal form.
 */
export async function inCommonType(places: Place[], exact = false): Promise<FieldSql[]> {
  const [[{ table: first }, field]] = places as [Place];
  const declared = first.declaredType(field);
  const columns = await Promise.all(places.map(([{ table }, name]) => table.columnOf(name)));
  const type = declared ?? commonType(columns);
  const values = await Promise.all(places.map(([{ table }, name]) => table.value(name, type, exact)));
  const ownType = PRECEDENCE.find((own) => columns.some((column) => column.ownType === own));
  if (!ownType || declared || type !== 'text') return values;
  // Beside plain text, bytes are taken for the text that they spell.
  const inHex = ownType === 'uuid' || columns.every((column) => column.ownType === 'binary');
  return values.map((value, index) => {
    const [{ source }] = places[index] as Place;
    const { dialect } = source;
    const own = columns[index]?.ownType;
    const text = (inHex && own === 'binary' && dialect.asHex?.(value.raw)) || value.sql;
    if (ownType !== 'uuid') return { ...value, sql: text, ownType };
    // In SQL, since these are keys: two large tables of one database must not have to leave it.
    const uuid = own === 'uuid' ? text : dialect.replace(sql`lower(${text})`, UUID, '$1-$2-$3-$4-$5');
    return { ...value, sql: uuid, present: uuid, isShort: false };
  });
}

/** As `inCommonType`, for a join that one source can do by its own equality. */
export async function forJoin(places: Place[]): Promise<FieldSql[]> {
  const columns = await Promise.all(places.map(([{ table }, name]) => table.columnOf(name)));
  const isAlike = ([{ source, table }, name]: Place, index: number): boolean =>
    source === places[0]?.[0].source &&
    !table.declaredType(name) &&
    columns[index]?.ownType === columns[0]?.ownType &&
    columns[index]?.nativeType === columns[0]?.nativeType &&
    columns[index]?.fullType === columns[0]?.fullType;
  if (!places.every(isAlike)) return inCommonType(places);
  const values = await Promise.all(places.map(([{ table }, name]) => table.value(name)));
  return values.map((value) => ({ ...value, ownType: undefined }));
}
