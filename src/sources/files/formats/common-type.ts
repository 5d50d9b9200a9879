import type { Column } from '../../../sql/column.js';
import { doubleQuoted } from '../../../sql/dialect.js';
import { distinct, groupBy } from '../../../support/collections.js';
import { columnOf } from '../../duckdb/columns.js';
import { membersOf } from '../../struct-members.js';

const WIDEST_DECIMAL = 38;
/** The most digits that each holds. */
const INTEGERS: Record<string, number> = {
  tinyint: 3,
  utinyint: 3,
  smallint: 5,
  usmallint: 5,
  integer: 10,
  uinteger: 10,
  bigint: 19,
  ubigint: 20,
  hugeint: 39,
};
const ZONED = 'timestamp with time zone';

const hasZone = (type: string): boolean => type === ZONED || type.startsWith('timestamptz');

/** The digits before and after the point. */
function digitsOf(type: string): { whole: number; scale: number } | undefined {
  const [, precision, scale] = /^decimal\((\d+), ?(\d+)\)$/.exec(type) ?? [];
  if (precision) return { whole: Number(precision) - Number(scale), scale: Number(scale) };
  return INTEGERS[type] ? { whole: INTEGERS[type], scale: 0 } : undefined;
}

/**
 * The DuckDB type that holds the values of all of these, if there is one. DuckDB's own choice would round wide decimals,
 * and take true for 1.
 */
export function commonType(allTypes: string[]): string | undefined {
  // A column with no values may have been written without a type.
  const types = distinct(allTypes).filter((type) => type !== '"null"');
  if (types.length < 2) return types[0] ?? allTypes[0];
  if (types.every((type) => type.endsWith('[]'))) {
    const element = commonType(types.map((type) => type.slice(0, -2)));
    return element && `${element}[]`;
  }
  const structs = types.map((type) => membersOf(type, columnOf));
  if (structs.every((members) => !!members)) return commonStruct(structs.flat());
  if (types.every((type) => /^(date|timestamp[\w ]*)$/.test(type))) return types.some(hasZone) ? ZONED : 'timestamp';
  if (types.every((type) => type in INTEGERS))
    return types.includes('ubigint') || types.includes('hugeint') ? 'hugeint' : 'bigint';

  const digits = types.filter((type) => type !== 'float' && type !== 'double').map(digitsOf);
  if (!digits.every((exact) => exact !== undefined)) return undefined;
  if (digits.length < types.length) return 'double';
  const scale = Math.max(...digits.map((exact) => exact.scale));
  const precision = scale + Math.max(...digits.map((exact) => exact.whole));
  return precision <= WIDEST_DECIMAL ? `decimal(${precision},${scale})` : undefined;
}

/** Members are matched by name, and one that a file lacks is missing there. */
function commonStruct(members: Column[]): string | undefined {
  const merged = [...groupBy(members, ({ name }) => name)].map(([name, versions]) => {
    const type = commonType(versions.map(({ nativeType }) => nativeType));
    return type && `${doubleQuoted(name)} ${type}`;
  });
  return merged.every(Boolean) ? `struct(${merged.join(', ')})` : undefined;
}
