import { isFaultOfStatement } from '../../../sources/faults.js';
import { chunks, inTurn } from '../../../support/collections.js';
import { Screen, totalOf, type Catch, type Screened, type Tally } from './screen.js';

/** A screen that would return or keep more gives up. */
export const SCREEN_LIMITS = { rows: 50_000, bytes: 32 * 2 ** 20 };
const MOST_TRIES = 3;
// With their fields, they stay below the 1,664 expressions that PostgreSQL takes in a select list.
const MOST_RULES = 200;

/** `rule` is as it was screened in the end, which may be without its proof. */
export interface Caught<T extends Screened> extends Catch {
  rule: T;
}

/**
 * Screens rules on the same rows. One with too many failing rows is left out of the answer, and so are all if the source
 * refuses the statement: those are for aggregates to count. It throws if the source gives no answer.
 */
export async function runScreens<T extends Screened>(rules: T[]): Promise<Caught<T>[]> {
  return (await inTurn([...chunks(rules, MOST_RULES)], (some) => screened(some, MOST_TRIES))).flat();
}

async function screened<T extends Screened>([first, ...others]: T[], tries: number): Promise<Caught<T>[]> {
  if (!first || !tries) return [];
  const rules: [T, ...T[]] = [first, ...others];
  const screen = new Screen(rules);
  let [rows, bytes] = [0, 0];
  try {
    // It is read to its end, since a statement that is cut off takes the snapshot with it.
    for await (const batch of first.failing.rows.source.query(screen.select(SCREEN_LIMITS.rows + 1)))
      for (const row of batch) {
        if (bytes > SCREEN_LIMITS.bytes) break;
        rows++;
        bytes += screen.take(row);
      }
  } catch (error) {
    if (isFaultOfStatement(error)) return [];
    throw error;
  }
  const caught = rules.map((rule, index) => ({ rule, ...(screen.catches[index] as Catch) }));
  const isWhole = rows <= SCREEN_LIMITS.rows && bytes <= SCREEN_LIMITS.bytes;
  return isWhole ? caught : screened(withoutFlood(caught, rows), tries - 1);
}

/** What is worth screening again, after a screen has overflowed with `rows`. */
function withoutFlood<T extends Screened>(caught: Caught<T>[], rows: number): T[] {
  /** The rules with the most such rows, without which the others would make a tenth of the screen at most. */
  function floodBy(name: keyof Tally): Set<Catch> {
    let room = rows / 10;
    const fewestFirst = caught.toSorted((a, b) => totalOf(a, name) - totalOf(b, name));
    return new Set(fewestFirst.filter((one) => (room -= totalOf(one, name)) < 0));
  }
  const [failed, unchecked] = [floodBy('failed'), floodBy('unchecked')];
  // If no rule has flagged the rows, some proof is too strict for this table.
  const isByProof = !failed.size && !unchecked.size;
  return caught
    .filter((one) => !failed.has(one))
    .map((one) => (isByProof || unchecked.has(one) ? { ...one.rule, proof: undefined } : one.rule));
}
