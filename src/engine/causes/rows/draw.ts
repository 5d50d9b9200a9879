import { isAmong, type Marks } from '../../../fields/among.js';
import { ROW } from '../../../fields/bound-table.js';
import { parseTime } from '../../../fields/field-sql.js';
import { expressionsOf } from '../../../metrics/row-set.js';
import type { Read } from '../../../sources/scan.js';
import type { Row } from '../../../sources/source.js';
import { and, bracketed, or, when } from '../../../sql/predicate.js';
import { bare, predicate, type Predicate, type Sql } from '../../../sql/sql.js';
import { cached, distinct, sum } from '../../../support/collections.js';
import { seededRandom } from '../../../support/random.js';
import { MINUTE, SECOND } from '../../../support/time.js';
import { MOST_EVALUATED, type Population } from './population.js';

/** About how many rows are drawn: for each result, and passing ones for all that share a scan. */
const DRAWN = { failing: 1000, fewestFailing: 80, passing: 5000, shared: 50_000 };
const MOST_KEYS = 10_000;

/** The rows that have been drawn for one result. */
export interface Drawn {
  fails: boolean[];
  cellsOf(column: Sql): Row;
  /** In milliseconds. */
  timeOf(cell: string, zone: string): number;
}

const countsOf = ({ suspect: { result } }: Population): { checked: number; failed: number } => ({
  checked: Number(result.checked),
  failed: Number(result.failed),
});

/** Unless the run has listed the failing rows, the rule is evaluated again to find them: on a large table, only for a share. */
function failingRateOf(population: Population): number {
  const { checked, failed } = countsOf(population);
  const affordable = population.keys ? 1 : Math.max(MOST_EVALUATED / checked, DRAWN.fewestFailing / failed);
  return Math.min(1, DRAWN.failing / failed, affordable);
}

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
  // Most rows are turned away by one toss, before any rule is evaluated for them.
  const gate = Math.max(rate, ...scan.map(failingRateOf));
  const drawn = or(
    bracketed(and(byChance(rate / gate), or(...scan.map(({ checked }) => checked)))),
    bracketed(
      and(
        amongKnownKeys(scan),
        or(...scan.map((one) => bracketed(and(one.fails, byChance(failingRateOf(one) / gate))))),
      ),
    ),
  );
  const flags = scan.flatMap(({ checked, fails }) => [when(checked, 1), when(fails, 1)]);
  const columns = distinct([...wanted, ...flags]);
  // The limit is for a table that has grown since it was counted.
  const limit = 2 * (DRAWN.shared + scan.length * DRAWN.failing);
  const answer = await read(
    rows.source,
    dialect.select({
      columns,
      from: rows.from,
      joins,
      where: and(rows.where, byChance(gate), drawn),
      sparseIn: ROW,
      limit,
    }),
  );

  const flagOf = (condition: Predicate): ((row: Row) => boolean) => {
    const position = columns.indexOf(when(condition, 1));
    return (row) => !!row[position];
  };
  const strata = scan.map((one) => ({ isIn: flagOf(one.fails), rate: failingRateOf(one) }));
  const chanceOf = (row: Row): number =>
    gate * (1 - strata.reduce((missed, one) => missed * (one.isIn(row) ? 1 - one.rate / gate : 1), 1 - rate / gate));
  const timeOf = timeReader();
  return (one) => {
    const [isChecked, fails, random] = [flagOf(one.checked), flagOf(one.fails), seededRandom(1)];
    // A row that another rule fails had a better chance to be drawn, which is evened out here.
    const own = answer.filter(
      (row) => isChecked(row) && random() * chanceOf(row) < (fails(row) ? failingRateOf(one) : rate),
    );
    return {
      fails: own.map(fails),
      timeOf,
      cellsOf(column) {
        const position = columns.indexOf(column);
        return own.map((row) => row[position] ?? null);
      },
    };
  };
}

/** Parsing is slow, so it is done once for each hour. */
function timeReader(): Drawn['timeOf'] {
  const hours = new Map<string, number>();
  return (cell, zone) => {
    const [, hour, minutes = 0, seconds = 0, offset] =
      /^(.{13}):([0-5]\d):([0-5]\d(?:\.\d{1,3})?)\d*(.*)$/.exec(cell) ?? [];
    const start = hour ? `${hour}:00:00${offset}` : cell;
    return (
      cached(hours, zone + start, () => +parseTime(start, zone)) + +minutes * MINUTE + Math.round(+seconds * SECOND)
    );
  };
}

/** One look-up is cheaper than all the rules, if the key of each failing row is known. */
function amongKnownKeys(scan: [Population, ...Population[]]): Predicate | undefined {
  const [{ rows, keys: first }] = scan;
  const fieldsOf = (keys?: Marks): string | undefined => keys && expressionsOf(keys.values).join();
  const known = scan.flatMap(({ keys }) => (keys && fieldsOf(keys) === fieldsOf(first) ? [keys.cells] : []));
  const cells = known.flat();
  return first && known.length === scan.length && cells.length <= MOST_KEYS
    ? isAmong(rows.source, { ...first, cells })
    : undefined;
}
