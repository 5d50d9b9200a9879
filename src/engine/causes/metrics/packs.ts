import type { Row, Source } from '../../../sources/source.js';
import { groupBy } from '../../../support/collections.js';
import { UNNAMED } from '../columns.js';
import { marking, type Grouping } from './breakdown.js';

/** How many rows are looked at to choose columns. */
export const PILOT_ROWS = 5000;
const MOST = { values: 500, combinations: 1000, columns: 24, packs: 6 };
const COMMON = 0.05;

/** A column with its cells in those rows. */
interface Seen {
  column: Grouping;
  cells: Row;
}

const combinationsOf = (pack: Seen[]): number =>
  new Set(pack[0]?.cells.map((_, row) => JSON.stringify(pack.map(({ cells }) => cells[row])))).size;

/** A column with too many values may still have one that is common, such as the missing value. */
function narrowed(source: Source, { column, cells }: Seen): Seen[] {
  const byValue = [...groupBy(cells, (cell) => cell)].sort(([, a], [, b]) => b.length - a.length);
  if (column.isListed || byValue.length <= Math.min(MOST.values, cells.length / 5)) return [{ column, cells }];
  return byValue
    .slice(0, 1)
    .filter(([value, { length }]) => value !== UNNAMED && length >= COMMON * cells.length)
    .map(([value]) => ({ column: marking(source, column, value), cells: cells.map((cell) => String(cell === value)) }));
}

/** Chooses the listed columns and those with the fewest values, and packs them so that one statement can group by each pack. */
export function packsOf(source: Source, seen: Seen[], isAdditive: boolean): Grouping[][] {
  // What has one value here may have others further on, so it goes last.
  const rankOf = ({ column, cells }: Seen, values = new Set(cells).size): number =>
    column.isListed ? 0 : values < 2 ? MOST.values : values;
  const chosen = seen
    .flatMap((one) => narrowed(source, one))
    .map((one) => ({ ...one, rank: rankOf(one) }))
    .sort((a, b) => a.rank - b.rank)
    .filter(({ column }, index) => column.isListed || index < MOST.columns);
  const packs: Seen[][] = [];
  for (const one of chosen) {
    const hasRoom = (pack: Seen[]): boolean =>
      one.cells.length < PILOT_ROWS || combinationsOf([...pack, one]) <= MOST.combinations;
    const pack = isAdditive ? packs.find(hasRoom) : undefined;
    if (pack) pack.push(one);
    else if (one.column.isListed || packs.length < MOST.packs) packs.push([one]);
  }
  return packs.map((pack) => pack.map(({ column }) => column));
}
