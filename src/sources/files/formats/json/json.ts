import { isLosslessNumber, stringify } from 'lossless-json';
import { batched, cached, isRecord } from '../../../../support/collections.js';
import { UserError } from '../../../../support/errors.js';
import { grouped } from '../../../../support/wording.js';
import type { Row } from '../../../source.js';
import { MOST_COLUMNS, textColumns, type DataFile, type FileFormat } from '../format.js';
import { LineTally } from '../lines.js';
import { itemsOf, type Item } from './items.js';
import { DEEPEST } from './walk.js';

export const nameOfKey = (key: string): string => key.trim().normalize() || 'unnamed';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && !isLosslessNumber(value);

/** JSON Lines and JSON lists. Numbers keep every digit, and nested objects become columns such as `address.city`. */
export const json: FileFormat = {
  async read(file, options, scratch) {
    const positions = new Map<string, number>();
    const tally = new LineTally();

    const rowOrFault = rowMaker(file, positions);
    async function* rows(): AsyncGenerator<Row> {
      for await (const item of await itemsOf(file, options, tally)) {
        const row = rowOrFault(item);
        if (typeof row === 'string') tally.malformed.add(`${item.place} ${row}`, 1);
        else {
          tally.census.checked++;
          yield row;
        }
      }
    }
    const from = await scratch.load(1, batched(rows()));
    return { from, columns: textColumns([...positions.keys()]), omitsNulls: true, ...tally.close() };
  },
};

/** Makes a row of each item, or says why it is none. `positions` learns where each column is. */
export function rowMaker(file: DataFile, positions: Map<string, number>): (item: Item) => Row | string {
  /** False if two keys lead to one column with different values, as `a.b` and a `b` inside `a` may. */
  function fill(row: Row, name: string, value: unknown, depth: number): boolean {
    if (isObject(value) && depth < DEEPEST) {
      return Object.entries(value).every(([key, inner]) =>
        fill(row, (depth ? `${name}.` : '') + nameOfKey(key), inner, depth + 1),
      );
    }
    const position = cached(positions, name, () => positions.size);
    if (positions.size > MOST_COLUMNS)
      throw new UserError(`${file.name} has more than ${grouped(MOST_COLUMNS)} different keys, which is the limit.`);
    const text = value === null ? null : typeof value === 'string' ? value.toWellFormed() : (stringify(value) ?? null);
    if (row[position] === undefined) row[position] = text;
    return row[position] === text;
  }

  function rowOrFault({ value, fault }: Item): Row | string {
    if (fault || !isObject(value)) return fault ?? 'is not an object';
    const row: Row = [];
    const known = positions.size;
    if (fill(row, '', value, 0)) return row;
    for (const name of [...positions.keys()].slice(known)) positions.delete(name);
    return 'has two keys that name the same column';
  }

  return rowOrFault;
}
