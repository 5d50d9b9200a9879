import type { Cell } from './binding.js';

/** A pack is one cell that holds several numbers and times, each followed by this mark. */
export const PACK_MARK = '|';
export const PACKED_NULL = '~';

/** The row with the values of its last cells, which are packs. Undefined if one was cut short, or has a stray mark. */
export function unpacked(row: Cell[], packSizes: number[]): Cell[] | undefined {
  const firstPack = row.length - packSizes.length;
  const cells = row.slice(0, firstPack);
  for (const [index, size] of packSizes.entries()) {
    const values = String(row[firstPack + index]).split(PACK_MARK);
    if (values.pop() !== '' || values.length !== size) return undefined;
    for (const value of values) cells.push(value === PACKED_NULL ? null : value);
  }
  return cells;
}
