import { DateTime } from 'luxon';
import type { Column } from '../../sql/column.js';
import { predicate, type Predicate, type Sql } from '../../sql/sql.js';
import { membersOf } from '../struct-members.js';

const isFinite = (value: Sql): Predicate => predicate`is_finite(${value})`;

const TYPES: [RegExp, Omit<Column, 'name' | 'nativeType'>][] = [
  [/^((var)?char\b|unknown$)/, { type: 'text' }],
  [/^(tinyint|smallint|integer|bigint)$/, { type: 'integer' }],
  [/^decimal/, { type: 'number' }],
  [/^real$/, { type: 'number', float: 'single', isOrdinary: isFinite }],
  [/^double$/, { type: 'number', float: 'double', isOrdinary: isFinite }],
  [/^boolean$/, { type: 'boolean' }],
  [/^date$/, { type: 'date' }],
  [/^timestamp/, { type: 'timestamp' }],
  [/^uuid$/, { type: 'text', ownType: 'uuid', hasEquality: true }],
  [/^ipaddress$/, { type: 'text', ownType: 'ip', hasEquality: true }],
  [/^time(\(\d+\))?$/, { type: 'text', ownType: 'time', hasEquality: true }],
  [/^interval day/i, { type: 'text', ownType: 'time' }],
  [/^(json$|map\()/, { type: 'text', ownType: 'json' }],
  [/^array\(/, { type: 'text', ownType: 'list' }],
  [/^varbinary$/, { type: 'text', ownType: 'binary' }],
];

export function columnOf(name: string, nativeType: string): Column {
  const traits = TYPES.find(([pattern]) => pattern.test(nativeType))?.[1] ?? { type: 'text', ownType: 'other' };
  return { name, nativeType, ...traits, members: membersOf(nativeType, columnOf) };
}

/** Trino ends a time with the name of its zone, where other sources give an offset. */
export function cellOf(value: unknown, type = 'unknown'): string | null {
  if (value === null) return null;
  if (typeof value === 'object') return JSON.stringify(value);
  if (!/^timestamp.*zone$/.test(type)) return String(value);
  const [day, time, zone = ''] = String(value).split(' ');
  return `${day} ${time}${/^[-+]/.test(zone) ? zone : DateTime.fromISO(`${day}T${time}`, { zone }).toFormat('ZZ')}`;
}
