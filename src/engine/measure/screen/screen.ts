import { ROW } from '../../../fields/bound-table.js';
import { expressionsOf } from '../../../metrics/row-set.js';
import type { FailingRows, Proof } from '../../../rules/kind.js';
import type { Row } from '../../../sources/source.js';
import { ALWAYS, and, bracketed, oneOrZero, when } from '../../../sql/predicate.js';
import { predicate, sql, type Predicate, type Statement, type Sql } from '../../../sql/sql.js';
import { cached, distinct, sum } from '../../../support/collections.js';
import { evidenceColumns } from '../../evidence/failing-rows.js';

/** A row rule in a screen: one scan that returns just the rows which some rule cannot quickly prove good. */
export interface Screened {
  failing: FailingRows;
  invalid: Predicate;
  /** Without one, only its failing rows are returned, and not those that it leaves unchecked. */
  proof?: Proof;
}

/** What a screen has found of one rule. */
export interface Catch {
  /** The failing rows, by the rule's `evidenceColumns`. */
  rows: Row[];
  /** By the labels of each group, as JSON. */
  tallies: Map<string, Tally>;
}

export type Tally = Record<'failed' | 'invalid' | 'unchecked', number>;

const FLAG = { fails: 1, invalid: 2, unchecked: 3 };

/** The careful tests. */
function flagOf({ failing: { rows, condition, checked }, invalid, proof }: Screened): Sql {
  const otherwise = proof ? sql` when ${checked} then null else ${FLAG.unchecked}` : sql``;
  const fault = sql`case when ${invalid} then ${FLAG.invalid} else ${FLAG.fails} end`;
  return when(rows.filter, sql`case when ${condition} then ${fault}${otherwise} end`);
}

/** True only of rows that no rule would flag. */
function isPlainlyGood(rules: Screened[]): Predicate {
  const unfiltered = rules.flatMap(({ failing, proof }) => (proof && failing.rows.filter === ALWAYS ? proof : []));
  const implied = new Set(unfiltered.flatMap((proof) => proof.implied));
  const tests = rules.flatMap(({ failing: { rows, condition }, proof }) => {
    const needed = proof?.tests.filter((test) => !implied.has(test)) ?? [predicate`${oneOrZero(condition)} = 0`];
    return rows.filter === ALWAYS ? needed : predicate`case when ${rows.filter} then ${and(...needed)} else true end`;
  });
  return and(...tests.map((test) => (test === ALWAYS ? test : bracketed(test))));
}

/** The statement for rules on the same rows, and how to read its answer. It does no I/O. */
export class Screen {
  readonly catches: Catch[];
  private readonly selected: Sql[];
  private readonly places: { flag: number; cells: number[]; groups: number }[];

  constructor(private readonly rules: [Screened, ...Screened[]]) {
    const wanted = rules.map((rule) => ({ flag: flagOf(rule), cells: expressionsOf(evidenceColumns(rule.failing)) }));
    this.selected = distinct(wanted.flatMap(({ flag, cells }) => [flag, ...cells]));
    this.places = wanted.map(({ flag, cells }, index) => ({
      flag: this.selected.indexOf(flag),
      cells: cells.map((cell) => this.selected.indexOf(cell)),
      groups: (rules[index] as Screened).failing.rows.groups.length,
    }));
    this.catches = rules.map(() => ({ rows: [], tallies: new Map() }));
  }

  select(limit: number): Statement {
    const { source, from, where } = this.rules[0].failing.rows;
    const joins = distinct(this.rules.flatMap(({ failing }) => failing.joins));
    // A planner expects an equality to keep few rows, and only then does PostgreSQL scan in parallel.
    const isSuspect = predicate`${oneOrZero(isPlainlyGood(this.rules))} = 0`;
    return source.dialect.select({
      columns: this.selected,
      from,
      joins,
      where: and(where, isSuspect),
      sparseIn: ROW,
      limit,
    });
  }

  /** Returns about how many bytes it has kept of the row. */
  take(row: Row): number {
    let bytes = 0;
    for (const [index, { flag, cells, groups }] of this.places.entries()) {
      if (!row[flag]) continue;
      const { rows, tallies } = this.catches[index] as Catch;
      const own = cells.map((position) => row[position] ?? null);
      const tally = cached(tallies, JSON.stringify(own.slice(0, groups)), () => ({
        failed: 0,
        invalid: 0,
        unchecked: 0,
      }));
      if (Number(row[flag]) === FLAG.unchecked) tally.unchecked++;
      else {
        tally.failed++;
        if (Number(row[flag]) === FLAG.invalid) tally.invalid++;
        rows.push(own);
        bytes += sum(own.map((cell) => 32 + (cell?.length ?? 0)));
      }
    }
    return bytes;
  }
}

export const totalOf = ({ tallies }: Catch, name: keyof Tally): number =>
  sum([...tallies.values()].map((tally) => tally[name]));
