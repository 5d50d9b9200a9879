import type { Cell } from './binding.js';

/** Follows each value of a pack, in which NULL is empty. No number or time has it. */
export const PACK_MARK = '|';

/** Replaces the last cells of a row by the values in them. False if a pack was cut short, or had a stray mark. */
export function unpack(row: Cell[], sizes: number[]): boolean {
  const packs = row.splice(row.length - sizes.length);
  return sizes.every((size, index) => {
    const values = String(packs[index]).split(PACK_MARK);
    for (let at = 0; at < size; at++) row.push(values[at] || null);
    return values.length === size + 1 && !values[size];
  });
}
