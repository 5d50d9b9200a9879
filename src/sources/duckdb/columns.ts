import type { Column } from '../../sql/column.js';
import { isNotNull } from '../../sql/predicate.js';
import { predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import { membersOf } from '../struct-members.js';

const isOrdinary = (value: Sql): Predicate => predicate`isfinite(${value})`;

const hasEpoch = (value: Sql): Predicate => isNotNull(sql`epoch_ns(${value})`);

const TYPES: [RegExp, Omit<Column, 'name' | 'nativeType'>][] = [
  [/^(varchar|"null")$/, { type: 'text' }],
  [/^u?(tiny|small|big|huge)?int(eger)?$/, { type: 'integer' }],
  [/^decimal\(\d+, ?\d+\)$/, { type: 'number' }],
  [/^float$/, { type: 'number', float: 'single', isOrdinary }],
  [/^double$/, { type: 'number', float: 'double', isOrdinary }],
  [/^boolean$/, { type: 'boolean' }],
  [/^date$/, { type: 'date', isOrdinary, hasInfinity: true }],
  [/^timestamp(tz)?_ns$/, { type: 'timestamp', needsCast: true, hasEquality: true, isOrdinary: hasEpoch }],
  [/^timestamp[\w ]*$/, { type: 'timestamp', isOrdinary, hasInfinity: true }],
  [/^uuid$/, { type: 'text', ownType: 'uuid', hasEquality: true }],
  [/^(time|time_ns|interval)$/, { type: 'text', ownType: 'time', hasEquality: true }],
  [/^json$/, { type: 'text', ownType: 'json' }],
  [/^blob$/, { type: 'text', ownType: 'binary' }],
  [/\]$/, { type: 'text', ownType: 'list' }],
];

export function columnOf(name: string, duckType: string): Column {
  const nativeType = duckType.toLowerCase();
  const traits = TYPES.find(([pattern]) => pattern.test(nativeType))?.[1] ?? { type: 'text', ownType: 'other' };
  return { name, nativeType, ...traits, members: membersOf(duckType, columnOf) };
}
