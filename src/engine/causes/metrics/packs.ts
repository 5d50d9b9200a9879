import type { Row } from '../../../sources/source.js';
import type { SegmentColumn } from '../columns.js';

/** How many rows are looked at to choose columns. */
export const PILOT_ROWS = 5000;
const MOST = { values: 500, combinations: 1000, columns: 24, packs: 6 };

/** A column with its cells in those rows. */
interface Seen {
  column: SegmentColumn;
  cells: Row;
}

const combinationsOf = (pack: Seen[]): number =>
  new Set(pack[0]?.cells.map((_, row) => JSON.stringify(pack.map(({ cells }) => cells[row])))).size;

/** Chooses the listed columns and those with the fewest values, and packs them so that one statement can group by each pack. */
export function packsOf(seen: Seen[], isAdditive: boolean): SegmentColumn[][] {
  // What has one value here may have others further on, so it goes last.
  const rankOf = ({ column, cells }: Seen, values = new Set(cells).size): number =>
    column.isListed
      ? 0
      : values > Math.min(MOST.values, cells.length / 5)
        ? Infinity
        : values < 2
          ? MOST.values
          : values;
  const chosen = seen
    .map((one) => ({ ...one, rank: rankOf(one) }))
    .filter(({ rank }) => rank < Infinity)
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
