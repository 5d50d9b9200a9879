import { createHash } from 'node:crypto';
import type { OutputOptions } from '../actions/records.js';
import { failsInScan, listFailing } from '../engine/evidence/failing-rows.js';
import type { CellReader } from '../engine/judge/cells.js';
import type { JudgedCheck } from '../engine/row-sink.js';
import { areOnOneTable, expressionsOf, readFrom, type SelectedColumn, type TableRowSet } from '../metrics/row-set.js';
import type { FailingRows } from '../rules/kind.js';
import type { Row } from '../sources/source.js';
import { ALWAYS, and, isNull, or, when } from '../sql/predicate.js';
import { sql, type Sql } from '../sql/sql.js';
import { distinct } from '../support/collections.js';
import { UserError } from '../support/errors.js';

export type RowCheck = JudgedCheck & { failing: FailingRows };

/** A row of the task's table, with what the row rules make of it. */
export interface GradedRow {
  cells: Row;
  passed: number;
  violations: { judged: RowCheck; proposed: string | null }[];
}

/** How one check's verdict on a row is read from that row's own cells. */
interface Grader {
  judged: RowCheck;
  columns: Sql[];
  grade(cells: Row): { proposed: string | null } | 'passed' | 'unchecked';
}

/** Streams the table once, with every rule's verdict on each row. It may give more rows than were asked for. */
export async function* gradedRows(
  rows: TableRowSet,
  checks: RowCheck[],
  columns: SelectedColumn[],
  { records, limit }: Pick<OutputOptions, 'records' | 'limit'>,
  reader: CellReader,
  signal?: AbortSignal,
): AsyncGenerator<GradedRow[]> {
  const inPlace = checks.filter(({ failing }) => areOnOneTable(failing.rows, rows) && !failing.isDetached);
  const graders: Grader[] = [];
  for (const judged of checks)
    graders.push(inPlace.includes(judged) ? bySql(judged) : await byLookup(judged, rows, reader, signal));

  const fails = or(...inPlace.map(({ failing }) => failsInScan(failing)));
  const isExact = records === 'all' || inPlace.length === checks.length;
  const isWanted = !isExact || records === 'all' ? ALWAYS : records === 'failing' ? fails : isNull(when(fails, 1));
  const joins = distinct(inPlace.flatMap(({ failing }) => failing.joins));
  const selected = [...expressionsOf(columns), ...graders.flatMap((grader) => grader.columns), sql`1`];
  const select = { columns: selected, joins, where: isWanted, limit: isExact && limit ? limit : undefined };
  for await (const batch of readFrom(rows, select, signal)) {
    yield batch.map((row) => {
      const graded: GradedRow = { cells: row.splice(0, columns.length), passed: 0, violations: [] };
      for (const { judged, columns: own, grade } of graders) {
        const verdict = grade(row.splice(0, own.length));
        if (verdict === 'passed') graded.passed++;
        else if (verdict !== 'unchecked') graded.violations.push({ judged, ...verdict });
      }
      return graded;
    });
  }
}

function bySql(judged: RowCheck): Grader {
  const { rows, checked, condition, proposed } = judged.failing;
  const verdict = sql`case when ${and(rows.filter, condition)} then 2 when ${and(rows.filter, checked)} then 1 else 0 end`;
  return {
    judged,
    columns: proposed ? [verdict, proposed.sql] : [verdict],
    grade: ([code, value = null]) => (code === '2' ? { proposed: value } : code === '1' ? 'passed' : 'unchecked'),
  };
}

/** A rule that ran elsewhere lists its failing rows first. They are known again by their key, or else by their cells. */
async function byLookup(
  judged: RowCheck,
  rows: TableRowSet,
  reader: CellReader,
  signal?: AbortSignal,
): Promise<Grader> {
  const { failing, check } = judged;
  const [theirs, ours] = failing.rows.key.length ? [failing.rows.key, rows.key] : [failing.rows.columns, rows.columns];
  const shared = theirs.filter(({ name }) => ours.some((column) => column.name === name));
  if (!shared.length)
    throw new UserError(
      `The rule ${check.name} returns none of the table's columns, so its failing rows cannot be told from the rest.`,
    );
  const identityOf = (row: Row): string => createHash('sha256').update(JSON.stringify(row)).digest('base64');
  const proposals = new Map<string, string | null>();
  const listed = [...shared, ...(failing.proposed ? [failing.proposed] : [])];
  for await (const batch of listFailing(failing, listed, undefined, signal)) {
    for (const row of batch) proposals.set(identityOf(row.slice(0, shared.length)), row[shared.length] ?? null);
  }
  const columns = shared.flatMap(({ name }) => ours.find((column) => column.name === name) ?? []);
  return {
    judged,
    columns: expressionsOf(columns),
    grade(cells) {
      const proposed = proposals.get(identityOf(shared[0]?.isShown ? reader.shown(columns, cells) : cells));
      return proposed === undefined ? 'passed' : { proposed };
    },
  };
}
