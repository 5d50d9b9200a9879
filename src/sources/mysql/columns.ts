import type { FieldPacket } from 'mysql2';
import type { Column } from '../source.js';

type Traits = Omit<Column, 'name'>;

const BINARY_CHARSET = 63;
// Dates such as 0000-00-00 and 2027-05-00 can be stored, but are in no calendar.
const isInCalendar = (sql: string): string => `dayofyear(${sql}) is not null`;

/** By the protocol's type number. */
const TYPES: Record<number, Traits> = {
  1: { type: 'integer', nativeType: 'tinyint' },
  2: { type: 'integer', nativeType: 'smallint' },
  3: { type: 'integer', nativeType: 'int' },
  4: { type: 'number', nativeType: 'float', float: 'single' },
  5: { type: 'number', nativeType: 'double', float: 'double' },
  7: { type: 'timestamp', nativeType: 'timestamp', isOrdinary: isInCalendar },
  8: { type: 'integer', nativeType: 'bigint' },
  9: { type: 'integer', nativeType: 'mediumint' },
  10: { type: 'date', nativeType: 'date', isOrdinary: isInCalendar },
  11: { type: 'text', nativeType: 'time' },
  12: { type: 'timestamp', nativeType: 'datetime', isOrdinary: isInCalendar },
  13: { type: 'integer', nativeType: 'year' },
  16: { type: 'integer', nativeType: 'bit' },
  245: { type: 'text', nativeType: 'json' },
  246: { type: 'number', nativeType: 'decimal' },
};

export function columnOf({ name, columnType = 0, characterSet }: FieldPacket): Column {
  const nativeType =
    characterSet === BINARY_CHARSET && columnType > 246 ? 'binary' : columnType >= 253 ? 'varchar' : 'text';
  return { name, ...(TYPES[columnType] ?? { type: 'text', nativeType }) };
}
