import { homeOf, itemsOf } from '../../sources/files/formats/json/items.js';
import { isObject, nameOfKey, rowMaker } from '../../sources/files/formats/json/json.js';
import { LineTally } from '../../sources/files/formats/lines.js';
import { textOf } from '../../sources/files/formats/text.js';
import type { Row } from '../../sources/source.js';
import { batched, cached } from '../../support/collections.js';
import { attemptNow } from '../../support/errors.js';
import { encodedAs } from './encoding.js';
import { itemsIn, withMember } from './json-text.js';
import { isSameCell, outOfStep, withRows, type Rewrite, type Rewriter } from './rewriter.js';
import { linesIn, spliced, type Splice } from './splice.js';

const BARE = /^(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|true|false)$/;

/** How the file writes a column. */
interface Habit {
  keys: string[];
  isText: boolean;
}

export const jsonCopy: Rewriter = async function* (rewrite) {
  const { file, options, leave } = rewrite;
  const positions = new Map<string, number>();
  const habits = new Map<string, Promise<Habit>>();

  async function* rows(): AsyncGenerator<{ place: string; row: Row }> {
    const rowOrFault = rowMaker(file, positions);
    for await (const item of await itemsOf(file, options, new LineTally())) {
      const row = rowOrFault(item);
      if (typeof row !== 'string') yield { place: item.place, row };
    }
  }
  async function* splices(): AsyncGenerator<Splice> {
    for await (const [{ place, row }, { cells }] of withRows(rewrite, batched(rows()))) {
      if (!cells.every(({ column, old }) => isSameCell(row[positions.get(column.name) ?? -1], old)))
        throw outOfStep(file, place);
      const known = await Promise.all(
        cells.map(({ column: { name } }) => cached(habits, name, () => habitOf(name, rewrite))),
      );
      const change = (item: string): string =>
        cells.reduce((text, { value, old }, index) => {
          const habit = known[index] as Habit;
          const changed = withMember(text, habit.keys, (written) => {
            const isText = old === null || written === undefined ? habit.isText : written.startsWith('"');
            return !isText && isOtherThanText(value) ? value : JSON.stringify(value);
          });
          if (changed === undefined)
            leave('the new value would take the place of an object, or need one in place of a value');
          return changed ?? text;
        }, item);
      const number = Number(place.replace(/\D/g, ''));
      yield { first: number, last: number, change };
    }
  }
  const home = await homeOf(file, options);
  const pieces = home ? itemsIn(textOf(file, options.encoding), home) : linesIn(rewrite);
  yield* encodedAs(rewrite, spliced(rewrite, pieces, splices()));
};

const isOtherThanText = (value: string): boolean =>
  BARE.test(value) || (/^\[.*\]$/.test(value) && attemptNow(() => JSON.parse(value) as unknown).ok);

/** By the first row that has a value in it. */
async function habitOf(column: string, { file, options }: Rewrite): Promise<Habit> {
  function find(value: unknown, keys: string[]): Habit | undefined {
    if (isObject(value))
      return Object.entries(value)
        .map(([key, inner]) => find(inner, [...keys, key]))
        .find(Boolean);
    const isIt = value !== null && value !== '' && keys.map(nameOfKey).join('.') === column;
    return isIt ? { keys, isText: typeof value === 'string' } : undefined;
  }
  for await (const { value } of await itemsOf(file, options, new LineTally())) {
    const habit = find(value, []);
    if (habit) return habit;
  }
  return { keys: column.split('.'), isText: true };
}
