import { sql, type Predicate, type Sql } from '../../sql/sql.js';
import { chunks, sum } from '../../support/collections.js';
import { attempt } from '../../support/errors.js';
import { grouped } from '../../support/wording.js';
import { isFaultOfStatement } from '../faults.js';
import type { KnownDriver } from './drivers.js';
import { isLong, isTime, isWide, type RemoteColumn } from './kinds.js';
import type { Description } from './process/binding.js';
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
  packs: number[];
}

const MOST_PIECES = 1000;
/** So many fit the thousand bytes that are set aside for a text of no stated size. */
const PACK_SIZE = 20;
const BUFFER_BYTES = 16 * 2 ** 20;
const MOST_ROWS = 2000;
/** Each long value is held whole, however large. */
const MOST_LONG_ROWS = 100;

/** The `odbc` package makes a double of every decimal, and wraps an integer that is wider than its type says. */
function exactly(column: RemoteColumn, remote: RemoteTable): Sql {
  const { kind, typeName = '', columnSize, decimalDigits } = column;
  const value = remote.columnSql(column.name);
  const { asText, printsIsoTimes } = remote.phrases;
  const own = remote.connection.driver.asText?.[kind];
  if (own) return own(value);
  // SQL Server prints two of money's four decimals. In a query, only its size tells it from a decimal.
  const mayBeMoney = !typeName && kind === 'decimal' && decimalDigits === 4 && [10, 19].includes(columnSize);
  if (mayBeMoney || typeName.includes('money')) return asText(sql`cast(${value} as decimal(23, 4))`);
  if (kind === 'integer' || kind === 'decimal' || kind === 'loose') return asText(value);
  // Its digits would be cut to fit a buffer, and servers print too few. As a double it has them all.
  if (kind === 'single') return sql`${value} * 1e0`;
  // A driver gives an instant on its session's clock without the offset, and an infinite date as none at all.
  const hasOwnSpelling = kind === 'date' || (kind === 'instant' && !!typeName) || (isTime(kind) && decimalDigits > 0);
  return printsIsoTimes && hasOwnSpelling ? asText(value) : value;
}

export function selectionOf(column: RemoteColumn, remote: RemoteTable): Selection {
  const { kind } = column;
  const value = exactly(column, remote);
  const isShort = ['integer', 'decimal', 'double', 'date'].includes(kind) || isTime(kind);
  return { column, kind, values: [value], isPackable: isShort && value !== remote.columnSql(column.name) };
}

/** A driver need not give a long value that comes before a short one, and SQL Server's does not. A pack may be long. */
export function layoutOf(all: Selection[], { pack }: Partial<KnownDriver>): Layout {
  const packable = all.filter(({ isPackable }) => isPackable);
  const packed = pack && packable.length > 1 ? packable : [];
  const alone = all
    .filter((one) => !packed.includes(one))
    .sort((a, b) => Number(isLong(a.column)) - Number(isLong(b.column)));
  const valuesOf = (some: Selection[]): Sql[] => some.flatMap(({ values }) => values);
  const packs = [...chunks(valuesOf(packed), PACK_SIZE)];
  return {
    selections: [...alone, ...packed],
    cells: [...valuesOf(alone), ...(pack ? packs.map(pack) : [])],
    packs: packs.map(({ length }) => length),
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
    return { column, kind: selection.kind, values, pieces };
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
