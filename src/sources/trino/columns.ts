import { DateTime } from 'luxon';
import type { Column } from '../source.js';

const isFinite = (sql: string): string => `is_finite(${sql})`;

export function columnOf({ name, type: nativeType }: { name: string; type: string }): Column {
  const base = /^\w+/.exec(nativeType)?.[0] ?? '';
  if (/^(tinyint|smallint|integer|bigint)$/.test(base)) return { name, nativeType, type: 'integer' };
  if (base === 'decimal') return { name, nativeType, type: 'number' };
  if (base === 'real' || base === 'double')
    return { name, nativeType, type: 'number', float: base === 'real' ? 'single' : 'double', isOrdinary: isFinite };
  return { name, nativeType, type: base === 'boolean' || base === 'date' || base === 'timestamp' ? base : 'text' };
}

/** Trino ends a time with the name of its zone, where other sources give an offset. */
export function cellOf(value: unknown, type: string): string | null {
  if (value === null) return null;
  if (typeof value === 'object') return JSON.stringify(value);
  if (!/^timestamp.*zone$/.test(type)) return String(value);
  const [day, time, zone = ''] = String(value).split(' ');
  return `${day} ${time}${/^[-+]/.test(zone) ? zone : DateTime.fromISO(`${day}T${time}`, { zone }).toFormat('ZZ')}`;
}
