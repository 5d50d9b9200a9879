import { isAmong, type Marks } from '../../../fields/among.js';
import { areOnOneTable, expressionsOf, selectFrom, type TableRowSet } from '../../../metrics/row-set.js';
import { fieldsJudged, type FailingRows } from '../../../rules/kind.js';
import type { Read } from '../../../sources/scan.js';
import type { Row } from '../../../sources/source.js';
import { ALWAYS, and, bracketed, not } from '../../../sql/predicate.js';
import type { Predicate, Sql } from '../../../sql/sql.js';
import { rowsOfSuspect, type Suspect } from '../suspects.js';
import { isOf, knownMarks } from './marks.js';

/** The rows of one result in the task's own table, where all their columns are. */
export interface Population {
  suspect: Suspect;
  rows: TableRowSet;
  joins: Sql[];
  /** Both include the rule's filter and the result's group. */
  checked: Predicate;
  fails: Predicate;
  /** Those of the failing rows, if the run has listed them already. */
  keys?: Marks;
  /** What to read of a row to tell its cluster, for a rule whose rows fail together. */
  cluster?: { columns: Sql[]; of(cells: Row): string };
  /** Whether `checked` and `fails` are put together anew, so that their totals need checking. */
  isRebuilt: boolean;
}

const MOST_TRACED = 2000;
/** For how many rows it is cheap to evaluate a rule a second time. */
export const MOST_EVALUATED = 500_000;

/** Undefined if the failing rows cannot be found in the table. */
export async function populationOf(suspect: Suspect, read: Read): Promise<Population | undefined> {
  const failing = suspect.plan.failing as FailingRows;
  const rows = await rowsOfSuspect(suspect);
  if (failing.isDetached || !areOnOneTable(failing.rows, rows)) return traced(suspect, failing, rows, read);
  // Whether a row fails hangs on its own fields, so knowing those saves joining a second time.
  const own = failing.joins.length ? await knownMarks(suspect, failing.own, rows.table) : undefined;
  // No share of the rows tells which of them repeat another, so that would take the whole rule again, twice.
  if (
    !own &&
    suspect.check.kind.comparesRows &&
    Number(suspect.result.checked) > MOST_EVALUATED &&
    failing.joins.length
  )
    return undefined;
  const condition = own ? and(isAmong(rows.source, own), failing.checked) : failing.condition;
  return {
    suspect,
    rows,
    joins: own ? [] : failing.joins,
    // Leaving the test out spares reading the rule's fields.
    checked: bracketed(and(rows.filter, suspect.hasCheckedAll ? ALWAYS : failing.checked)),
    fails: bracketed(and(rows.filter, condition)),
    keys:
      rows.key.length === 1 || (rows.key.length && rows.source.dialect.isInRows)
        ? await knownMarks(suspect, rows.key, rows.table)
        : undefined,
    cluster: failing.cluster && { columns: failing.cluster, of: JSON.stringify },
    isRebuilt: suspect.labels.length > 0,
  };
}

/** Rows that were judged in a copy are found again by the rule's own fields, and those of a query by their key. */
async function traced(
  suspect: Suspect,
  failing: FailingRows,
  rows: TableRowSet,
  read: Read,
): Promise<Population | undefined> {
  const { joins, condition, cluster = [] } = failing;
  const isByFields = failing.checked !== ALWAYS;
  const marks = isByFields ? fieldsJudged(failing) : failing.rows.key;
  if (!marks.length || !marks.every(({ name }) => rows.table.has(name))) return undefined;
  const columns = [...expressionsOf([...failing.rows.groups, ...marks]), ...cluster];
  const select = { columns, joins, where: condition, isDistinct: true, limit: MOST_TRACED + 1 };
  const listed = await read(failing.rows.source, selectFrom(failing.rows, select));
  if (listed.length > MOST_TRACED) return undefined;

  const cells = listed.filter(isOf(suspect)).map((row) => row.slice(suspect.place.length));
  const markOf = (row: Row): Row => row.slice(0, marks.length).map((cell) => (cell?.trim() ? cell : null));
  const clusters = new Map(cells.map((row) => [JSON.stringify(markOf(row)), JSON.stringify(row.slice(marks.length))]));
  const values = await Promise.all(marks.map(({ name }) => rows.table.value(name, 'text')));
  const checked = bracketed(and(rows.filter, ...(isByFields ? values.map(({ missing }) => not(missing)) : [])));
  const clusterOf = (row: Row): string => clusters.get(JSON.stringify(row)) ?? JSON.stringify(row);
  return {
    suspect,
    rows,
    joins: [],
    checked,
    fails: bracketed(and(isAmong(rows.source, { values, cells: cells.map(markOf) }), checked)),
    cluster: failing.cluster && { columns: expressionsOf(values), of: clusterOf },
    isRebuilt: true,
  };
}
