import type { FieldDef } from 'pg';
import type { Column } from '../source.js';

type Traits = Omit<Column, 'name'>;

// NaN and the infinities give NaN when taken from themselves.
const isFiniteNumber = (sql: string): string => `${sql} - ${sql} = 0`;
const isFiniteTime = (sql: string): string => `isfinite(${sql})`;

const TYPES: Record<number, Traits> = {
  16: { type: 'boolean', nativeType: 'boolean' },
  20: { type: 'integer', nativeType: 'bigint' },
  21: { type: 'integer', nativeType: 'smallint' },
  23: { type: 'integer', nativeType: 'integer' },
  25: { type: 'text', nativeType: 'text' },
  114: { type: 'text', nativeType: 'json' },
  700: { type: 'number', nativeType: 'real', float: 'single' },
  701: { type: 'number', nativeType: 'double precision', float: 'double', isOrdinary: isFiniteNumber },
  790: { type: 'text', nativeType: 'money' },
  1042: { type: 'text', nativeType: 'char' },
  1043: { type: 'text', nativeType: 'varchar' },
  1082: { type: 'date', nativeType: 'date', isOrdinary: isFiniteTime },
  1083: { type: 'text', nativeType: 'time' },
  1114: { type: 'timestamp', nativeType: 'timestamp', isOrdinary: isFiniteTime },
  1184: { type: 'timestamp', nativeType: 'timestamptz', isOrdinary: isFiniteTime },
  1700: { type: 'number', nativeType: 'numeric', isOrdinary: isFiniteNumber },
  2950: { type: 'text', nativeType: 'uuid' },
  3802: { type: 'text', nativeType: 'jsonb' },
};

export function columnOf({ name, dataTypeID, dataTypeModifier }: FieldDef): Column {
  const column: Column = { name, ...(TYPES[dataTypeID] ?? { type: 'text', nativeType: 'other' }) };
  // A numeric with a stated precision cannot be infinite, which makes the test cheaper.
  const isBounded = column.nativeType === 'numeric' && dataTypeModifier >= 0;
  return isBounded ? { ...column, isOrdinary: (sql) => `${sql} <> 'NaN'` } : column;
}
