import { ROW } from '../../../fields/bound-table.js';
import { expressionsOf, type SelectedColumn } from '../../../metrics/row-set.js';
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
  /** The failing rows, by the rule's `evidenceColumns`. Undefined if one of them has a cell that is too long to fetch. */
  rows?: Row[];
  /** By the labels of each group, as JSON. */
  tallies: Map<string, Tally>;
}

export type Tally = Record<'failed' | 'invalid' | 'unchecked', number>;

export const emptyTally = (): Tally => ({ failed: 0, invalid: 0, unchecked: 0 });

const FLAG = { fails: 1, invalid: 2, unchecked: 3 };

/** Any row that one rule suspects brings the cells of all rules, so long ones are left behind. */
const LONGEST_CELL = 1000;
/** About what a cell takes in memory beside its text. */
const CELL_BYTES = 32;

/** What a screen selects for one rule: as SQL, or as positions in its rows. */
interface Layout<T> {
  flag: T;
  /** The rule's `evidenceColumns`, which start with its groups. */
  cells: T[];
  /** One of these is set where a cell has been left behind. */
  gaps: T[];
}

function layoutOf(rule: Screened): Layout<Sql> {
  const isLong = ({ size }: SelectedColumn): Predicate | undefined => size && predicate`${size} > ${LONGEST_CELL}`;
  const cellOf = (column: SelectedColumn): Sql => {
    const gap = isLong(column);
    return gap ? sql`case when ${gap} then null else ${column.sql} end` : column.sql;
  };
  const { groups } = rule.failing.rows;
  const others = evidenceColumns(rule.failing).slice(groups.length);
  return {
    flag: flagOf(rule),
    cells: [...expressionsOf(groups), ...others.map(cellOf)],
    gaps: others.flatMap((column) => isLong(column) ?? []).map((gap) => when(gap, 1)),
  };
}

/** What the rule's exact tests say of a row: one of `FLAG`, or NULL if there is nothing to count. */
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
  private readonly layouts: Layout<number>[];

  constructor(private readonly rules: [Screened, ...Screened[]]) {
    const wanted = rules.map(layoutOf);
    this.selected = distinct(wanted.flatMap(({ flag, cells, gaps }) => [flag, ...cells, ...gaps]));
    const positionOf = (value: Sql): number => this.selected.indexOf(value);
    this.layouts = wanted.map(({ flag, cells, gaps }) => ({
      flag: positionOf(flag),
      cells: cells.map(positionOf),
      gaps: gaps.map(positionOf),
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
    for (const [index, layout] of this.layouts.entries()) {
      const flag = Number(row[layout.flag]);
      if (!flag) continue;
      const found = this.catches[index] as Catch;
      const cells = layout.cells.map((position) => row[position] ?? null);
      const labels = cells.slice(0, (this.rules[index] as Screened).failing.rows.groups.length);
      const tally = cached(found.tallies, JSON.stringify(labels), emptyTally);
      if (flag === FLAG.unchecked) {
        tally.unchecked++;
        continue;
      }
      tally.failed++;
      if (flag === FLAG.invalid) tally.invalid++;
      if (layout.gaps.some((position) => row[position])) found.rows = undefined;
      if (!found.rows) continue;
      found.rows.push(cells);
      bytes += sum(cells.map((cell) => CELL_BYTES + (cell?.length ?? 0)));
    }
    return bytes;
  }
}

export const totalOf = ({ tallies }: Catch, name: keyof Tally): number =>
  sum([...tallies.values()].map((tally) => tally[name]));
