import type { Read } from '../../../sources/scan.js';
import type { Row } from '../../../sources/source.js';
import { and, bracketed, or, when } from '../../../sql/predicate.js';
import { bare, predicate, type Predicate, type Sql } from '../../../sql/sql.js';
import { distinct, sum } from '../../../support/collections.js';
import { seededRandom } from '../../../support/random.js';
import type { Population } from './population.js';

/** About how many rows are drawn: for each result, and passing ones for all that share a scan. */
const DRAWN = { failing: 2000, passing: 5000, shared: 50_000 };

/** The rows that have been drawn for one result. */
export interface Drawn {
  fails: boolean[];
  cellsOf(column: Sql): Row;
}

const countsOf = ({ suspect: { result } }: Population): { checked: number; failed: number } => ({
  checked: Number(result.checked),
  failed: Number(result.failed),
});

const failingRateOf = (population: Population): number => Math.min(1, DRAWN.failing / countsOf(population).failed);

export const drawsAllFailing = (population: Population): boolean => failingRateOf(population) === 1;

/** Draws the rows of several results in one scan. They must have the same table, window and joins. */
export async function draw(
  scan: [Population, ...Population[]],
  wanted: Sql[],
  read: Read,
): Promise<(one: Population) => Drawn> {
  const [{ rows, joins }] = scan;
  const { dialect } = rows.source;
  const counts = scan.map(countsOf);
  const rate = Math.min(
    1,
    Math.max(...counts.map(({ checked, failed }) => DRAWN.passing / (checked - failed))),
    DRAWN.shared / sum(counts.map(({ checked }) => checked)),
  );
  const byChance = (share: number): Predicate | undefined =>
    share < 1 ? predicate`${dialect.random} < ${bare(share.toExponential(6))}` : undefined;
  const drawn = or(
    bracketed(and(byChance(rate), or(...scan.map(({ checked }) => checked)))),
    ...scan.map((one) => bracketed(and(one.fails, byChance(failingRateOf(one))))),
  );
  const flags = scan.flatMap(({ checked, fails }) => [when(checked, 1), when(fails, 1)]);
  const columns = distinct([...wanted, ...flags]);
  // The limit is for a table that has grown since it was counted.
  const limit = 2 * (DRAWN.shared + scan.length * DRAWN.failing);
  const answer = await read(
    rows.source,
    dialect.select({ columns, from: rows.from, joins, where: and(rows.where, drawn), limit }),
  );

  const flagOf = (condition: Predicate): ((row: Row) => boolean) => {
    const position = columns.indexOf(when(condition, 1));
    return (row) => !!row[position];
  };
  const strata = scan.map((one) => ({ isIn: flagOf(one.fails), rate: failingRateOf(one) }));
  const chanceOf = (row: Row): number =>
    1 - strata.reduce((missed, one) => missed * (one.isIn(row) ? 1 - one.rate : 1), 1 - rate);
  return (one) => {
    const [isChecked, fails, random] = [flagOf(one.checked), flagOf(one.fails), seededRandom(1)];
    // A row that another rule fails had a better chance to be drawn, which is evened out here.
    const own = answer.filter(
      (row) => isChecked(row) && random() * chanceOf(row) < (fails(row) ? failingRateOf(one) : rate),
    );
    return {
      fails: own.map(fails),
      cellsOf(column) {
        const position = columns.indexOf(column);
        return own.map((row) => row[position] ?? null);
      },
    };
  };
}
