import { singleQuoted } from '../../sql/dialect.js';
import { sql, type Predicate, type Sql } from '../../sql/sql.js';
import { chunks, sum } from '../../support/collections.js';
import { attempt } from '../../support/errors.js';
import { grouped } from '../../support/wording.js';
import { isFaultOfStatement } from '../faults.js';
import type { KnownDriver } from './drivers.js';
import { isLong, isTime, isWide, type RemoteColumn } from './kinds.js';
import type { Description } from './process/binding.js';
import { PACKED_NULL } from './process/packs.js';
import type { Reading } from './process/row-writer.js';
import type { RemoteTable } from './remote-table.js';

/** What to select to get all of a column. */
export interface Selection extends Reading {
  column: RemoteColumn;
  values: Sql[];
  /** Whether it is one number or time that the server prints, and so can share a cell with others. */
  isPackable?: boolean;
}

/** What one statement selects. The `selections` are in the order in which their values come. */
export interface Layout {
  selections: Selection[];
  cells: Sql[];
  /** How many values each of the last cells holds. */
  packSizes: number[];
}

const MOST_PIECES = 1000;
/** A text of no stated size is described as 255 characters, for which the `odbc` package has 1,020 bytes. So many fit. */
const PACK_SIZE = 20;
const BUFFER_BYTES = 16 * 2 ** 20;
const MOST_ROWS = 2000;
/** Each long value is held whole, however large. */
const MOST_LONG_ROWS = 100;

/**
 * The column as the server prints it, or undefined if it needs no printing. The `odbc` package makes a double of every
 * decimal, and wraps an integer that is wider than its type says.
 */
function printed(column: RemoteColumn, remote: RemoteTable): Sql | undefined {
  const { kind, typeName = '', columnSize, decimalDigits } = column;
  const value = remote.columnSql(column.name);
  const own = remote.connection.driver.asText?.[kind];
  const asText = own ?? remote.phrases.asText;
  // SQL Server prints two of money's four decimals. In a query, only its size tells it from a decimal.
  const mayBeMoney = typeName ? /^(small)?money$/.test(typeName) : decimalDigits === 4 && [10, 19].includes(columnSize);
  if (kind === 'decimal' && mayBeMoney) return asText(sql`cast(${value} as decimal(23, 4))`);
  if (own || kind === 'integer' || kind === 'decimal' || kind === 'loose') return asText(value);
  // A driver gives an instant on its session's clock without the offset, and an infinite date as none at all.
  const hasOwnSpelling = kind === 'date' || (kind === 'instant' && !!typeName) || (isTime(kind) && decimalDigits > 0);
  return remote.phrases.printsIsoTimes && hasOwnSpelling ? asText(value) : undefined;
}

export function selectionOf(column: RemoteColumn, remote: RemoteTable): Selection {
  const { kind, name } = column;
  const text = printed(column, remote);
  if (text) return { column, kind, values: [text], isPackable: kind !== 'loose' && kind !== 'binary' };
  const value = remote.columnSql(name);
  // A single's digits would be cut to fit a buffer, and servers print too few. As a double it has them all.
  return { column, kind, values: [kind === 'single' ? sql`${value} * 1e0` : value] };
}

/** Packs what it can. What may be long comes last: SQL Server's driver gives no long value before a short one. */
export function layoutOf(all: Selection[], pack?: KnownDriver['pack']): Layout {
  const valuesOf = (some: Selection[]): Sql[] => some.flatMap(({ values }) => values);
  const longLast = all.toSorted((a, b) => Number(isLong(a.column)) - Number(isLong(b.column)));
  const packed = all.filter(({ isPackable }) => isPackable);
  if (!pack || packed.length < 2) return { selections: longLast, cells: valuesOf(longLast), packSizes: [] };
  const alone = longLast.filter(({ isPackable }) => !isPackable);
  const texts = valuesOf(packed).map((value) => sql`coalesce(${value}, ${singleQuoted(PACKED_NULL)})`);
  const groups = [...chunks(texts, PACK_SIZE)];
  return {
    selections: [...alone, ...packed],
    cells: [...valuesOf(alone), ...groups.map(pack)],
    packSizes: groups.map(({ length }) => length),
  };
}

/**
 * For a column whose values may not fit the size that the driver states. It asks for the longest, and takes the column
 * in pieces if need be. A text is returned where there is no way.
 */
export async function uncut(
  selection: Selection,
  remote: RemoteTable,
  { where, signal, isCut }: { where?: Predicate; signal?: AbortSignal; isCut: boolean },
): Promise<Selection | string> {
  const { column } = selection;
  const { length, substring } = remote.phrases;
  const own = selection.values[0] as Sql;
  const fault = `The driver cuts the values of "${column.name}" short`;
  const mend = 'Cast it to a type for long values in a "query".';
  if (!length || !substring || selection.pieces) return `${fault}. ${mend}`;
  // Such types as JSON have no length until they are text.
  for (const value of [own, sql`{fn convert(${own}, SQL_VARCHAR)}`]) {
    const measured = await attempt(() => remote.aggregates([sql`max(${length(value)})`], where, signal));
    if (!measured.ok && isFaultOfStatement(measured.error)) continue;
    if (!measured.ok) throw measured.error;
    const longest = Number(measured.value[0]);
    if (!isCut && longest <= column.columnSize) return selection;
    const [piece] = (await remote.describe([substring(value, 1, longest)])) as [Description];
    const room = isWide(piece) ? piece.columnSize >> 1 : piece.columnSize;
    const size = Math.max(1, isLong(piece) ? longest : Math.min(longest, room));
    const pieces = Math.ceil(longest / size) + 1;
    if (pieces > MOST_PIECES) return `${fault}, and one has a length of ${grouped(longest)}. ${mend}`;
    const values = Array.from({ length: pieces }, (_, index) => substring(value, index * size + 1, size));
    return { ...selection, values, pieces, isPackable: false };
  }
  return `${fault}. ${mend}`;
}

/** How many rows to fetch at once. The `odbc` package sets aside room for the stated size of every cell. */
export function fetchSizeFor(columns: Description[], { blocks }: Partial<KnownDriver>): number {
  const hasLong = columns.some(isLong);
  if (blocks === 'never' || (hasLong && !blocks)) return 1;
  const rowBytes = sum(columns.map((column) => (isLong(column) ? 0 : 4 * column.columnSize + 16)));
  return Math.max(1, Math.min(hasLong ? MOST_LONG_ROWS : MOST_ROWS, Math.floor(BUFFER_BYTES / rowBytes)));
}
