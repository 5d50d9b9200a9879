import type { FieldPacket } from 'mysql2';
import type { Column } from '../../sql/column.js';
import { predicate, type Predicate, type Sql } from '../../sql/sql.js';

type Traits = Omit<Column, 'name'>;

const BINARY_CHARSET = 63;
/** In bytes, of which a character takes four. Longer text is much quicker to look up by its hash. */
const LONGEST_KEY = 4 * 64;
const FLAGS = { notNull: 1, unsigned: 32, enum: 256, set: 2048 };
// 2027-05-00 can be stored, but is in no calendar. 0000-00-00 is what the server stores for no date at all.
const DATES = {
  isOrdinary: (value: Sql): Predicate => predicate`dayofyear(${value}) is not null`,
  isStandIn: (value: Sql): Predicate => predicate`${value} + 0 = 0`,
};

/** By the protocol's type number. */
const TYPES: Record<number, Traits> = {
  1: { type: 'integer', nativeType: 'tinyint' },
  2: { type: 'integer', nativeType: 'smallint' },
  3: { type: 'integer', nativeType: 'int' },
  4: { type: 'number', nativeType: 'float', float: 'single' },
  5: { type: 'number', nativeType: 'double', float: 'double' },
  7: { type: 'timestamp', nativeType: 'timestamp', ...DATES },
  8: { type: 'integer', nativeType: 'bigint' },
  9: { type: 'integer', nativeType: 'mediumint' },
  10: { type: 'date', nativeType: 'date', ...DATES },
  11: { type: 'text', nativeType: 'time', ownType: 'time', hasEquality: true },
  12: { type: 'timestamp', nativeType: 'datetime', ...DATES },
  13: { type: 'integer', nativeType: 'year' },
  16: { type: 'integer', nativeType: 'bit' },
  245: { type: 'text', nativeType: 'json', ownType: 'json' },
  246: { type: 'number', nativeType: 'decimal' },
};

export function columnOf(field: FieldPacket): Column {
  const traits = TYPES[field.columnType ?? 0] ?? textTraits(field);
  const isShort = traits.nativeType === 'varchar' && Number(field.columnLength) <= LONGEST_KEY;
  return { name: field.name, ...traits, fullType: fullTypeOf(field, traits), notNull: has(field, 'notNull'), isShort };
}

const has = ({ flags }: FieldPacket, flag: keyof typeof FLAGS): boolean => !!(Number(flags) & FLAGS[flag]);

/** Types that all travel as strings. MariaDB says which of its own it is. */
function textTraits(field: FieldPacket): Traits {
  const { columnType = 0, characterSet, extendedTypeName = '', extendedFormat } = field;
  if (characterSet === BINARY_CHARSET && columnType > 246)
    return { type: 'text', nativeType: 'binary', ownType: 'binary' };
  const text = { type: 'text', nativeType: columnType >= 253 ? 'varchar' : 'text' } as const;
  if (extendedTypeName === 'uuid') return { ...text, ownType: 'uuid', hasEquality: true };
  if (extendedTypeName.startsWith('inet')) return { ...text, ownType: 'ip', hasEquality: true };
  if (extendedFormat === 'json') return { ...text, ownType: 'json' };
  return has(field, 'enum') || has(field, 'set') ? { ...text, ownType: 'other' } : text;
}

/** The declaration, worked back from the width that the server reports. Text comes in four bytes to a character. */
function fullTypeOf(field: FieldPacket, { type, nativeType }: Traits): string {
  const { columnType, columnLength: width = 0, decimals, extendedTypeName, extendedFormat } = field;
  const named = extendedTypeName || extendedFormat || (['enum', 'set'] as const).find((flag) => has(field, flag));
  if (named) return named;
  const isBinary = nativeType === 'binary';
  const length = isBinary ? width : Math.floor(width / 4);
  const sign = has(field, 'unsigned') ? ' unsigned' : '';
  if (nativeType === 'decimal') return `decimal(${width - Number(decimals > 0) - Number(!sign)},${decimals})${sign}`;
  if (nativeType === 'bit') return `bit(${width})`;
  if (nativeType.includes('time')) return `${nativeType}(${decimals})`;
  if (type !== 'text') return nativeType === 'year' ? nativeType : nativeType + sign;
  if (columnType === 253 || columnType === 254)
    return `${columnType === 253 ? 'var' : ''}${isBinary ? 'binary' : 'char'}(${length})`;
  if (columnType !== 252) return nativeType;
  const size = length < 2 ** 8 ? 'tiny' : length < 2 ** 16 ? '' : length < 2 ** 24 ? 'medium' : 'long';
  return size + (isBinary ? 'blob' : 'text');
}
